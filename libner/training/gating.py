"""A model keeps its parent's gate only if that lets the new material's names through."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from libner.tagger.config import ModelConfig
from libner.tagger.gate import Gate
from libner.training.data import Labelled

_MOST_LOST = 0.005  # of any type's names


def with_gate_if_harmless(config: ModelConfig, train: Sequence[Labelled]) -> ModelConfig:
    """Species or crafts in small letters would never reach the network."""
    gate, names, lost = Gate(config.common_words), Counter[str](), Counter[str]()
    for each in train:
        sentences = each.document.sentences
        verdicts = zip(sentences, gate.passes(sentences), strict=True)
        stopped = [not passes for words, passes in verdicts for _ in words]
        spans = [span for span in each.document.spans if span.type in each.types]
        names.update(span.type for span in spans)
        lost.update(span.type for span in spans if stopped[span.start])
    is_harmful = any(lost[kind] > _MOST_LOST * names[kind] for kind in lost)
    return replace(config, common_words=()) if is_harmful else config
