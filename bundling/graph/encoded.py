"""Texts cut and gated as `annotate` does it, with the encoder's states and the labels by word."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from bundling.graph.states import States
from bundling.graph.texts import Text
from libner.documents import Mention
from libner.tagger.config import BUNDLED_PARSER
from libner.tagger.decoding import Floats, Span
from libner.tagger.parser import load_pipeline, parse
from libner.tagger.tagger import WordParser
from libner.tagger.text import Word, passage_bounds, split_paragraphs
from libner.tagger.windows import Integers, plain
from libner.training.batches import Flags, allowed_tags
from libner.training.corpora.labelled import LabelledDocument

_pipeline = cache(load_pipeline)


@dataclass(frozen=True)
class Encoded:
    """One passage. All but its text is of the sentences that pass the gate."""

    start: int
    text: str
    sentences: list[list[str]]
    states: Floats
    allowed: Flags

    @cached_property
    def arcs(self) -> Integers:
        """Of its parse, in both directions. Only the experiment asks for them."""
        heads = list[int]()
        for sentence in parse(_pipeline(BUNDLED_PARSER), self.sentences):
            heads += [len(heads) + head for head in sentence.heads]
        upward = [(word, head) for word, head in enumerate(heads) if word != head]
        arcs = np.array(upward, int).reshape(-1, 2).T
        return np.hstack([arcs, arcs[::-1]])


def _spans(words: list[Word], names: list[Mention], shift: int) -> Iterator[Span]:
    starts, ends = [word.start + shift for word in words], [word.end + shift for word in words]
    taken = 0
    for name in names:
        first, last = max(taken, bisect_right(ends, name.start)), bisect_left(starts, name.end)
        if first < last:
            yield Span(first, (taken := last), name.type)


def gated(text: Text, parser: WordParser) -> Iterator[tuple[range, list[list[str]], Flags]]:
    """For each passage, where it is, the sentences that pass the gate, and their words' tags."""
    for start, end in passage_bounds(text.text):
        cut = (s for p in split_paragraphs(text.text[start:end], parser.cutter) for s in p)
        if passed := [one for one in cut if parser.gate.passes([word.text for word in one])]:
            sentences = [[word.text for word in one] for one in passed]
            spans = list(_spans([word for one in passed for word in one], text.names, start))
            labelled = LabelledDocument(sentences, spans)
            yield (
                range(start, end),
                sentences,
                allowed_tags(labelled, text.types, parser.config.tags),
            )


def encoded(text: Text, states: States) -> list[Encoded]:
    passages = []
    for place, sentences, allowed in gated(text, states.parser):
        windows = states.parser.windows([[sentences]])
        spelt = [[plain(word) for word in one] for one in sentences]
        own = text.text[place.start : place.stop]
        passages.append(Encoded(place.start, own, spelt, states.of(windows), allowed))
    return passages
