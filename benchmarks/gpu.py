"""Words a second on a GPU: the joint model and its decoding beside the transformers pipeline.

Both run in fp16 on one thread, at real shapes with random weights, on the same made-up text.
libner starts from ready windows, since CPU workers cut and parse; the pipeline cuts its own text.
So the two networks are also timed alone. It needs no spaCy, Ray, download or installation.
Usage, from the checkout: python -m benchmarks.gpu [--worker-words-per-second RATE]
"""

import argparse
import sys
import traceback
from dataclasses import replace
from functools import partial
from itertools import chain
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from benchmarks.gpu_peer import PeerRates, measure_peer
from benchmarks.gpu_text import count_words, make_passages, make_tokenizer, parsed, sentences_of
from benchmarks.gpu_timing import DEVICE, listed, make_names_rare, words_per_second
from libner.tagger import hardware
from libner.tagger.config import BUNDLED_MODELS, ModelConfig, read_config
from libner.tagger.decoding import Floats, decode
from libner.tagger.folder import blank_model
from libner.tagger.joint import TorchBackend, torch_backend
from libner.tagger.tagger import Backend, WordParser
from libner.tagger.windows import Window, WindowMaker

_PASSAGES_PER_CALL = 16  # as in libner.batch.pool.ray_pool, which cannot be imported without Ray
_CALLS = 2
_OTHER_BATCHES = (32, 64, 128, 256)
_LARGEST_ERROR = 0.02  # rounding in fp16 gives about a tenth of this

_ENCODERS: dict[str, dict[str, Any]] = {
    "RoBERTa-base": {
        "model_type": "roberta",
        "vocab_size": 50_265,
        "max_position_embeddings": 514,
        "num_hidden_layers": 12,
    },
    "BERT, 384 wide": {
        "model_type": "bert",
        "vocab_size": 30_522,
        "hidden_size": 384,
        "intermediate_size": 1536,
        "num_hidden_layers": 6,
    },
    "XLNet-base": {
        "model_type": "xlnet",
        "vocab_size": 32_000,
        "d_model": 768,
        "d_inner": 3072,
        "n_head": 12,
        "num_hidden_layers": 12,
        "use_mems_eval": False,
    },
}
_COLUMNS = (
    "Encoder",
    "Layers, libner / peer",
    "libner: network and decoding",
    "Pipeline (batch)",
    "Ratio (only the pipeline cuts its text)",
    "libner: network",
    "Peer: network (batch)",
    "Ratio of the networks",
    "fp16 error",
    "CPU workers to feed it",
)


class OwnRates(NamedTuple):
    network: float  # all that a GPU's process does
    with_decoding: float
    error: float


def _score(backend: Backend, passages: list[list[Window]]) -> list[Floats]:
    """Each passage's logits, by the calls that a GPU's worker gets."""
    scored = []
    for at in range(0, len(passages), _PASSAGES_PER_CALL):
        call = passages[at : at + _PASSAGES_PER_CALL]
        words = [sum(len(window.shapes) for window in windows) for windows in call]
        scored += np.split(backend(list(chain(*call))), np.cumsum(words[:-1], dtype=int))
    return scored


def _count_names(backend: Backend, passages: list[list[Window]], config: ModelConfig) -> int:
    scored = _score(backend, passages)
    return sum(len(decode(logits, [False] * len(logits), config.types)) for logits in scored)


def _measure_own(
    settings: dict[str, Any], config: ModelConfig, passages: list[list[Window]], words: int
) -> OwnRates:
    with torch.device(DEVICE):
        model = blank_model(config, settings).to(DEVICE)
    make_names_rare(model.output, TorchBackend(model)(passages[0]))
    exact = TorchBackend(model)(passages[0])
    backend = torch_backend(model, hardware.GPU, threads=1)
    difference = backend(passages[0]) - exact
    # Against the logits' spread, since their biases would flatter the error.
    error = float(np.linalg.norm(difference) / np.linalg.norm(exact - exact.mean(axis=0)))
    print(f"  fp16 against fp32: relative error {error:.4f}, largest {abs(difference).max():.4f}")
    is_finite = all(np.isfinite(logits).all() for logits in _score(backend, passages))
    if not (is_finite and error < _LARGEST_ERROR):
        raise ArithmeticError("the logits in fp16 are not finite, or far from those in fp32")

    network = words_per_second(partial(_score, backend, passages), words, repeats=7)
    names = _count_names(backend, passages, config)
    whole = words_per_second(partial(_count_names, backend, passages, config), words, repeats=3)
    print(
        f"  libner: network {network:,.0f}, with decoding {whole:,.0f}, "
        f"{100 * names / words:.1f} names/100 words"
    )
    others = {
        size: words_per_second(partial(_score, TorchBackend(model, size), passages), words, 3)
        for size in _OTHER_BATCHES
    }
    print(f"  libner's network, by windows a batch: {listed(others)}")
    return OwnRates(network, whole, error)


