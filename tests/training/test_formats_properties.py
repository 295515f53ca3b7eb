"""Any names in any text come back the same from every format."""

import json
from itertools import accumulate
from xml.sax.saxutils import escape

from hypothesis import given, settings
from hypothesis import strategies as st

from libner.training.corpora import read_corpus

WORDS = st.sampled_from(["Ada", "Zoë", "of", "O", "Mr", "well-known", "𝔄da", "A&B", "1850s"])
NAMES = st.lists(WORDS, min_size=1, max_size=3).flatmap(
    lambda words: st.sampled_from([" ", ". ", "! ", " - "]).map(lambda gap: gap.join(words))
)
GAPS = st.sampled_from([" ", ". ", "'s ", "-", " 😀 ", ".\n\n", ' "', " # ", " and\n", " <"])
PIECES = st.lists(st.tuples(NAMES, st.sampled_from(["PER", "LOC", "SHIP"]), GAPS), min_size=1)


def letters(text):
    return "".join(filter(str.isalnum, text))


def names_in(document):
    words = [word for sentence in document.sentences for word in sentence]
    return [(letters("".join(words[span.start : span.end])), span.type) for span in document.spans]


def as_columns(document, line):
    words = [word for sentence in document.sentences for word in sentence]
    tags = ["O"] * len(words)
    for span in document.spans:
        tags[span.start : span.end] = [f"I-{span.type}"] * (span.end - span.start)
        tags[span.start] = f"B-{span.type}"
    ends = set(accumulate(map(len, document.sentences)))
    return "".join(
        line(*row, at in ends) for at, row in enumerate(zip(words, tags, strict=True), 1)
    )


@settings(max_examples=80)
@given(PIECES)
def test_names_come_back_from_every_format(tmp_path_factory, pieces):
    def read(content):
        path = tmp_path_factory.getbasetemp() / "any-labels"
        path.write_text(content)
        [document] = read_corpus(path).documents
        return document

    def in_units(offset):
        return len(text[:offset].encode("utf-16-le")) // 2

    text, spans = "", []
    for name, kind, gap in pieces:
        spans.append((len(text), len(text) + len(name), kind))
        text += name + gap
    document = read(json.dumps({"text": text, "label": spans}))
    assert names_in(document) == [(letters(name), kind) for name, kind, _ in pieces]
    assert letters("".join(map("".join, document.sentences))) == letters(text)
    ends = set(accumulate(map(len, document.sentences)))
    assert not any(span.start < end < span.end for span in document.spans for end in ends)

    regions = [
        {"start": in_units(start), "end": in_units(end), "text": text[start:end], "labels": [kind]}
        for start, end, kind in spans
    ]
    assert read(json.dumps([{"text": text, "label": regions}])) == document
    conll = as_columns(document, lambda word, tag, last: f"{word} {tag}\n" + "\n" * last)
    assert read(conll) == document
    hipe = as_columns(
        document, lambda word, tag, last: f"{word}\t{tag}\t{'EndOfSentence' * last}\n"
    )
    assert read(f"TOKEN\tNE-COARSE-LIT\tMISC\n{hipe}") == document
    tei = "".join(f'<name type="{k}">{escape(name)}</name>{escape(gap)}' for name, k, gap in pieces)
    assert names_in(read(f"<TEI><text><p>{tei}</p></text></TEI>")) == names_in(document)
