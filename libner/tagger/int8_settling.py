"""The int8 form of a model that has a `Settling`: later layers work only on words in doubt.

A settled subword is still attended to, through keys and values forecast from its last state.

It takes several windows of one length at once, and none can change another's result by a bit:
scales are fixed or a row's own, and no sum's order depends on the number of rows.
"""

from functools import reduce
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn

from libner.tagger.int8_layers import AfterGeluLinear, Int8Weights, joined_projections
from libner.tagger.joint import Batch, JointModel
from libner.tagger.settling import Exit, Settling

_ZERO = 128
_SETTLED_LOGIT = 30.0  # of O; the others are zero
_FEWEST_QUERIES = 2  # a product of one row is summed in another order


def _constant(graph: Any, value: float, dtype: torch.dtype) -> Any:
    return graph.op("Constant", value_t=torch.tensor(value, dtype=dtype))


class _Rounding(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, inputs: Tensor) -> Tensor:
        return (inputs.round() + _ZERO).clamp(0, 255).to(torch.uint8)

    @staticmethod
    def symbolic(graph: Any, inputs: Any) -> Any:
        one, zero = _constant(graph, 1, torch.float32), _constant(graph, _ZERO, torch.uint8)
        return graph.op("QuantizeLinear", inputs, one, zero)


class _CountsProduct(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, counts: Tensor, weights: Tensor, scales: Tensor, bias: Tensor) -> Tensor:
        return (counts.float() - _ZERO) @ (weights * scales) + bias

    @staticmethod
    def symbolic(graph: Any, counts: Any, weights: Any, scales: Any, bias: Any) -> Any:
        zeros = _constant(graph, _ZERO, torch.uint8), _constant(graph, 0, torch.int8)
        operands = counts, weights, _constant(graph, 1, torch.float32), scales, *zeros, bias
        product = graph.op("com.microsoft::MatMulIntegerToFloat", *operands)
        return product.setType(scales.type().with_sizes([None, weights.type().sizes()[1]]))


class _Counter(nn.Module):
    """Half of each channel's size moves into the weights, which leaves most of them room."""

    def __init__(self, sizes: Tensor) -> None:
        super().__init__()
        self.per_unit = nn.Buffer(127 / (sizes.clamp(min=1e-3) * sizes.max()).sqrt())

    def forward(self, inputs: Tensor) -> Tensor:
        counts: Tensor = _Rounding.apply(inputs * self.per_unit)
        return counts


class _CountsLinear(Int8Weights):
    def __init__(self, weights: Tensor, bias: Tensor, counter: _Counter, largest: int) -> None:
        super().__init__(weights / counter.per_unit[:, None], bias, largest)

    def forward(self, counts: Tensor) -> Tensor:
        outputs: Tensor = _CountsProduct.apply(counts, self.weights, self.scales, self.bias)
        return outputs


def _where(flags: Tensor) -> Tensor:
    return flags.nonzero().flatten()


def _rows_at(places: Tensor, length: Any) -> Tensor:
    """For each of `length` places, which of `places` it is; 0 if none."""
    rows = torch.arange(places.size(0))
    return torch.zeros(length, dtype=torch.int64).scatter(0, places, rows)


def _flags_at(places: Tensor, pieces: Tensor) -> Tensor:
    return torch.zeros_like(pieces.flatten()).scatter(0, places, torch.ones_like(places))


class _Seating(NamedTuple):
    """Attention needs as many queries from each window, so some seats hold a spare copy."""

    seats: Tensor  # of each row
    rows: Tensor  # in each seat

    @classmethod
    def of(cls, places: Tensor, pieces: Tensor) -> "_Seating":
        ranks = _flags_at(places, pieces).view_as(pieces).cumsum(dim=1)
        most = torch.maximum(ranks.max(), torch.tensor(_FEWEST_QUERIES))
        seats = (ranks + (torch.arange(pieces.size(0)) * most - 1)[:, None]).flatten()[places]
        return cls(seats, _rows_at(seats, pieces.size(0) * most))


