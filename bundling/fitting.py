"""The training loops of the recipes."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader
from tqdm import tqdm

from bundling.lessons import Lessons
from libner.tagger.config import ModelConfig
from libner.tagger.folder import save_model, trained_tensors
from libner.tagger.joint import JointModel
from libner.training.batches import Sample
from libner.training.loop import Trainer, has_fast_bf16, training_device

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


def _made_quick(model: JointModel) -> JointModel:
    """So few passes need no dropout in the encoder, and its fixed weights are rounded only once."""
    is_bf16 = has_fast_bf16(training_device())
    for module in model.encoder.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0
        elif isinstance(module, nn.Linear) and not module.weight.requires_grad and is_bf16:
            module.to(torch.bfloat16)
    return model


def train_once(
    model: JointModel, config: ModelConfig, batches: Sequence[list[Sample]], rate: float, out: Path
) -> None:
    """Through all the batches, going on from the checkpoint in `out` if there is one."""
    out.mkdir(exist_ok=True)
    trainer = Trainer(_made_quick(model), rate, 0, out / "checkpoint", output_pace=1)
    steps = trainer.train(batches, len(batches))
    for _ in tqdm(steps, total=len(batches), initial=trainer.steps_done, unit="step"):
        pass
    save_model(model, config, out)
    (out / "checkpoint").unlink(missing_ok=True)
