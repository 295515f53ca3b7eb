from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from libner.names.referents import aboutness, referents_of
from tests.indexes import marked


def document_of(text, **metadata):
    """A name in brackets is a person's unless it says otherwise."""
    parts = text.split("]")
    typed = [part if "|" in part else f"{part}|PER" for part in parts[:-1]]
    return marked("]".join([*typed, parts[-1]]), **metadata)


def referents(document):
    return referents_of(document, document.mentions)


def in_order(document):
    found = [(one, referent) for referent in referents(document) for one in referent.mentions]
    return sorted(found, key=lambda pair: pair[0].mention.start)


def counts(text):
    return {one.name.spelling: len(one.mentions) for one in referents(document_of(text))}


@pytest.mark.parametrize(
    ("text", "lives"),
    [
        (
            "[Adams, John, 1735-1826]\n\n[Adams, John, 1947-]",
            [(1735, 1826, 1), (1947, None, 1)],
        ),
        (
            "[Adams], [John], 1735-1826\n\n[Adams], [John], 1947-",
            [(1735, 1826, 2), (1947, None, 2)],
        ),
        (
            "[John Adams] (1735–1826) wrote; [Adams] farmed. [John Adams] (born 1947) composes.",
            [(1735, 1826, 2), (1947, None, 1)],
        ),
        ("[Ida Quill] met [Quill, Ida, 1801-1880] and [Quill, Ida, 1801-]", [(1801, 1880, 3)]),
        ("Under [Ida Quill] (1861-1865) the school grew.", [(None, None, 1)]),
        ("Letters to [Ida Quill], 1830-1880", [(None, None, 1)]),
        ("Queen [Victoria] (1837-1901)", [(None, None, 1)]),
    ],
)
def test_life_dates_tell_namesakes_apart(text, lives):
    assert [(r.born, r.died, len(r.mentions)) for r in referents(document_of(text))] == lives


def test_a_uri_joins_spellings_and_parts_namesakes():
    document = document_of("[Ida Quill], [the widow], [Tom Reed], [Tom Reed], [Quill]")
    uris = ["http://a/1", "http://a/1", "http://a/2", "http://a/3", None]
    document.mentions = [
        replace(one, authority=uri) for one, uri in zip(document.mentions, uris, strict=True)
    ]
    assert [(r.name.spelling, r.uri[-1], len(r.mentions)) for r in referents(document)] == [
        ("Ida Quill", "1", 3),
        ("Tom Reed", "2", 1),
        ("Tom Reed", "3", 1),
    ]


