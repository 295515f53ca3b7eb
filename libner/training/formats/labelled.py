"""What every format yields, and how a format's tokens become that."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from unicodedata import normalize

from libner.tagger.decoding import Span

# In sentences. A file that marks no documents must not go to the parser as one.
_LONGEST_DOCUMENT, _PART = 400, 50


@dataclass(frozen=True)
class LabelledDocument:
    sentences: list[list[str]]
    spans: list[Span]  # counting words through the whole document

    def in_parts(self, size: int) -> Iterator["LabelledDocument"]:
        """Of `size` sentences each."""
        words_before = [0, *accumulate(map(len, self.sentences))]
        starts = [span.start for span in self.spans]
        for at in range(0, len(self.sentences), size):
            sentences = self.sentences[at : at + size]
            first, end = words_before[at], words_before[at + len(sentences)]
            own = self.spans[bisect_left(starts, first) : bisect_left(starts, end)]
            moved = [Span(span.start - first, span.end - first, span.type) for span in own]
            yield LabelledDocument(sentences, moved)


def from_tokens(
    tokens: Sequence[str], breaks: Iterable[int], spans: Iterable[Span]
) -> Iterator[LabelledDocument]:
    """One document, or its parts. `breaks` open sentences; `spans` are in order and apart."""
    # A token may be only a space, or have one inside; a word does neither.
    cut = [normalize("NFC", token).split() for token in tokens]
    place = list(accumulate(map(len, cut), initial=0))
    words = [word for pieces in cut for word in pieces]
    names = [
        Span(place[span.start], place[span.end], span.type)
        for span in spans
        if place[span.start] < place[span.end]
    ]
    inside = {at for name in names for at in range(name.start + 1, name.end)}
    edges = sorted({0, len(words), *(place[at] for at in breaks)} - inside)
    whole = LabelledDocument([words[start:end] for start, end in pairwise(edges)], names)
    return whole.in_parts(_LONGEST_DOCUMENT if len(whole.sentences) <= _LONGEST_DOCUMENT else _PART)
