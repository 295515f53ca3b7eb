"""The transformers pipeline in fp16 on random weights, and its network alone."""

from functools import partial
from typing import Any, NamedTuple

import torch
import transformers

from benchmarks.gpu_text import PAD, count_words, make_tokenizer
from benchmarks.gpu_timing import DEVICE, listed, make_names_rare, words_per_second

_PIPELINE_BATCHES = (32, 128, 512)
_NETWORK_BATCHES = (128, 256, 512, 1024)


class PeerRates(NamedTuple):
    pipeline: float
    pipeline_batch: int
    network: float
    network_batch: int


@torch.inference_mode()
def _logits(model: Any, batches: list[Any]) -> list[torch.Tensor]:
    on_device = ({name: t.to(DEVICE) for name, t in batch.items()} for batch in batches)
    return [model(**batch).logits.cpu() for batch in on_device]


def _network_rate(model: Any, tokenizer: Any, sentences: list[str], size: int) -> float:
    batches = [
        tokenizer(sentences[at : at + size], padding=True, return_tensors="pt")
        for at in range(0, len(sentences), size)
    ]
    _logits(model, batches)
    return words_per_second(partial(_logits, model, batches), count_words(sentences), repeats=3)


def measure_peer(settings: dict[str, Any], tags: list[str], sentences: list[str]) -> PeerRates:
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=make_tokenizer(),
        pad_token=PAD,
        model_max_length=512,
        model_input_names=["input_ids", "attention_mask"],
    )
    shape = transformers.AutoConfig.for_model(**settings, id2label=dict(enumerate(tags)))
    with torch.device(DEVICE):
        model = transformers.AutoModelForTokenClassification.from_config(shape)
    model.to(DEVICE, torch.float16).eval()
    sample = tokenizer(sentences[:128], padding=True, return_tensors="pt")
    logits = _logits(model, [sample])[0][sample["attention_mask"].bool()]
    make_names_rare(model.classifier, logits.float().numpy())

    ordered = sorted(sentences, key=len)
    alone = {size: _network_rate(model, tokenizer, ordered, size) for size in _NETWORK_BATCHES}
    print(f"  the peer's network, by sentences a batch: {listed(alone)}")

    pipeline = transformers.pipeline(
        "ner", model=model, tokenizer=tokenizer, aggregation_strategy="first", device=DEVICE
    )
    pipeline(sentences[:32], batch_size=32)
    part = ordered[::4]
    trials = {
        size: words_per_second(partial(pipeline, part, batch_size=size), count_words(part))
        for size in _PIPELINE_BATCHES
    }
    print(f"  the pipeline on a quarter of the text, by sentences a batch: {listed(trials)}")
    best, words = max(trials, key=trials.__getitem__), count_words(ordered)
    found: list[list[Any]] = []
    rate = words_per_second(lambda: found.extend(pipeline(ordered, batch_size=best)), words)
    print(f"  the pipeline: {rate:,.0f}, {100 * sum(map(len, found)) / words:.1f} names/100 words")
    best_alone = max(alone, key=alone.__getitem__)
    return PeerRates(max(rate, trials[best]), best, alone[best_alone], best_alone)
