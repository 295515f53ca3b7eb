"""Train for a given time, and score on the dev texts."""

import time
from collections.abc import Callable, Sequence
from itertools import compress, groupby

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from bundling.lessons import Lessons
from bundling.material import TYPES, Text
from libner.tagger.decoding import Floats, Span, decode
from libner.tagger.folder import trained_tensors
from libner.tagger.gate import Gate
from libner.tagger.joint import JointModel, collate
from libner.tagger.windows import WindowMaker
from libner.training.loop import training_device
from libner.training.metrics import score

_WARM_UP = 0.06
_WINDOWS_AT_ONCE = 128
_CERTAIN = 30.0  # a logit


def _half_precision() -> torch.autocast:
    torch.backends.cuda.enable_cudnn_sdp(False)  # it would plan anew for every length
    return torch.autocast("cuda", torch.bfloat16, enabled=torch.cuda.is_available())


def fit(
    model: JointModel,
    lessons: Lessons,
    loss_of: Callable[[Tensor, Tensor], Tensor],
    rate: float,
    seconds: float,
    feeders: int,
) -> None:
    """The rate falls to zero, which does what an average of checkpoints would."""
    device = training_device()
    tensors = list(trained_tensors(model.to(device).train()).values())
    optimizer = torch.optim.AdamW(tensors, betas=(0.9, 0.98), fused=True)
    stream = iter(DataLoader(lessons, None, num_workers=feeders, prefetch_factor=32))
    started, losses, words = None, [], 0
    for step, (*batch, targets) in enumerate(stream):
        started = started or time.monotonic()
        if (done := (time.monotonic() - started) / seconds) >= 1:
            break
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


@torch.no_grad()
def logits_of(
    model: JointModel, maker: WindowMaker, gate: Gate, texts: Sequence[Text]
) -> list[Floats]:
    """For every word of each text. Those that the gate stops are surely no name."""
    passes = [[gate.passes(sentence.words) for sentence in text.sentences] for text in texts]
    windows = [
        window
        for text, passed in zip(texts, passes, strict=True)
        for window in maker.windows(list(compress(text.sentences, passed)), 256)
    ]
    with _half_precision():
        found = [
            model(*collate(windows[at : at + _WINDOWS_AT_ONCE], training_device())).float()
            for at in range(0, len(windows), _WINDOWS_AT_ONCE)
        ]
    lengths = [len(sentence.words) for text in texts for sentence in text.sentences]
    logits = np.zeros((sum(lengths), found[0].size(1)), np.float32)
    logits[:, 0] = _CERTAIN
    logits[np.repeat(np.concatenate(passes), lengths)] = torch.cat(found).cpu().numpy()
    return by_text(logits, texts)


def by_text(rows: Floats, texts: Sequence[Text]) -> list[Floats]:
    return np.split(rows, np.cumsum([len(text.words) for text in texts])[:-1])


def spans_in(text: Text, logits: Floats) -> list[Span]:
    opens = [at == 0 for sentence in text.sentences for at in range(len(sentence.words))]
    return decode(logits, opens, TYPES)


def print_scores(texts: Sequence[Text], logits: Sequence[Floats]) -> None:
    for source, group in groupby(zip(texts, logits, strict=True), lambda pair: pair[0].source):
        own = list(group)
        scores = score([(text.spans, spans_in(text, rows)) for text, rows in own], own[0][0].types)
        print(f"{source}: strict {scores['strict']['f1']}, overlap {scores['relaxed']['f1']}")
