"""Score logits as `annotate` would turn them into mentions, and compare two sets of runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from benchmarks.peers.collection import measure_of
from bundling.graph.encoded import Encoded
from bundling.graph.texts import Text
from libner.documents import Mention
from libner.tagger.decoding import Floats
from libner.tagger.tagger import WordParser, find_mentions
from libner.tagger.text import join_passages
from libner.training.metrics import Tallies, f1

_RESAMPLES = 2000


@dataclass
class DevSet:
    name: str
    texts: list[Text]
    encoded: list[list[Encoded]]  # by text

    @cached_property
    def passages(self) -> list[Encoded]:
        return [passage for own in self.encoded for passage in own]

    def mentions(self, parser: WordParser, logits: Sequence[Floats]) -> list[list[Mention]]:
        """By text, of the types that it labels. `logits` are by passage."""
        every = np.concatenate(logits)
        texts = [passage.text for passage in self.passages]
        found = iter(find_mentions(lambda cut: parser.spans(cut, every), texts, parser.cutter))
        joined = (
            join_passages(text.text, [(passage.start, next(found)) for passage in own])
            for text, own in zip(self.texts, self.encoded, strict=True)
        )
        return [[m for m in own if m.type in self.texts[0].types] for own in joined]

    def borne_out(self, text: Text, names: Sequence[Mention], by: Sequence[Mention]) -> list[bool]:
        if measure_of(self.name) == "overlap":
            covered = {(at, m.type) for m in by for at in range(m.start, m.end)}
            return [any((at, m.type) in covered for at in range(m.start, m.end)) for m in names]
        exact = {_extent(text.text, m) for m in by}
        return [_extent(text.text, m) in exact for m in names]

    def tallies(self, parser: WordParser, logits: Sequence[Floats]) -> Tallies:
        """By text."""
        rows = []
        for text, found in zip(self.texts, self.mentions(parser, logits), strict=True):
            gold = [name for name in text.names if name.type in text.types]
            sides = self.borne_out(text, gold, found), self.borne_out(text, found, gold)
            rows.append([(sum(side), len(side)) for side in sides])
        return np.array(rows, float)

    def surprises(self, parser: WordParser, logits: Sequence[Floats]) -> list[float]:
        """How far each mention's score is from saying whether it is right."""
        chances = [
            name.score if is_right else 1 - name.score
            for text, found in zip(self.texts, self.mentions(parser, logits), strict=True)
            for name, is_right in zip(found, self.borne_out(text, found, text.names), strict=True)
        ]
        return list(-np.log(np.clip(chances, 1e-4, 1)))


def _extent(text: str, name: Mention) -> tuple[int, int, str]:
    """From its first letter or digit to its last."""
    solid = [at for at in range(name.start, name.end) if text[at].isalnum()]
    return solid[0], solid[-1], name.type


def gain(
    ours: Mapping[str, Tallies], theirs: Mapping[str, Tallies], sets: Sequence[str]
) -> tuple[float, float, float]:
    """In mean F1 over the sets, with its 95% interval from drawing each set's texts anew."""
    generator, gains = np.random.default_rng(0), []
    for name in sets:
        texts = len(ours[name])
        times = generator.multinomial(texts, np.full(texts, 1 / texts), _RESAMPLES)
        times = np.vstack([np.ones(texts), times])
        one, other = (f1(np.tensordot(times, side[name], axes=1)) for side in (ours, theirs))
        gains.append(one - other)
    whole, *drawn = np.mean(gains, axis=0)
    low, high = np.percentile(drawn, [2.5, 97.5])
    return whole, low, high
