"""WebVTT and SRT."""

from tests.readers.checks import names, page_of


def srt(*cues):
    times = (f"00:00:{at:02},000 --> 00:00:{at + 1:02},000" for at in range(len(cues)))
    return "".join(f"{at + 1}\n{time}\n{cues[at]}\n\n" for at, time in enumerate(times))


def test_voices_make_turns_and_cues_give_times(shelf):
    document = shelf.one(
        "a.vtt",
        "WEBVTT - An interview\nLanguage: en\n\nSTYLE\n::cue { color: red }\n\n"
        "intro\n00:05.000 --> 00:07.000 align:start\n<v.loud Anne Lister>We went to New\n\n"
        "NOTE Ask Ann Walker\nabout this\n\n"
        "00:07.000 --> 00:09.000\n<v Anne Lister><i>York</i> &amp; Hull. [Laughter]</v>\n\n"
        "2b\n01:02:03.500 --> 01:02:05.000\n<v Interviewer>And Leeds?\n",
    )
    assert (
        document.text == "Anne Lister\n\nWe went to New York & Hull.\n\nInterviewer\n\nAnd Leeds?"
    )
    assert names(document) == [("PER", "Anne Lister")] and document.mentions[0].role == "speaker"
    assert page_of(document, "York") == (2, "00:00:07")
    assert page_of(document, "Leeds") == (3, "01:02:03")
    assert (document.metadata.language, document.file_kind) == ("en", "transcripts")


def test_speakers_in_the_text(shelf):
    cues = (
        *("ANNE LISTER: We went to", "London: it rained.", "{\\an8}Ann Walker: In", "1834"),
        *("- Truly?\n- Yes.", ">> SPEAKER_01: Well.", "AL: Quite."),
    )
    document = shelf.one("a.srt", srt(*cues))
    assert document.text.split("\n\n") == [
        *("ANNE LISTER", "We went to London: it rained.", "Ann Walker", "In 1834", "Truly?"),
        *("Yes.", "SPEAKER_01", "Well.", "AL", "Quite."),
    ]
    assert names(document) == [("PER", "ANNE LISTER"), ("PER", "Ann Walker")]


def test_blank_lines_may_be_lost_or_doubled(shelf):
    text = srt("We went", "to York.")
    for variant in (text.replace("\n\n", "\n"), text.replace("\n", "\n\n")):
        assert shelf.one("a.srt", variant).text == "We went to York."


def test_captions_that_roll_up_are_read_once(shelf):
    cues = "we<00:00:00.500><c> went</c>", "we went", "we went\nto<c> York</c>", "to York"
    assert shelf.one("a.srt", srt(*cues)).text == "we went to York"
