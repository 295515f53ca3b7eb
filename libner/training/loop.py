"""The optimisation loop, which can be killed at any moment and go on where it was."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file

from libner.tagger.folder import trained_tensors, write_tensors
from libner.tagger.joint import JointModel, collate
from libner.training.batches import Sample

_WARM_UP = 0.04
_SECONDS_BETWEEN_CHECKPOINTS = 60


def _has_fast_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Trainer:
    def __init__(self, model: JointModel, learning_rate: float, seed: int, checkpoint: Path):
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.model = model.to(self.device)
        self.steps_done = 0
        self._tensors = trained_tensors(model)
        self._optimizer = torch.optim.AdamW(self._tensors.values(), betas=(0.9, 0.99), fused=True)
        self._learning_rate, self._seed, self._checkpoint = learning_rate, seed, checkpoint
        if checkpoint.exists():
            self._resume()

    def train(self, batches: Sequence[list[Sample]], until: int) -> Iterator[float]:
        """Go on through the whole run's `batches` up to step `until`, yielding each loss."""
        saved_at = time.monotonic()
        while self.steps_done < until:
            done = (self.steps_done + 0.5) / len(batches)
            rate = self._learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            loss = self._step(batches[self.steps_done], rate)
            self.steps_done += 1
            if time.monotonic() - saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                self.save_checkpoint()
                saved_at = time.monotonic()
            yield loss

    def _step(self, batch: list[Sample], rate: float) -> float:
        torch.manual_seed(self._seed * 1_000_003 + self.steps_done)  # same dropout after a resume
        self.model.train()
        with torch.autocast(self.device.type, torch.bfloat16, _has_fast_bf16(self.device)):
            logits = self.model(*collate([sample.window for sample in batch], self.device)).float()
        allowed = torch.from_numpy(np.concatenate([sample.allowed for sample in batch]))
        possible = logits.masked_fill(~allowed.to(self.device), -torch.inf)
        loss = (logits.logsumexp(dim=1) - possible.logsumexp(dim=1)).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._tensors.values(), 1.0)
        self._optimizer.param_groups[0]["lr"] = rate
        self._optimizer.step()
        self._optimizer.zero_grad()
        return float(loss.detach())

    def save_checkpoint(self) -> None:
        state = {"steps_done": torch.tensor(self.steps_done), **self._tensors}
        for name, tensor in self._tensors.items():
            state |= {f"{name}/{key}": v for key, v in self._optimizer.state[tensor].items()}
        write_tensors(state, self._checkpoint)

    def _resume(self) -> None:
        state = load_file(self._checkpoint, device=str(self.device))
        self.steps_done = int(state.pop("steps_done"))
        for key, value in state.items():
            name, _, moment = key.partition("/")
            if moment:
                self._optimizer.state[self._tensors[name]][moment] = value.clone()
            else:
                self._tensors[name].data.copy_(value)
