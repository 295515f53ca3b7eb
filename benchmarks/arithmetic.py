"""The multiply-adds that an encoder needs, and how many of them this core does in a second."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from libner.tagger.config import read_config

_ROWS = 256
_WEIGHT_SHAPES = ((384, 1536), (768, 768), (768, 3072), (3072, 768))
_PRODUCTS_PER_SHAPE = 30


class Encoder(NamedTuple):
    layers: int
    width: int
    inner_width: int

    def multiply_adds(self, window_lengths: Iterable[int]) -> int:
        """Four projections and the feed-forward block for each piece; attention for each pair."""
        per_piece, per_pair = self.width * (4 * self.width + 2 * self.inner_width), 2 * self.width
        return self.layers * sum(n * per_piece + n * n * per_pair for n in window_lengths)


def encoder_of(model_folder: Path) -> Encoder:
    from transformers import AutoConfig

    from libner.tagger.folder import encoder_folder

    config = read_config(model_folder)
    settings = AutoConfig.from_pretrained(encoder_folder(config, model_folder))
    layers = min(config.layers or settings.num_hidden_layers, settings.num_hidden_layers)
    inner_width = getattr(settings, "intermediate_size", None) or settings.d_inner
    return Encoder(layers, settings.hidden_size, inner_width)


def _product_seconds(inner: int, outer: int) -> float:
    import onnxruntime

    random = np.random.default_rng(0)
    weights = random.integers(-63, 64, (inner, outer), np.int8)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["rows", "weights"], ["product"])],
        "product",
        [helper.make_tensor_value_info("rows", TensorProto.UINT8, [_ROWS, inner])],
        [helper.make_tensor_value_info("product", TensorProto.INT32, [_ROWS, outer])],
        [numpy_helper.from_array(weights, "weights")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    feed = {"rows": random.integers(0, 256, (_ROWS, inner), np.uint8)}
    seconds = []
    for _ in range(_PRODUCTS_PER_SHAPE):
        started = time.thread_time()
        session.run(None, feed)
        seconds.append(time.thread_time() - started)
    return float(np.median(seconds))


def int8_throughput() -> float:
    """Multiply-adds a second in a bare product, at the shape that suits this core best."""
    return max(
        _ROWS * inner * outer / _product_seconds(inner, outer) for inner, outer in _WEIGHT_SHAPES
    )