class _Layer(nn.Module):
    def __init__(self, layer: Any, number: int, settling: Settling, largest: int) -> None:
        super().__init__()
        attention, merge, widen = layer.attention.self, layer.attention.output, layer.intermediate
        self.heads, self.head_width = attention.num_attention_heads, attention.attention_head_size
        self.width = width = self.heads * self.head_width
        self.count, self.count_mixed, self.count_merged = map(_Counter, settling.sizes[number])
        joined = joined_projections(attention)
        weights, bias = joined.weight.T[:, width:], joined.bias[width:]
        self.ask = _CountsLinear(
            joined.weight.T[:, :width], joined.bias[:width], self.count, largest
        )
        self.offer = _CountsLinear(weights, bias, self.count, largest)
        self.forecasts = nn.ModuleList(
            _CountsLinear(
                forecast.matrix @ weights,
                forecast.shift @ weights + bias,
                _Counter(settling.sizes[left].project),
                largest,
            )
            for (left, later), forecast in sorted(settling.forecasts.items())
            if later == number
        )
        self.merge = _CountsLinear(
            merge.dense.weight.T, merge.dense.bias, self.count_mixed, largest
        )
        self.widen = _CountsLinear(
            widen.dense.weight.T, widen.dense.bias, self.count_merged, largest
        )
        self.narrow = AfterGeluLinear(layer.output.dense, largest)
        self.first_norm, self.second_norm = merge.LayerNorm, layer.output.LayerNorm

    def offers(self, counts: Tensor, settled: list[Tensor], order: Tensor | None) -> Tensor:
        """Every piece's keys and values."""
        own: Tensor = self.offer(counts)
        if order is None:
            return own
        pairs = zip(self.forecasts, settled, strict=True)
        return torch.cat([own, *(forecast(last) for forecast, last in pairs)])[order]

    def _heads(self, queries: Tensor, offers: Tensor, windows: Any) -> list[tuple[Tensor, Tensor]]:
        """Each one's shares of attention, and its values."""
        widths = [self.head_width] * self.heads
        asked = queries.view(windows, -1, self.width).split(widths, dim=2)
        offered = offers.view(windows, -1, 2 * self.width).split(2 * widths, dim=2)
        heads = zip(asked, offered[: self.heads], offered[self.heads :], strict=True)
        return [((q @ k.transpose(1, 2)).softmax(dim=2), v) for q, k, v in heads]

    def _attend(self, queries: Tensor, offers: Tensor, windows: Any) -> Tensor:
        mixed = [shares @ values for shares, values in self._heads(queries, offers, windows)]
        return torch.cat(mixed, dim=2).view(-1, self.width)

    def heed(self, counts: Tensor, offers: Tensor, windows: Any, seating: _Seating) -> Tensor:
        """For every piece, the largest share of its attention that one of `counts` gives it."""
        heads = self._heads(self.ask(counts)[seating.rows], offers, windows)
        shares = reduce(torch.add, (own for own, _ in heads))
        is_taken = _flags_at(seating.seats, seating.rows).view(windows, -1, 1).float()
        most: Tensor = (shares * is_taken).amax(dim=1).flatten() / self.heads
        return most

    def forward(
        self, states: Tensor, counts: Tensor, offers: Tensor, windows: Any, seating: _Seating | None
    ) -> Tensor:
        if seating is None:
            mixed = self._attend(self.ask(counts), offers, windows)
        else:
            mixed = self._attend(self.ask(counts)[seating.rows], offers, windows)[seating.seats]
        states = self.first_norm(states + self.merge(self.count_mixed(mixed)))
        inner = nn.functional.gelu(self.widen(self.count_merged(states)))
        outputs: Tensor = self.second_norm(states + self.narrow(inner))
        return outputs


class _Words:
    """The word of each piece. Special pieces share one more, which is never in doubt."""

    def __init__(self, batch: Batch) -> None:
        self.count, self.shapes = batch.shapes.size(0), batch.shapes
        none = torch.zeros_like(batch.pieces.flatten()) + self.count
        self.of_piece = none.scatter(0, batch.piece_positions, batch.piece_words)
        # Each window's first word always goes on, so that no layer is left without rows.
        self.openers = self.of_piece.view_as(batch.pieces)[:, 1]

    def in_doubt(self, states: Tensor, places: Tensor, way_out: Exit) -> Tensor:
        """For each of the pieces at `places`, whether its word may be in a name."""
        scores, words = (states @ way_out.probe[:, None]).flatten(), self.of_piece[places]
        is_real = words < self.count
        doubted = words[_where(scores > way_out.limits[self.shapes][words * is_real])]
        doubted = torch.cat([doubted, self.openers])
        flags = torch.zeros(self.count + 1).scatter(0, doubted, torch.ones_like(doubted).float())
        return (flags[words] > 0) & is_real


class SettlingModel(nn.Module):
    """Uses up `model`, whose encoder is like BERT."""

    def __init__(self, model: JointModel, settling: Settling, largest_weight: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            _Layer(layer, number, settling, largest_weight)
            for number, layer in enumerate(model.encoder.encoder.layer)
        )
        model.encoder.encoder.layer = nn.ModuleList()
        self.model, self.exits = model, settling.exits

    def _encode(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The last states of the words that were never settled, and which words they are."""
        states = self.model._encode(batch).last_hidden_state.flatten(0, 1)
        words, pieces, windows = _Words(batch), batch.pieces, batch.pieces.size(0)
        places = torch.arange(pieces.flatten().size(0))
        settled, settled_places, order, seating = list[Tensor](), list[Tensor](), None, None
        for number, layer in enumerate(cast("list[_Layer]", self.layers)):
            counts = layer.count(states)
            offers = layer.offers(counts, settled, order)
            stays = None
            if number in self.exits:
                in_doubt = words.in_doubt(states, places, self.exits[number])
                asking = _Seating.of(places[_where(in_doubt)], pieces)
                heed = layer.heed(counts[_where(in_doubt)], offers, windows, asking)
                stays = in_doubt | (heed[places] > self.exits[number].heed)
                settled.append(counts[_where(~stays)])
                settled_places.append(places[_where(~stays)])
                joined = torch.cat([places[_where(stays)], *settled_places])
                order = _rows_at(joined, joined.size(0))
            if number == len(self.layers) - 1:
                is_first = _flags_at(batch.first_pieces, pieces)[places] > 0
                stays = is_first if stays is None else stays & is_first
            if stays is not None:
                states, counts, places = (rows[_where(stays)] for rows in (states, counts, places))
                seating = _Seating.of(places, pieces)
            states = layer(states, counts, offers, windows, seating)
        return states, words.of_piece[places]

    def forward(self, *inputs: Any) -> Tensor:
        batch, model = Batch(*inputs), self.model
        features, words = self._encode(batch)
        if model.graph is not None:
            nodes = model.graph(batch, model.encoder.get_input_embeddings())
            features = torch.cat([features, nodes[words]], dim=1)
        no_name = _SETTLED_LOGIT * torch.eye(1, model.output.out_features)
        rows = torch.zeros_like(batch.shapes).scatter(0, words, 1 + torch.arange(words.size(0)))
        return torch.cat([no_name, model.output(features)])[rows]
