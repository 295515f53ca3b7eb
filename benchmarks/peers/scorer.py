"""The scoring tool, which is no part of the project, and figures made with its functions."""

import importlib.util
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Literal

# Offsets count only letters and digits, so that a reader's cleaning does not shift them.
Span = tuple[int, int, str]
Tagged = tuple[str, list[Span]]
Measure = Literal["strict", "overlap"]


@dataclass(frozen=True)
class Found:
    """What a system found in one document."""

    letters: str
    spans: list[Span]
    scores: list[float] | None = None


@dataclass(frozen=True)
class Pair:
    """One document's gold spans, and those found on the same offsets with their scores."""

    gold: set[Span]
    found: dict[Span, float]


@dataclass(frozen=True)
class Accuracy:
    precision: float
    recall: float
    f1: float


def load_tool(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location("score_text", path)
    if not (path.is_file() and spec and spec.loader):
        raise SystemExit(f"{path} is not the scoring tool, score_text.py.")
    tool = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(tool)
    return tool


def pair(tool: ModuleType, gold: Tagged, found: Found, types: Collection[str]) -> Pair:
    """Types that the corpus does not label are left out."""
    spans = tool.align((found.letters, found.spans), gold[0])
    scored = zip(spans, found.scores or [1.0] * len(spans), strict=True)
    return Pair(set(gold[1]), {span: score for span, score in scored if span[2] in types})


def accuracy(
    tool: ModuleType, pairs: Iterable[Pair], measure: Measure, threshold: float = 0
) -> Accuracy:
    matched = tool.overlapping if measure == "overlap" else lambda one, other: len(one & other)
    right = found = recalled = gold = 0
    for each in pairs:
        sure = {span for span, score in each.found.items() if score >= threshold}
        right += matched(sure, each.gold)
        found += len(sure)
        recalled += matched(each.gold, sure)
        gold += len(each.gold)
    found, gold = max(found, 1), max(gold, 1)
    f1 = tool.f1(right, found, recalled, gold)
    return Accuracy(100 * right / found, 100 * recalled / gold, f1)
