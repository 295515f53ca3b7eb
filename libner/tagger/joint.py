"""The joint model of Hanh et al. (2021), a GCN beside a transformer, and its run in PyTorch."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv
from torch_geometric.utils import scatter

from libner.errors import LibnerError
from libner.tagger import hardware
from libner.tagger.config import ModelConfig
from libner.tagger.decoding import Floats
from libner.tagger.windows import RELATIONS, SHAPES, Window

_SHAPE_WIDTH = 32

PRECISIONS = {hardware.GPU: torch.float16, "bf16": torch.bfloat16, "fp32": torch.float32}
_WINDOWS_PER_GPU_BATCH = 64
_OUT_OF_MEMORY = re.compile("out of memory|ALLOC_FAILED")


class Batch(NamedTuple):
    """Windows side by side: positions count through all rows, and words through all windows."""

    pieces: Tensor
    piece_positions: Tensor
    piece_words: Tensor
    first_pieces: Tensor
    shapes: Tensor
    relations: Tensor
    vector_rows: Tensor
    arcs: Tensor
    mask: Tensor | None = None


def collate(windows: Sequence[Window], device: torch.device) -> Batch:
    lengths = np.array([len(window.pieces) for window in windows])
    width = lengths.max()
    mask = np.arange(width) < lengths[:, None]
    pieces = np.zeros(mask.shape, dtype=np.int64)
    pieces[mask] = np.concatenate([window.pieces for window in windows])
    words_before = [0, *accumulate(len(window.shapes) for window in windows)]
    columns = [
        [w.piece_positions + row * width for row, w in enumerate(windows)],
        [w.piece_words + words_before[row] for row, w in enumerate(windows)],
        [w.first_pieces + row * width for row, w in enumerate(windows)],
        [w.shapes for w in windows],
        [w.relations for w in windows],
        [w.vector_rows for w in windows],
        [w.arcs + words_before[row] for row, w in enumerate(windows)],
    ]
    arrays = [pieces, *(np.concatenate(column, axis=-1) for column in columns)]
    tensors: list[Any] = [torch.from_numpy(array).to(device) for array in arrays]
    tensors.append(None if mask.all() else torch.from_numpy(mask).long().to(device))
    return Batch(*tensors)


class GraphBranch(nn.Module):
    def __init__(self, embedding_width: int, config: ModelConfig) -> None:
        super().__init__()
        vector_width = config.vector_width or embedding_width
        self.normalise = nn.LayerNorm(vector_width)
        self.shapes = nn.Embedding(SHAPES, _SHAPE_WIDTH)
        self.relations = nn.Embedding(RELATIONS, _SHAPE_WIDTH) if config.arcs == "rich" else None
        table = torch.zeros(1 + len(config.vocabulary), vector_width, dtype=torch.float16)
        self.vectors = nn.Buffer(table) if config.vector_width else None
        self.first = GCNConv(vector_width + _SHAPE_WIDTH, config.graph_width)
        self.second = GCNConv(config.graph_width, config.graph_width)
        # A convolution averages a word with its neighbours; these paths keep its own identity.
        widths = (self.first.in_channels, config.graph_width) if config.links_repeats else ()
        self.skips = nn.ModuleList(nn.Linear(width, config.graph_width) for width in widths)
        self.dropout = nn.Dropout(0.5)

    def forward(self, batch: Batch, embeddings: nn.Module) -> Tensor:
        marks = self.shapes(batch.shapes)
        if self.relations is not None:
            marks = marks + self.relations(batch.relations)
        if self.vectors is None:
            static = embeddings(batch.pieces.flatten()[batch.piece_positions]).detach()
            vectors = scatter(static, batch.piece_words, 0, batch.shapes.size(0), reduce="sum")
        else:
            vectors = nn.functional.embedding(batch.vector_rows, self.vectors).to(marks.dtype)
        nodes: Tensor = torch.cat([self.normalise(vectors), marks], dim=-1)
        for number, layer in enumerate((self.first, self.second)):
            mixed = layer(nodes, batch.arcs)
            nodes = self.dropout(
                (mixed + self.skips[number](nodes) if self.skips else mixed).relu()
            )
        return nodes


class JointModel(nn.Module):
    """Or one branch alone. The graph alone still has the encoder, for its input embeddings."""

    def __init__(self, encoder: Any, config: ModelConfig) -> None:
        super().__init__()
        self.encoder = encoder
        self.contextual_width = encoder.config.hidden_size if config.has_encoder else 0
        embedding_width = encoder.get_input_embeddings().embedding_dim
        self.graph = GraphBranch(embedding_width, config) if config.has_graph else None
        self.piece_shapes = None
        if config.shapes_in_encoder:
            blank = torch.zeros(1 + SHAPES, embedding_width)  # the first row: pieces of no word
            self.piece_shapes = nn.Embedding.from_pretrained(blank, freeze=False)
        self.dropout = nn.Dropout(0.1)
        width = self.contextual_width + config.graph_width * config.has_graph
        self.output = nn.Linear(width, len(config.tags) * (len(config.routes) or 1))

    def _encode(self, batch: Batch) -> Any:
        if self.piece_shapes is None:
            return self.encoder(input_ids=batch.pieces, attention_mask=batch.mask)
        rows = torch.zeros_like(batch.pieces.flatten())
        rows = rows.scatter(0, batch.piece_positions, 1 + batch.shapes[batch.piece_words])
        embedded = self.encoder.get_input_embeddings()(batch.pieces)
        marked = embedded + self.piece_shapes(rows.view_as(batch.pieces))
        return self.encoder(inputs_embeds=marked, attention_mask=batch.mask)

    def features(self, batch: Batch) -> Tensor:
        """What the output layer sees of each word: the encoder's vector, then the graph's."""
        parts = []
        if self.contextual_width:
            encoded = self._encode(batch).last_hidden_state
            parts.append(self.dropout(encoded.flatten(0, 1)[batch.first_pieces]))
        if self.graph is not None:
            parts.append(self.graph(batch, self.encoder.get_input_embeddings()))
        return torch.cat(parts, dim=-1)

    def forward(self, *batch: Any) -> Tensor:
        """One row of tag logits per word. The batch comes in pieces, as ONNX needs."""
        logits: Tensor = self.output(self.features(Batch(*batch)))
        return logits


class TorchBackend:
    def __init__(self, model: JointModel, gpu_batch: int = _WINDOWS_PER_GPU_BATCH) -> None:
        self._model = model
        self._gpu_batch = gpu_batch

    @property
    def _is_on_gpu(self) -> bool:
        weight = self._model.output.weight
        return weight.is_cuda or weight.dtype == torch.float16

    @property
    def _batch_size(self) -> int:
        # One window fills a CPU: there is no padding, and no neighbour to change the rounding.
        return self._gpu_batch if self._is_on_gpu else 1

    def _run(self, windows: list[Window]) -> list[Floats]:
        batch = collate(windows, self._model.output.weight.device)
        logits = self._model(*batch).float().cpu().numpy()
        bounds = accumulate((len(window.shapes) for window in windows), initial=0)
        return [logits[start:end] for start, end in pairwise(bounds)]

    @torch.inference_mode()
    def __call__(self, windows: Sequence[Window]) -> Floats:
        by_length = sorted(range(len(windows)), key=lambda at: len(windows[at].pieces))
        logits: dict[int, Floats] = {}
        while chosen := by_length[len(logits) : len(logits) + self._batch_size]:
            try:
                logits.update(zip(chosen, self._run([windows[at] for at in chosen]), strict=True))
            except RuntimeError as error:  # cuBLAS and cuDNN raise nothing narrower
                if not self._is_on_gpu:
                    raise
                if len(chosen) == 1 or not _OUT_OF_MEMORY.search(str(error)):
                    raise _gpu_fault(error) from error
                self._gpu_batch = len(chosen) // 2
        return np.concatenate([logits[at] for at in range(len(windows))])


def _gpu_fault(error: Exception) -> LibnerError:
    cause = hardware.first_sentence(error)
    return LibnerError(f"A GPU cannot be used ({cause}): {hardware.GPU_ADVICE}")


def gpu_device() -> torch.device:
    # cuDNN's attention makes a plan for each new shape, and few batches share a shape.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device(hardware.GPU_DEVICE)


def torch_backend(model: JointModel, backend: str, threads: int) -> TorchBackend:
    torch.set_num_threads(threads)
    if backend != hardware.GPU:
        return TorchBackend(model.to(PRECISIONS[backend]))
    try:
        return TorchBackend(model.to(gpu_device(), PRECISIONS[backend]))
    except RuntimeError as error:
        raise _gpu_fault(error) from error
