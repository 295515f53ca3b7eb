"""Run the joint model in PyTorch: fp32 or bf16 on a CPU, half precision on a GPU."""

from collections.abc import Sequence

import numpy as np
import torch

from libner.tagger.decoding import Floats
from libner.tagger.joint import JointModel, collate
from libner.tagger.windows import Window

_WINDOWS_PER_GPU_BATCH = 64


class TorchBackend:
    def __init__(self, model: JointModel) -> None:
        self._model = model

    @torch.inference_mode()
    def __call__(self, windows: Sequence[Window]) -> Floats:
        device = self._model.output.weight.device
        # One window fills a CPU: there is no padding, and no neighbour to change the rounding.
        size = 1 if device.type == "cpu" else _WINDOWS_PER_GPU_BATCH
        by_length = sorted(range(len(windows)), key=lambda at: len(windows[at].pieces))
        logits: dict[int, Floats] = {}
        for start in range(0, len(windows), size):
            chosen = by_length[start : start + size]
            batch = collate([windows[at] for at in chosen], device)
            rows = self._model(*batch).float().cpu().split([len(windows[a].shapes) for a in chosen])
            logits.update(zip(chosen, (part.numpy() for part in rows), strict=True))
        return np.concatenate([logits[at] for at in range(len(windows))])
