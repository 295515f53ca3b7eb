"""What a trained model's output layer sees of each word, computed once and kept."""

import hashlib
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from libner.tagger.config import fingerprint, read_config
from libner.tagger.decoding import Floats
from libner.tagger.folder import load_network, tokenizer_of
from libner.tagger.int8 import export_int8
from libner.tagger.loading import OnnxBackend
from libner.tagger.tagger import WordParser
from libner.tagger.windows import Window


class States:
    """In int8 with 7-bit weights, which is the least exact that a user meets."""

    def __init__(self, model: Path, work: Path) -> None:
        self.model, self.config = model, read_config(model)
        self._folder = work / fingerprint(model)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._partial = self._folder / f"partial-{os.getpid()}.npy"  # runs may share the folder

    @cached_property
    def parser(self) -> WordParser:
        return WordParser(self.config, tokenizer_of(self.model))

    @cached_property
    def _backend(self) -> OnnxBackend:
        graph = self._folder / "states.onnx"
        if not graph.exists():
            network = load_network(self.model)
            network.set_submodule("output", torch.nn.Identity())
            export_int8(network, tokenizer_of(self.model), self._partial, full_range=False)
            self._partial.rename(graph)
        return OnnxBackend(graph, torch.get_num_threads())

    def of(self, windows: Sequence[Window]) -> Floats:
        """In half precision."""
        rows = []
        for window in windows:
            digest = hashlib.sha256(b"".join(column.tobytes() for column in window)).hexdigest()
            if not (path := self._folder / f"{digest[:24]}.npy").exists():
                np.save(self._partial, self._backend([window]).astype(np.float16))
                self._partial.rename(path)
            rows.append(np.load(path))
        return np.concatenate(rows)
