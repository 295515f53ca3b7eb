"""WebVTT and SRT, as turns of speech. Each cue is a page, labelled with the time when it begins."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from libner.documents import Document
from libner.readers.agents import is_part_played, looks_like_a_name, type_of_agent
from libner.readers.layout.pages import ends_sentence
from libner.readers.source import NoTextError, Source, UnreadableError
from libner.readers.spans import PARAGRAPH_END, Folio, Name, Span, compose, describe

_LEAST_MEMORY_PER_BYTE = 10
_PAUSE_SECONDS = 2
_LONG_PARAGRAPH = 1000

_TIME = r"(?:\d{1,3}:)?\d\d?:\d\d?(?:[.,]\d{1,6})?"
_TIMING = re.compile(rf"({_TIME}) *--?> *({_TIME})")
_NO_CUE = re.compile(r"(NOTE|STYLE|REGION)(\s|\Z)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]{1,200})>")
_MARKUP = re.compile(r"<rt>[^<]*|</?(?:[a-zA-Z][^<>]*|\d[\d:.]*)>|\{\\[^{}]*\}|[♪♫]")
_SOUND = re.compile(
    r"[\[(] ?(?:[a-z]+ ){0,2}(?:music|applause|laugh\w*|silence|inaudible|crosstalk|noise"
    r"|blank_audio)(?: [a-z]+)? ?[\])]",
    re.IGNORECASE,
)
_NEW_VOICE = re.compile(r"(?:>>+|[-–](?!-)) ?")
_LABEL = re.compile(
    r"\[(?P<framed>[^\[\]:]{1,60})(?:\]:|:\]|\](?= \S))"
    r"|(?P<bare>[^:()\[\]]{1,60}?)(?: \([^()]{1,40}\))?:(?= |\Z)"
)


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


class _Line(NamedTuple):
    cue: int
    text: str
    voice: str | None  # as the markup names it
    is_new_voice: bool


def read(source: Source) -> Iterator[Document]:
    source.limits.check_memory(source.unpacked_size * _LEAST_MEMORY_PER_BYTE)
    header, cues = _header_and_cues([line.strip() for line in source.text_lines()])
    if not cues and header[:1] and header[0].startswith("WEBVTT"):
        raise NoTextError("it holds no cues, so there is nothing to index")
    if not cues:
        raise UnreadableError("it has no line of times, as WebVTT and SRT do; export it again")
    fields = {key.lower(): value for key, _, value in (line.partition(":") for line in header)}
    metadata = describe(source, title=fields.get("title"), languages=[fields.get("language")])
    yield compose("transcript", list(_spans(cues)), metadata)


def _header_and_cues(lines: list[str]) -> tuple[list[str], list[_Cue]]:
    """Blank lines are not relied on, since editors lose and double them."""
    header: list[str] = []
    cues: list[_Cue] = []
    is_remark = False
    filled = [(at, line) for at, line in enumerate(lines) if line]
    for (at, line), (below_at, below) in zip(filled, [*filled[1:], (0, "")], strict=False):
        opens_block = at == 0 or not lines[at - 1]
        if timing := _TIMING.match(line):
            cues.append(_Cue(_seconds(timing[1]), _seconds(timing[2]), []))
            is_remark = False
        elif is_remark or (opens_block and _NO_CUE.match(line)):
            is_remark = True
        elif _TIMING.match(below) and cues:
            is_identifier = line.isdecimal() or (opens_block and below_at == at + 1)
            cues[-1].lines.extend([] if is_identifier else [line])
        else:
            (cues[-1].lines if cues else header).append(line)
    return header, cues


def _seconds(time: str) -> float:
    parts = reversed(time.replace(",", ".").split(":"))
    return sum(float(part) * unit for part, unit in zip(parts, (1, 60, 3600), strict=False))


def _clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60:02}:{minutes % 60:02}:{second:02}"


def _lines(cues: list[_Cue]) -> Iterator[_Line]:
    above, is_rolling = "", False
    for number, cue in enumerate(cues):
        voice = None
        for at, line in enumerate(cue.lines):
            for place, piece in enumerate(_VOICE.split(line)):
                if place % 2:
                    voice = html.unescape(piece).partition(" (")[0].strip()
                    continue
                text = " ".join(_SOUND.sub("", html.unescape(_MARKUP.sub("", piece))).split())
                # Captions that roll up show each line a second time, above the next.
                is_repeat = at == 0 and text == above and (is_rolling or len(cue.lines) > 1)
                is_rolling = is_rolling or is_repeat or "<c>" in line
                if text and not is_repeat:
                    above, mark = text, _NEW_VOICE.match(text)
                    yield _Line(number, text[mark.end() if mark else 0 :], voice, bool(mark))


def _label(text: str) -> tuple[str, str]:
    """What may be a speaker's name, and the words after it."""
    match = _LABEL.match(text)
    label = (match["framed"] or match["bare"]).strip() if match else ""
    if match and looks_like_a_name(re.sub(r"[ _#]*\d+\Z", "", label)):
        return label, text[match.end() :].lstrip()
    return "", text


def _with_speakers(lines: list[_Line]) -> Iterator[_Line]:
    """A sentence may begin with "London:" too, so a lone word has to recur or be set apart."""
    labels = Counter(_label(line.text)[0] for line in lines)
    above, has_several = ".", len(labels.keys() - {""}) > 1
    for line in lines:
        label, rest = ("", "") if line.voice else _label(line.text)
        if re.match(r"\[[^:\]]*\] ", line.text) and label.isupper():  # "[DOOR SLAMS] Who's there?"
            label = ""
        is_marked = line.is_new_voice or label.isupper() or is_part_played(label)
        opens_turn = ends_sentence(above) or labels[""] < len(lines) / 2
        is_likely = opens_turn and (" " in label or (has_several and rest[:1].isupper()))
        is_speaker = label and (labels[label] > 1 or is_marked or is_likely)
        yield line._replace(text=rest, voice=label) if is_speaker else line
        above = line.text


def _spans(cues: list[_Cue]) -> Iterator[Span]:
    speaker, above, length, last_end = None, "", 0, 0.0
    for line in _with_speakers(list(_lines(cues))):
        cue = cues[line.cue]
        folio = Folio(line.cue + 1, _clock(cue.start))
        is_due = cue.start - last_end >= _PAUSE_SECONDS or length > _LONG_PARAGRAPH
        if line.voice and line.voice != speaker:
            type_ = type_of_agent(line.voice)
            name = Name(type_, role="speaker") if type_ else None
            yield from (PARAGRAPH_END, Span(line.voice, name, folio), PARAGRAPH_END)
            speaker, length = line.voice, 0
        elif (line.is_new_voice and not line.voice) or (is_due and ends_sentence(above)):
            yield PARAGRAPH_END
            speaker, length = None if line.is_new_voice else speaker, 0
        yield Span(f"{line.text} ", folio=folio)
        above, length, last_end = line.text, length + len(line.text), cue.end
