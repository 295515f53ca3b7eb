"""What a training run is asked to do. Each field is an option of `libner train`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from libner.tagger.config import BUNDLED_PARSER

if TYPE_CHECKING:  # `--help` reads the defaults below, and must not load NumPy
    from libner.training.corpora import Corpus


@dataclass(frozen=True)
class TrainingSettings:
    train: tuple[Path, ...]
    dev: Path
    out: Path
    ignore_labels: tuple[tuple[Path, str], ...] = ()  # a type whose labels in one file are unsound
    encoder: str = "FacebookAI/roberta-base"
    revision: str | None = None
    layers: int | None = None
    frozen_layers: int = 0
    lora_rank: int = 16
    parser: str = BUNDLED_PARSER
    epochs: int = 4
    learning_rate: float = 6e-4
    batch_subwords: int = 768
    seed: int = 0

    def labelled_types(self, corpus: "Corpus") -> frozenset[str]:
        here = corpus.path.resolve()
        return corpus.types - {kind for path, kind in self.ignore_labels if path.resolve() == here}
