"""Train epoch by epoch, stop when the dev score stops rising, and keep the best."""

from collections.abc import Callable
from itertools import accumulate

from tqdm import tqdm

from libner.training.batches import Sample
from libner.training.loop import Trainer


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
            if len(scores) - last_gain >= patience:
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