def test_a_bare_place_joins_the_qualified_one():
    text = "In [Paris|LOC] we slept. From [Paris|LOC], Texas we rode. [Paris|LOC] was dry."
    [one] = referents(document_of(text))
    assert one.qualifier.lower() == "texas"
    both = referents(document_of(f"{text} Not so [Paris|LOC], France; [Paris|LOC] was wet."))
    assert [(r.qualifier.lower(), len(r.mentions)) for r in both] == [("texas", 3), ("france", 2)]
    assert counts("[Paris (France)|LOC], and [Paris|LOC]") == {"Paris (France)": 2}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Grant Almighty God] " + "[God] " * 5, {"Grant Almighty God": 1, "God": 5}),
        ("[Roman Ferguson] " + "[Ferguson] " * 33, {"Roman Ferguson": 1, "Ferguson": 33}),
        ("[Tull] " * 9 + "[Poor Tull] ", {"Tull": 9, "Poor Tull": 1}),
        ("[Henry Tull] " + "[Tull] " * 33, {"Henry Tull": 34}),
        ("[Kwame Tull] " + "[Tull] " * 15, {"Kwame Tull": 16}),
        ("[Ida Tull] " * 9 + "[Tom Tull], [Tull]", {"Ida Tull": 10, "Tom Tull": 1}),
        ("[Rex] and [Fido] ran; [Rex Fido] ran", {"Rex": 1, "Fido": 1, "Rex Fido": 1}),
        ("Miss [Tull], Miss [Tull], Miss [Ida Tull]", {"Miss Tull": 2, "Ida Tull": 1}),
        ("[Tom Tull], [Tom Tull], [Thomas Tull]", {"Tom Tull": 3}),
        ("[James K. Tull]" + " ran." * 40 + " [James Tull]", {"James K. Tull": 2}),
        ("[James K. Tull], son of [James Tull]", {"James K. Tull": 1, "James Tull": 1}),
        ("Rain--Mrs. [Tull] and Mr. A. [Orme]", {"Mrs. Tull": 1, "A. Orme": 1}),
        ("[Board of Tidal Works|ORG]; the [B.T.W.|ORG]", {"Board of Tidal Works": 2}),
        ("[Tidal Board|ORG] ([TB|ORG]); the [TB|ORG]", {"Tidal Board": 3}),
        ("[Tidal Board|ORG] and [TB|ORG]", {"Tidal Board": 1, "TB": 1}),
        ("[Orme Company|ORG]; [Orme|ORG]", {"Orme Company": 2}),
    ],
)
def test_short_forms(text, expected):
    assert counts(text) == expected


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Dr. and Mrs. [Lowell Grant]", ["Lowell Grant", "Mrs. Lowell Grant"]),
        ("Dr. and [Mrs. Lowell Grant]", ["Lowell Grant", "Mrs. Lowell Grant"]),
        ("[Dr.] and Mrs. [Lowell Grant]", ["Lowell Grant", "Mrs. Lowell Grant"]),
        ("Mr. & Mrs. [Orme]", ["Mr. Orme", "Mrs. Orme"]),
        ("Mrs. and Miss [Orme]", ["Mrs. Orme", "Miss Orme"]),
        ("Mr. and Mrs. [Mary Orme]", ["Mr. Orme", "Mary Orme"]),
        ("[Peter] and [Susan Aldous]; [Peter]", ["Peter Aldous", "Susan Aldous", "Peter Aldous"]),
        ("Peter and [Susan Aldous]", ["Peter Aldous", "Susan Aldous"]),
        ("[Tom Reed]; [Tom] and [Ida Quill]", ["Tom Reed", "Tom Reed", "Ida Quill"]),
        ("[Orme] and [Ida Quill]", ["Orme", "Ida Quill"]),
        ("Rev. and Dr. [Orme]", ["Orme"]),
    ],
)
def test_a_couple_is_two_people(text, names):
    assert [referent.name.spelling for _, referent in in_order(document_of(text))] == names


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("[JS]: Who?\n\n[LG]: I knew [Tom Reed].\n\n[JS]: Ah.", "kksk"),
        ("Mr. [Orme]: No.\n\nCouncillor [Fisk]: Yes.\n\nMr. [Orme]: [Fisk] errs.", "kkks"),
        ("00:01 [Orme]: No.\n\n00:09 [Orme] (laughing): Never.", "kk"),
        ("[Orme]: Go now. [Fisk]: Not yet. [Orme]: Go on. [Fisk]: Never. [Orme]: Please.", "kkkkk"),
        ("[Ham].\n\nGo.\n\n[Hor|LOC]. Where, [Ham]?\n\n" * 10, "kks" * 10),
        ("[Ida Quill]: A Life\n\n[London|LOC]: Orme\n\n[London|LOC]: Fisk", "sss"),
        ("Dear [Tom]:\n\nNo.\n\nDear [Tom]:\n\nYes.", "ss"),
        ("By [Ann Lee] and [Tom Reed], Staff Writers\n\n[Tom Reed] was there.", "ccs"),
        ("By [Tom Reed]'s account it rained.\n\nBy [Jove]!\n\nA song by [Ann Lee].", "sss"),
        ("Interviewer: [Ann Lee]\n\nNarrator: [Tom Reed]", "cs"),
        ("Ask [Ann Lee].\n\nYours faithfully,\n\n[Tom Reed]", "sc"),
        ("Tides\n\n[O. Hill]\n\nThen [Octavia Hill] was born.\n\n[Tom Hill]", "css"),
    ],
)
def test_roles(text, roles):
    letters = {"subject": "s", "speaker": "k", "creator": "c"}
    document = document_of(text, creator="Hill, Octavia, 1838-1912")
    assert "".join(letters[one.mention.role] for one, _ in in_order(document)) == roles


def test_a_speaker_s_initials_are_the_person_s():
    text = "An hour with [Lowell Grant].\n\n[LG]: Well.\n\n[LG]: So."
    assert counts(text) == {"Lowell Grant": 3}


def test_a_catalogue_s_roles_stay():
    document = document_of(
        "Poems / by [O. Hill]\n\n[Hill, Octavia]\n\n[Reed, Tom]", creator="Reed, Tom"
    )
    document.is_description = True
    document.mentions[1] = replace(document.mentions[1], source="document", role="creator")
    document.mentions[2] = replace(document.mentions[2], source="document")
    assert [one.mention.role for one, _ in in_order(document)] == ["creator", "creator", "subject"]


def test_aboutness():
    def about(text):
        document = document_of(text)
        return aboutness(referents(document)[0], document)

    letter = about("I met [Ida Quill]. [Quill] was well, and [Quill] sang.")
    assert about("By [Ida Quill]") == 0
    assert letter < about("[Ida Quill] sang. " * 2000) < 2 * letter
    assert 0 < about("[Quill] sang. " * 200) < about("I met [Ida Quill].") < letter


NAMES = [
    "Ida Quill",
    "Quill",
    "Tom",
    "Dr.",
    "IQ",
    "Quill, Ida, 1801-1880",
    "Paris (Texas)",
    "-",
    "de",
]
TYPES = ["PER"] * 4 + ["LOC", "ORG"]
BETWEEN = [
    " and ",
    " and Mrs. ",
    "Mr. & ",
    ", ",
    ": ",
    ".\n\n",
    "\n\nBy ",
    " (1801-) ",
    " Tom and ",
]


def test_every_mention_is_in_one_referent():
    random = Random(0)
    for _ in range(300):
        text = "".join(
            f"{random.choice(BETWEEN)}[{random.choice(NAMES)}|{random.choice(TYPES)}]"
            for _ in range(random.randrange(12))
        )
        document = marked(text, creator="Quill, Ida")
        named = [one for one, _ in in_order(document)]
        given = [replace(one.mention, role="subject") for one in named if not one.is_implied]
        assert given == document.mentions, text
        assert all(a.mention.end <= b.mention.start for a, b in pairwise(named)), text
        assert all(0 <= aboutness(one, document) <= 1000 for one in referents(document))
