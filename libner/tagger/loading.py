"""A prepared model to a tagger: in this process, or shipped as plain data to another."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from libner.errors import LibnerError
from libner.tagger.config import ModelConfig, find_model, read_config
from libner.tagger.decoding import Floats
from libner.tagger.hardware import choose_backend, cpu_count
from libner.tagger.parser import load_pipeline, restore_pipeline
from libner.tagger.prepare import (
    GRAPH_FILE,
    TABLE_FILE,
    TABLE_INPUT,
    TOKENIZER_FILE,
    PreparedModel,
    prepare,
)
from libner.tagger.tagger import Backend, WordParser, WordTagger
from libner.tagger.windows import Integers, Window

if TYPE_CHECKING:
    from spacy.language import Language

Table = NDArray[np.int8]  # of embeddings, where the graph does not hold them

_SLOWER_WHEN_FUSED = ["BiasGeluFusion", "SkipLayerNormFusion"]
_PIECES_PER_CALL = 512


def _side_by_side(windows: Sequence[Window], words_before: Integers) -> Window:
    """As `collate` would, without PyTorch."""
    pieces_before = len(windows[0].pieces) * np.arange(len(windows))
    moved = [
        window._replace(
            piece_positions=window.piece_positions + pieces,
            first_pieces=window.first_pieces + pieces,
            piece_words=window.piece_words + words,
            arcs=window.arcs + words,
        )
        for window, pieces, words in zip(windows, pieces_before, words_before, strict=True)
    ]
    joined = Window._make(np.concatenate(column, axis=-1) for column in zip(*moved, strict=True))
    return joined._replace(pieces=joined.pieces.reshape(len(windows), -1))


class OnnxBackend:
    def __init__(self, graph: Path | bytes, threads: int, table: Table | None = None) -> None:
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
        self._fixed = {TABLE_INPUT: table}
        # In any other graph a neighbour would change a window's int8 scales.
        self._takes_batches = any("windows" in given.shape for given in self._session.get_inputs())

    def _batches(self, windows: Sequence[Window]) -> Iterator[list[int]]:
        """Windows of one length, so that there is no padding."""
        by_length = defaultdict[int, list[int]](list)
        for at, window in enumerate(windows):
            by_length[len(window.pieces)].append(at)
        for length, alike in by_length.items():
            size = max(1, _PIECES_PER_CALL // length) if self._takes_batches else 1
            yield from (alike[at : at + size] for at in range(0, len(alike), size))

    def __call__(self, windows: Sequence[Window]) -> Floats:
        logits: dict[int, Floats] = {}
        for batch in self._batches(windows):
            chosen = [windows[at] for at in batch]
            words_before = np.cumsum([0, *(len(window.shapes) for window in chosen)])
            feed = {**_side_by_side(chosen, words_before[:-1])._asdict(), **self._fixed}
            [rows] = self._session.run(None, {name: feed[name] for name in self._inputs})
            logits.update(zip(batch, np.split(rows, words_before[1:-1]), strict=True))
        return np.concatenate([logits[at] for at in range(len(windows))])


@dataclass(frozen=True, repr=False)
class ShippedModel:
    config: ModelConfig
    backend: str
    pipeline: tuple[str, bytes] | None  # spaCy's settings and weights, if it needs a parse
    tokenizer: str
    network: bytes  # an ONNX graph, or safetensors
    encoder_settings: dict[str, Any] | None = None  # with safetensors
    table: Table | None = None  # Ray keeps one copy of an array for all of a node's workers

    def _load_pipeline(self) -> "Language | None":
        return restore_pipeline(*self.pipeline) if self.pipeline else None

    def load_parser(self) -> WordParser:
        tokenizer = Tokenizer.from_str(self.tokenizer)
        return WordParser(self.config, tokenizer, self._load_pipeline())

    def load_backend(self, threads: int) -> Backend:
        if self.encoder_settings is None:
            return OnnxBackend(self.network, threads, self.table)
        from safetensors.torch import load

        from libner.tagger.folder import blank_model
        from libner.tagger.joint import torch_backend

        model = blank_model(self.config, self.encoder_settings)
        model.load_state_dict(load(self.network))
        return torch_backend(model, self.backend, threads)

    def load_tagger(self, threads: int) -> WordTagger:
        tokenizer, backend = Tokenizer.from_str(self.tokenizer), self.load_backend(threads)
        return WordTagger(self.config, tokenizer, backend, self._load_pipeline())


def _mapped_table(folder: Path) -> Table | None:
    path = folder / TABLE_FILE
    return np.asarray(np.load(path, mmap_mode="r")) if path.exists() else None


def ship(prepared: PreparedModel) -> ShippedModel:
    config = read_config(prepared.folder)
    pipeline = None
    if config.needs_parse:
        loaded = load_pipeline(config.parser)
        pipeline = loaded.config.to_str(), loaded.to_bytes()
    common = config, prepared.backend, pipeline
    if folder := prepared.int8_folder:
        vocabulary = (folder / TOKENIZER_FILE).read_text("utf-8")
        graph = (folder / GRAPH_FILE).read_bytes()
        return ShippedModel(*common, vocabulary, graph, table=_mapped_table(folder))
    from safetensors.torch import save

    from libner.tagger.folder import load_model
    from libner.tagger.joint import PRECISIONS

    model, tokenizer = load_model(prepared.folder)
    tensors = model.to(PRECISIONS[prepared.backend]).state_dict()
    network = save({name: tensor.contiguous() for name, tensor in tensors.items()})
    return ShippedModel(*common, tokenizer.to_str(), network, model.encoder.config.to_dict())


def _load_int8(folder: Path, threads: int) -> tuple[Tokenizer, Backend]:
    try:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        return tokenizer, OnnxBackend(folder / GRAPH_FILE, threads, _mapped_table(folder))
    except Exception as error:  # both libraries raise plain Exceptions
        raise LibnerError(
            f"The prepared model in {folder} does not load: delete that folder and run again."
        ) from error


def _load_torch(prepared: PreparedModel, threads: int) -> tuple[Tokenizer, Backend]:
    from libner.tagger.folder import load_model
    from libner.tagger.joint import torch_backend

    model, tokenizer = load_model(prepared.folder)
    return tokenizer, torch_backend(model, prepared.backend, threads)


def load_tagger(model: PreparedModel | ShippedModel, threads: int) -> WordTagger:
    if isinstance(model, ShippedModel):
        return model.load_tagger(threads)
    config = read_config(model.folder)
    if model.int8_folder:
        return WordTagger(config, *_load_int8(model.int8_folder, threads))
    return WordTagger(config, *_load_torch(model, threads))


def open_tagger(model: str, backend: str, report: Callable[[str], None]) -> WordTagger:
    prepared = prepare(find_model(model), choose_backend(backend, report), report)
    return load_tagger(prepared, cpu_count())
