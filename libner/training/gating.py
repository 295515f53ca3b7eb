"""A model keeps its parent's gate only if that lets the new material's names through."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from libner.tagger.config import ModelConfig
from libner.tagger.gate import Gate
from libner.training.data import Labelled

_MOST_WITHOUT_CAPITAL = 0.1  # of any type's names; in news, novels and OCR it is up to 0.05


def with_gate_if_harmless(
    config: ModelConfig, train: Sequence[Labelled], report: Callable[[str], None]
) -> ModelConfig:
    """Each name counts by its own words: sentences are often chosen for their other capitals."""
    gate, names, hidden = Gate(config.common_words), Counter[str](), Counter[str]()
    for each in train:
        words = [word for sentence in each.document.sentences for word in sentence]
        for span in each.document.spans:
            if span.type in each.types:
                names[span.type] += 1
                hidden[span.type] += not gate.has_telling_capital(words[span.start : span.end])
    at_risk = sorted(kind for kind in names if hidden[kind] > _MOST_WITHOUT_CAPITAL * names[kind])
    if not (at_risk and config.common_words):
        return config
    report(
        f"note: many {' and '.join(at_risk)} names have no telling capital, "
        "so the new model will read every sentence, which is slower"
    )
    return replace(config, common_words=())
