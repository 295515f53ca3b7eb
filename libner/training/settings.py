"""What a training run is asked to do."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class TrainingSettings:
    train: tuple[Path, ...]
    dev: Path
    out: Path
    ignored_labels: tuple[tuple[Path, str], ...] = ()  # a type whose labels in one file are unsound
    encoder: str = "FacebookAI/roberta-base"
    revision: str | None = None
    layers: int | None = None
    frozen_layers: int = 0
    lora_rank: int = 16
    parser: str = "bundled"
    epochs: int = 4
    learning_rate: float = 6e-4
    batch_subwords: int = 768
    seed: int = 0
