"""The optimisation loop, epoch by epoch. It can be killed at any moment and go on where it was."""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, reduce
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from tqdm import tqdm

from libner.errors import LibnerError
from libner.tagger.folder import trained_tensors, write_tensors
from libner.tagger.hardware import gpu_count
from libner.tagger.joint import JointModel, collate, gpu_device
from libner.training.batches import Sample
from libner.training.outcome import CurvePoint

_WARM_UP = 0.04
_SECONDS_BETWEEN_CHECKPOINTS = 60
# Two halves of a batch side by side keep two cores busier than splitting every small operation.
_CPU_SHARDS = 2

_this_thread = threading.local()


@cache
def training_device() -> torch.device:
    has_gpu = gpu_count(lambda note: print(f"note: {note}", file=sys.stderr))
    return gpu_device() if has_gpu else torch.device("cpu")


def partial_label_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Summed over words: how unlikely it is that a word has one of the tags that it may have."""
    possible = logits.masked_fill(~allowed, -torch.inf)
    return (logits.logsumexp(dim=1) - possible.logsumexp(dim=1)).sum()


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    if targets.is_floating_point():
        return nn.functional.cross_entropy(logits, targets, reduction="sum")
    return partial_label_loss(logits, targets)


def has_fast_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class _ShardDropout(nn.Dropout):
    """Draws from its thread's generator, so that runs repeat however the threads interleave."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not self.p:
            return input
        draws = torch.rand(input.shape, generator=_this_thread.generator, device=input.device)
        return input * draws.ge_(self.p).div_(1 - self.p).to(input.dtype)


