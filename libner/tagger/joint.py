"""The joint model of Hanh et al. (2021): a GCN over the parse beside a transformer encoder."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv
from torch_geometric.utils import scatter

from libner.tagger.config import ModelConfig
from libner.tagger.spelling import SHAPES
from libner.tagger.windows import Window

_SHAPE_WIDTH = 32


class Batch(NamedTuple):
    """Windows side by side: positions count through all rows, and words through all windows."""

    pieces: Tensor
    piece_positions: Tensor
    piece_words: Tensor
    first_pieces: Tensor
    shapes: Tensor
    arcs: Tensor
    mask: Tensor | None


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
        [w.arcs + words_before[row] for row, w in enumerate(windows)],
    ]
    arrays = [pieces, *(np.concatenate(column, axis=-1) for column in columns)]
    tensors: list[Any] = [torch.from_numpy(array).to(device) for array in arrays]
    tensors.append(None if mask.all() else torch.from_numpy(mask).long().to(device))
    return Batch(*tensors)


class GraphBranch(nn.Module):
    def __init__(self, vector_width: int, width: int) -> None:
        super().__init__()
        self.normalise = nn.LayerNorm(vector_width)
        self.shapes = nn.Embedding(SHAPES, _SHAPE_WIDTH)
        self.first = GCNConv(vector_width + _SHAPE_WIDTH, width)
        self.second = GCNConv(width, width)
        self.dropout = nn.Dropout(0.5)

    def forward(self, vectors: Tensor, shapes: Tensor, arcs: Tensor) -> Tensor:
        nodes: Tensor = torch.cat([self.normalise(vectors), self.shapes(shapes)], dim=-1)
        for layer in (self.first, self.second):
            nodes = self.dropout(layer(nodes, arcs).relu())
        return nodes


class JointModel(nn.Module):
    def __init__(self, encoder: Any, config: ModelConfig) -> None:
        super().__init__()
        width = encoder.config.hidden_size
        self.encoder = encoder
        self.graph = GraphBranch(encoder.get_input_embeddings().embedding_dim, config.graph_width)
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(width + config.graph_width, len(config.tags))

    def forward(
        self,
        pieces: Tensor,
        piece_positions: Tensor,
        piece_words: Tensor,
        first_pieces: Tensor,
        shapes: Tensor,
        arcs: Tensor,
        mask: Tensor | None = None,
    ) -> Tensor:
        """One row of tag logits per word."""
        states = self.encoder(input_ids=pieces, attention_mask=mask).last_hidden_state
        contextual = self.dropout(states.flatten(0, 1)[first_pieces])
        static = self.encoder.get_input_embeddings()(pieces.flatten()[piece_positions]).detach()
        vectors = scatter(static, piece_words, dim=0, dim_size=shapes.size(0), reduce="sum")
        joined = torch.cat([contextual, self.graph(vectors, shapes, arcs)], dim=-1)
        logits: Tensor = self.output(joined)
        return logits
