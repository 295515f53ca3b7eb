"""The training loop of the recipe."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from bundling.lessons import Lessons
from libner.tagger.folder import trained_tensors
from libner.tagger.joint import JointModel
from libner.training.loop import training_device

_WARM_UP = 0.06


def _half_precision() -> torch.autocast:
    torch.backends.cuda.enable_cudnn_sdp(False)  # it would plan anew for every length
    return torch.autocast("cuda", torch.bfloat16, enabled=torch.cuda.is_available())


def fit(
    model: JointModel,
    lessons: Lessons,
    loss_of: Callable[[Tensor, Tensor], Tensor],
    rate: float,
    steps: int,
    feeders: int,
) -> None:
    """The rate falls to zero, which does what an average of checkpoints would."""
    device = training_device()
    tensors = list(trained_tensors(model.to(device).train()).values())
    optimizer = torch.optim.AdamW(tensors, betas=(0.9, 0.98), fused=True)
    stream = iter(DataLoader(lessons, None, num_workers=feeders, prefetch_factor=32))
    losses, words = [], 0
    for step, (*batch, targets) in zip(range(steps), stream, strict=False):
        done = step / steps
        optimizer.param_groups[0]["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        with _half_precision():
            logits = model(*(part if part is None else part.to(device) for part in batch))
        loss = loss_of(logits.float(), targets.to(device)) / lessons.batch_pieces
        loss.backward()
        torch.nn.utils.clip_grad_norm_(tensors, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.detach())
        words += len(targets)
        if step % 1000 == 999:
            print(f"{done:.0%}: loss {torch.stack(losses[-1000:]).mean():.4f}", flush=True)
    print(f"{len(losses):,} steps over {words:,} words", flush=True)
    model.eval()
