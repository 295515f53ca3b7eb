"""Ways to look at a document."""

import re
import unicodedata

_FORBIDDEN = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\xad\ud800-\udfff\u2028\u2029\ufffe\uffffſﬁ]")


def names(document):
    return [(m.type, document.text[m.start : m.end]) for m in document.mentions]


def page_of(document, words):
    page = document.layout.page_at(document.text.index(words))
    return page.number, page.label


def boxes_of(document, words):
    start = document.text.index(words)
    return [tuple(box) for box in document.layout.boxes(start, start + len(words))]


def assert_sound(document):
    text = document.text
    assert unicodedata.is_normalized("NFC", text)
    assert not _FORBIDDEN.search(text)
    for paragraph in text.split("\n\n"):
        assert paragraph and paragraph == " ".join(paragraph.split())
    for value in filter(None, (document.record, *vars(document.metadata).values())):
        assert not _FORBIDDEN.search(value) and "\n" not in value
    end = 0
    for mention in document.mentions:
        words = text[mention.start : mention.end]
        assert end <= mention.start and words and words == words.strip() and "\n" not in words
        end = mention.end
    starts = [page.start for page in document.layout.pages]
    assert starts == sorted(set(starts)) and all(start < len(text) for start in starts)
    for box in document.layout.boxes(0, len(text)):
        assert min(box) >= 0 and box.x + box.width < 1.001 and box.y + box.height < 1.001