def _measure_worker(config: ModelConfig, texts: list[str]) -> float | None:
    """What a CPU worker does before a GPU and after it; None without spaCy."""
    try:
        from libner.tagger.tagger import find_mentions, words_of

        parser = WordParser(config, make_tokenizer())
    except ImportError:
        return None
    random = np.random.default_rng(0)

    def work() -> None:
        for text in texts:
            windows = parser.windows([words_of(text, parser.cutter)])
            words = sum(len(window.shapes) for window in windows)
            logits = random.standard_normal((words, len(config.tags)), np.float32)
            logits[:, 0] += 2.5  # names at a usual rate
            find_mentions(partial(parser.spans, logits=logits), [text], parser.cutter)

    return words_per_second(work, count_words(texts), repeats=3)


def _row(name: str, layers: str, own: OwnRates, peer: PeerRates, worker: float | None) -> list[str]:
    return [
        name,
        layers,
        f"{own.with_decoding:,.0f}",
        f"{peer.pipeline:,.0f} ({peer.pipeline_batch})",
        f"{own.with_decoding / peer.pipeline:.1f}",
        f"{own.network:,.0f}",
        f"{peer.network:,.0f} ({peer.network_batch})",
        f"{own.network / peer.network:.1f}",
        f"{own.error:.4f}",
        str(ceil(own.network / worker)) if worker else "unknown",
    ]


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--worker-words-per-second",
        type=float,
        metavar="RATE",
        help="of one CPU worker; by default it is measured, which takes spaCy",
    )
    parser.add_argument("--only-worker", action="store_true", help="measure that rate and stop")
    parser.add_argument("--tiny", action="store_true", help="toy sizes, to try it without a GPU")
    options = parser.parse_args()
    if DEVICE == "cpu" and not (options.tiny or options.only_worker):
        parser.error("there is no CUDA GPU: give --tiny or --only-worker")
    return options


def _shrunk(settings: dict[str, Any]) -> dict[str, Any]:
    if settings["model_type"] == "xlnet":
        return settings | {"num_hidden_layers": 1, "d_model": 24, "d_inner": 24, "n_head": 1}
    narrow = {"hidden_size": 24, "intermediate_size": 24, "num_attention_heads": 1}
    return settings | {"num_hidden_layers": 1, **narrow}


def main() -> int:
    options = _options()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    hardware.GPU_DEVICE = DEVICE
    config = read_config(BUNDLED_MODELS / "base")
    texts = make_passages(1 if options.tiny else _CALLS * _PASSAGES_PER_CALL)
    worker = options.worker_words_per_second or _measure_worker(config, texts[:8])
    feeding = f"One CPU worker: {f'{worker:,.0f} words a second' if worker else 'needs spaCy'}."
    print(feeding)
    if options.only_worker:
        return int(not worker)

    config = replace(config, shapes_in_encoder=True)
    maker = WindowMaker(make_tokenizer(), config)
    passages = [maker.windows(parsed(text), config.window) for text in texts]
    sentences = [sentence for text in texts for sentence in sentences_of(text)]
    words, pieces = count_words(texts), sum(len(window.pieces) for window in chain(*passages))
    setting = (
        f"Words a second on {torch.cuda.get_device_name() if DEVICE == 'cuda' else 'a CPU'}, "
        f"torch {torch.__version__}, transformers {transformers.__version__}: {words:,} words, "
        f"{words / len(sentences):.1f} a sentence, {pieces / words:.2f} pieces a word."
    )
    print(setting)
    rows, has_failed = [], False
    for name, real in _ENCODERS.items():
        settings = _shrunk(real) if options.tiny else real
        whole = settings["num_hidden_layers"]
        kept = min(whole, config.layers or whole) if name == "RoBERTa-base" else whole
        try:
            own = {}
            for layers in sorted({kept, whole}):
                print(f"{name}, {layers} layers")
                cut = settings | {"num_hidden_layers": layers}
                own[layers] = _measure_own(cut, config, passages, words)
            peer = measure_peer(settings, config.tags, sentences)
            rows += [_row(name, f"{n} / {whole}", rates, peer, worker) for n, rates in own.items()]
        except Exception:  # the other encoders' figures are still worth having
            traceback.print_exc()
            has_failed = True
    print(f"\n{setting} {feeding}\n")
    for row in (_COLUMNS, ["---"] * len(_COLUMNS), *rows):
        print(f"| {' | '.join(row)} |")
    return int(has_failed)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    sys.exit(main())
