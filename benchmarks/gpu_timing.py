"""What both sides of the GPU benchmark share, so that they are treated alike."""

import time
from collections.abc import Callable
from statistics import median

import numpy as np
import torch

from libner.tagger.decoding import Floats

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_SHARE_IN_NAMES = 0.1


def words_per_second(work: Callable[[], object], words: int, repeats: int = 1) -> float:
    """The median. The work must end with its results on the CPU, so no kernel is left running."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return words / median(seconds)


@torch.no_grad()
def make_names_rare(output: torch.nn.Linear, logits: Floats) -> None:
    """Random weights see names everywhere, and each name costs time to decode."""
    lead_over_outside = logits[:, 1:].max(axis=1) - logits[:, 0]
    output.bias[0] += float(np.quantile(lead_over_outside, 1 - _SHARE_IN_NAMES))


def listed(rates: dict[int, float]) -> str:
    return ", ".join(f"{size}: {rate:,.0f}" for size, rate in rates.items())
