"""Offsets through cleaning, and every reader against damaged files."""

import contextlib
import gzip
import io
import os
import random
import re
import unicodedata
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from libner.readers import Limits, NoTextError, UnreadableError, UnsupportedError, parts
from libner.readers.cleaning import clean
from libner.readers.spans import Edges, Folio, Name, Span, compose
from tests.readers.checks import assert_sound
from tests.readers.samples import SAMPLES, mets, zipped

MUTATIONS = int(os.environ.get("LIBNER_MUTATIONS", "150"))  # for each format

AWKWARD = [
    *"aZ9 .-¬∣\n\r\t\f\0\x85\xa0\xadſﬁ😀\u200b\u200d\u0308\u2011\u2029\ud800\ufffe\uffff",
    "\r\n",
]
noise = st.lists(st.sampled_from(AWKWARD), max_size=8).map("".join)
SPELLINGS = {
    "Mary\r\nSeacole": "Mary Seacole",
    "Zoe\u0308": "Zoë",
    "Boſ\u200bton": "Boston",
    "Shef-\n  ﬁeld": "Sheffield",
    "New-\nYork": "New-York",
}
quickly = settings(derandomize=True, max_examples=200, deadline=None, database=None)


@quickly
@given(st.lists(st.tuples(noise, st.sampled_from(sorted(SPELLINGS))), min_size=1, max_size=6))
def test_names_pages_and_boxes_hold_through_cleaning(pieces):
    spans = []
    for number, (before, name) in enumerate(pieces, 1):
        edges = Edges(number / 8, 0, 1, 1)
        spans += [Span(f"{before}; "), Span(name, Name("PER"), Folio(number), edges), Span(";")]
    document = compose("text", spans)
    assert_sound(document)
    assert len(document.mentions) == len(pieces)
    for number, (mention, (_, name)) in enumerate(zip(document.mentions, pieces, strict=True), 1):
        assert document.text[mention.start : mention.end] == SPELLINGS[name]
        assert document.layout.page_at(mention.start).number == number
        boxes = document.layout.boxes(mention.start, mention.end)
        assert [(box.page, box.x) for box in boxes] == [(number, number / 8)]


@quickly
@given(st.lists(noise | st.text(max_size=5), max_size=8).map("".join))
def test_offsets_stay_in_order_and_do_not_change_the_text(raw):
    text, offsets = clean(raw, range(len(raw) + 1))
    assert text == clean(raw)[0] and unicodedata.is_normalized("NFC", text)
    assert offsets == sorted(offsets) and (offsets[0], offsets[-1]) == (0, len(text))


VALUES = [
    b"",
    b"-1",
    b"0",
    b"nan",
    b"1e999",
    b"9" * 30,
    "²".encode(),
    b"\xff",
    b"&#0;",
    b"../",
    b" ",
]


def mutated(data, chance):
    at, length = chance.randrange(len(data)), chance.randint(1, 40)
    kind = chance.randrange(7)
    if kind == 0:
        return data[:at]
    if kind == 1:
        return data[:at] + chance.randbytes(1) + data[at + 1 :]
    if kind == 2:
        return data[:at] + data[at + length :]
    if kind == 3:
        return data[:at] + data[chance.randrange(len(data)) :][:length] + data[at:]
    # The rest keep the file well-formed, to reach the readers behind the parser.
    pattern = (rb'(?<==")[^"]*', rb"(?<=>)[^<>]+|\d+", rb'<(\w+)[^<>]*(/>|>.*?</\1>)| \w+="[^"]*"')
    found = list(re.finditer(pattern[kind - 4], data))
    if not found:
        return data
    match = chance.choice(found)
    new = chance.choice(VALUES if kind < 6 else [b"", match[0] * 2, chance.choice(found)[0]])
    return data[: match.start()] + new + data[match.end() :]


def damaged(data, chance):
    if data.startswith(b"PK") and chance.random() < 0.6:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = chance.choice(list(members))
        return zipped({**members, name: mutated(members[name], chance)})
    for _ in range(chance.randint(1, 3)):
        data = mutated(data, chance) or b" "
    return data


ARTICLE = '<div ID="a" TYPE="ARTICLE"><fptr><area FILEID="f1" BEGIN="w0" END="w2"/></fptr></div>'
TARGETS = {
    **SAMPLES,
    "mets.xml": mets(
        ["1.xml", "2.xml"], ARTICLE, '<smLink xlink:from="a" xlink:to="p2"/>'
    ).encode(),
    "text.txt.gz": gzip.compress(SAMPLES["text.txt"], mtime=0),
}


@pytest.mark.parametrize("name", TARGETS)
def test_damage_gives_documents_or_a_named_error(shelf, name):
    shelf.put("1.xml", SAMPLES["alto.xml"])
    shelf.put("2.xml", SAMPLES["page.xml"])
    chance = random.Random(name)
    for _ in range(MUTATIONS):
        with contextlib.suppress(NoTextError, UnreadableError, UnsupportedError):
            for document in shelf.read(name, damaged(TARGETS[name], chance)):
                assert_sound(document)
        for part in parts(shelf.root / name, shelf.root, Limits()):
            assert part.is_relative_to(shelf.root)
