"""What a training run came to."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from libner.training.metrics import Scores

CHANGE_COLUMNS = ("type", "names", "f1_before", "f1_after", "precision", "recall")
_FEW_NAMES = 50


class CurvePoint(NamedTuple):
    loss: float  # the epoch's mean, a word
    dev_f1: float


@dataclass(frozen=True)
class Outcome:
    after: Scores
    before: Scores | None = None  # of the model that it started from
    curves: dict[str, list[CurvePoint]] = field(default_factory=dict)  # by what was trained
    best_epoch: int = 0
    types: tuple[str, ...] = ()  # the model's

    @property
    def is_worse(self) -> bool:
        return bool(self.before and self.after["strict"]["f1"] < self.before["strict"]["f1"])

    def rows(self) -> list[dict[str, Any]]:
        """Strict scores by type, under CHANGE_COLUMNS."""
        before = self.before and {**self.before["by_type"], "all": self.before["strict"]}
        return [
            {
                "type": kind,
                "names": row["support"],
                "f1_before": before[kind]["f1"] if before else None,
                "f1_after": row["f1"],
                "precision": row["precision"],
                "recall": row["recall"],
            }
            for kind, row in {**self.after["by_type"], "all": self.after["strict"]}.items()
        ]

    def warnings(self) -> list[str]:
        said = []
        if self.before and self.is_worse:
            said.append(
                f"The new model is worse than the one it started from (F1 "
                f"{self.after['strict']['f1']} against {self.before['strict']['f1']}): "
                "keep using the old one, and check the labels or add more."
            )
        if (names := self.after["strict"]["support"]) < _FEW_NAMES:
            said.append(f"The scores are rough: the names that they rest on number only {names}.")
        if unscored := [kind for kind in self.types if kind not in self.after["by_type"]]:
            said.append(f"Not scored, for want of labels to score on: {', '.join(unscored)}.")
        return said

    def as_json(self) -> dict[str, Any]:
        return {
            **self.after,
            "before": self.before,
            "worse": self.is_worse,
            "curves": {part: [p._asdict() for p in curve] for part, curve in self.curves.items()},
            "best_epoch": self.best_epoch or None,
        }