@contextmanager
def _shard_threads() -> Iterator[ThreadPoolExecutor]:
    before = torch.get_num_threads()
    torch.set_num_threads(max(1, before // _CPU_SHARDS))
    try:
        with ThreadPoolExecutor(_CPU_SHARDS) as threads:
            yield threads
    finally:
        torch.set_num_threads(before)


class Trainer:
    def __init__(
        self,
        model: JointModel,
        learning_rate: float,
        seed: int,
        checkpoint: Path,
        output_pace: float,
        keeps_last: bool = False,  # epoch, whatever the scores
    ) -> None:
        self.keeps_last = keeps_last
        self.device = training_device()
        self.model = model.to(self.device)
        for name, module in list(model.named_modules()):
            if isinstance(module, nn.Dropout):
                model.set_submodule(name, _ShardDropout(module.p))
        if self.device.type == "cpu" and has_fast_bf16(self.device):
            model.encoder.set_attn_implementation("eager")  # the fused gradient is slow there
        self.steps_done = 0
        self.curve: list[CurvePoint] = []
        self._losses: list[float] = []  # of this epoch
        self._best: dict[str, Tensor] = {}
        self._saved_at = time.monotonic()
        self._tensors = trained_tensors(model)
        rest = [tensor for name, tensor in self._tensors.items() if not name.startswith("output.")]
        groups: list[dict[str, Any]] = [
            {"params": rest, "pace": 1},
            {"params": model.output.parameters(), "pace": output_pace},
        ]
        self._optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        self._learning_rate, self._seed, self._checkpoint = learning_rate, seed, checkpoint
        if checkpoint.exists():
            self._resume()

    @property
    def best_epoch(self) -> int:
        """Counted from 1; of equals, the last."""
        if self.keeps_last:
            return len(self.curve)
        return max(((p.dev_f1, n) for n, p in enumerate(self.curve, start=1)), default=(0, 0))[1]

    def train(self, batches: Sequence[list[Sample]], until: int) -> Iterator[None]:
        """Go on through the whole run's `batches` from where it stands, yielding at each step."""
        self.model.train()
        with _shard_threads() as threads:
            while self.steps_done < until:
                done = (self.steps_done + 0.5) / len(batches)
                rate = self._learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
                self._losses.append(self._step(batches[self.steps_done], rate, threads))
                self.steps_done += 1
                if not math.isfinite(self._losses[-1]):
                    raise LibnerError("Training has diverged: give a lower --learning-rate.")
                if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
                    self.save_checkpoint()
                yield
        self.model.eval()

    def end_epoch(self, dev_f1: float) -> CurvePoint:
        self.curve.append(CurvePoint(round(fmean(self._losses or [0]), 6), dev_f1))
        self._losses = []
        if self.best_epoch == len(self.curve):
            self._best = {
                name: t.detach().to("cpu", copy=True) for name, t in self._tensors.items()
            }
        return self.curve[-1]

    def restore_best(self) -> None:
        self.save_checkpoint()  # a later stage may be killed, and this one is not to be redone
        self.model.load_state_dict(self._best, strict=False)

    def _gradients(self, shard: list[Sample], number: int, words: int) -> list[Tensor]:
        """The shard's part of the batch's loss, followed by its gradients."""
        seed = (self._seed * 1_000_003 + self.steps_done) * _CPU_SHARDS + number
        _this_thread.generator = torch.Generator(self.device).manual_seed(seed)
        with torch.autocast(self.device.type, torch.bfloat16, has_fast_bf16(self.device)):
            logits = self.model(*collate([sample.window for sample in shard], self.device)).float()
        allowed = torch.from_numpy(np.concatenate([sample.allowed for sample in shard]))
        loss = _loss(logits, allowed.to(self.device)) / words
        trained = list(self._tensors.values())
        return [loss.detach(), *torch.autograd.grad(loss, trained, materialize_grads=True)]

    def _step(self, batch: list[Sample], rate: float, threads: ThreadPoolExecutor) -> float:
        shards = min(len(batch), _CPU_SHARDS if self.device.type == "cpu" else 1)
        words = sum(len(sample.allowed) for sample in batch)
        parts = threads.map(lambda n: self._gradients(batch[n::shards], n, words), range(shards))
        loss, *gradients = (reduce(torch.add, terms) for terms in zip(*parts, strict=True))
        for tensor, gradient in zip(self._tensors.values(), gradients, strict=True):
            tensor.grad = gradient.contiguous()
        torch.nn.utils.clip_grad_norm_(self._tensors.values(), 1.0)
        for group in self._optimizer.param_groups:
            group["lr"] = rate * group["pace"]
        self._optimizer.step()
        return float(loss)

    def save_checkpoint(self) -> None:
        state = {
            "steps_done": torch.tensor(self.steps_done),
            "curve": torch.tensor(self.curve, dtype=torch.float64),
            "losses": torch.tensor(self._losses, dtype=torch.float64),
            **self._tensors,
            **{f"{name}/best": tensor for name, tensor in self._best.items()},
        }
        for name, tensor in self._tensors.items():
            state |= {f"{name}/{key}": v for key, v in self._optimizer.state[tensor].items()}
        write_tensors(state, self._checkpoint)
        self._saved_at = time.monotonic()

    def _resume(self) -> None:
        state = load_file(self._checkpoint, device=str(self.device))
        self.steps_done = int(state.pop("steps_done"))
        self.curve = [CurvePoint(*point) for point in state.pop("curve").tolist()]
        self._losses = state.pop("losses").tolist()
        for key, value in state.items():
            name, _, part = key.partition("/")
            if part == "best":
                self._best[name] = value.to("cpu", copy=True)
            elif part:
                self._optimizer.state[self._tensors[name]][part] = value.clone()
            else:
                self._tensors[name].data.copy_(value)


def run_epochs(
    trainer: Trainer,
    epochs: list[list[list[Sample]]],
    dev_f1: Callable[[], float],
    patience: int,
    report: Callable[[str], None],
) -> None:
    batches = [batch for epoch in epochs for batch in epoch]
    if trainer.steps_done:
        report(f"Resuming from step {trainer.steps_done} of {len(batches)}.")
    ends = list(accumulate(map(len, epochs)))
    bar = tqdm(total=len(batches), initial=trainer.steps_done, unit="step", disable=None)
    with bar:
        for end in ends[len(trainer.curve) :]:
            scores = [point.dev_f1 for point in trainer.curve]
            # A new model may find nothing at all for its first epochs.
            last_gain = scores.index(max(scores)) + 1 if any(scores) else len(scores)
            if len(scores) - last_gain >= patience and not trainer.keeps_last:
                report(f"Stopped early: no gain since epoch {last_gain}.")
                break
            for _ in trainer.train(batches, end):
                bar.update()
            point = trainer.end_epoch(dev_f1())
            report(
                f"Epoch {len(trainer.curve)} of {len(epochs)}: "
                f"loss {point.loss:.4f}, dev F1 {point.dev_f1:.2f}"
            )
    trainer.restore_best()
