"""Run the prepared int8 model in ONNX Runtime."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from libner.tagger.decoding import Floats
from libner.tagger.windows import Window

_SLOWER_WHEN_FUSED = ["BiasGeluFusion", "SkipLayerNormFusion"]


class OnnxBackend:
    def __init__(self, graph: Path | bytes, threads: int) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.inter_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # it would keep a plan for every length of window
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER_WHEN_FUSED
        )
        self._session._model_bytes = None  # a second copy, kept only to change providers
        self._inputs = [given.name for given in self._session.get_inputs()]  # those it uses

    def __call__(self, windows: Sequence[Window]) -> Floats:
        # One window a call: there is no padding, and no neighbour to change the int8 scales.
        feeds = ({**window._asdict(), "pieces": window.pieces[None]} for window in windows)
        used = ({name: feed[name] for name in self._inputs} for feed in feeds)
        return np.concatenate([self._session.run(None, feed)[0] for feed in used])
