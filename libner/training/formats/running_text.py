"""Text with character spans, cut into the words that the tagger will see."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from libner.documents import Mention
from libner.tagger.decoding import Span
from libner.tagger.words import split_paragraphs
from libner.training.formats.labelled import LabelledDocument, from_tokens


def from_text(text: str, mentions: Iterable[Mention]) -> Iterator[LabelledDocument]:
    names = _apart(_trimmed(text, mention) for mention in mentions)
    edges = [edge for name in names for edge in (name.start, name.end)]
    tokens: list[str] = []
    starts, breaks = [], []
    for paragraph in split_paragraphs(text):
        for sentence in paragraph:
            breaks.append(len(tokens))
            for word in sentence:
                for start, end in word.cut_at(edges):
                    starts.append(start)
                    tokens.append(text[start:end])
    spans = [Span(bisect_left(starts, n.start), bisect_left(starts, n.end), n.type) for n in names]
    return from_tokens(tokens, breaks, spans)


def _trimmed(text: str, mention: Mention) -> Mention:
    words = text[mention.start : mention.end].lstrip()
    start = mention.end - len(words)
    return Mention(start, start + len(words.rstrip()), mention.type)


def _apart(mentions: Iterable[Mention]) -> list[Mention]:
    """In order. A word takes one tag, so of two that overlap the longer stays, or the earlier."""
    kept: list[Mention] = []
    taken: set[int] = set()
    for mention in sorted(mentions, key=lambda one: (one.start - one.end, one.start)):
        extent = range(mention.start, mention.end)
        if extent and taken.isdisjoint(extent):
            taken.update(extent)
            kept.append(mention)
    return sorted(kept, key=lambda one: one.start)
