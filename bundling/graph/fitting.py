"""Fit the output layer on kept states, and then the passage graph on its scores."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from marisa_trie import Trie
from torch import Tensor

from bundling.graph.encoded import Encoded
from bundling.material import TYPES
from libner.tagger.decoding import Floats, decode, log_shares
from libner.tagger.known_names import LISTED_TYPES, entry, name_key, pack_names
from libner.tagger.passage_graph import EDGES, LAYERS, TAGS, Nodes, corrections, nodes_of
from libner.training.loop import partial_label_loss

# Real errors are not quite those of a disguise, so the graph is given less say than it learns.
_SAY = 0.6
O_BIAS = 0.25  # the lessons are denser in names than a library's texts
_WITH_A_LIST, _WRONGLY_LISTED = 0.3, 0.06
_BODY_OR_WORK = np.array([tag[2:] in ("ORG", "MISC") for tag in TAGS])
_STATES_SCALE = 0.2
_WORDS_AT_ONCE, _NODES_AT_ONCE = 2048, 768


class Output(NamedTuple):
    """It reads as many of a word's states as it is wide: the encoder's come first."""

    weight: Floats
    bias: Floats

    def logits(self, passage: Encoded) -> Floats:
        states = torch.from_numpy(passage.states[:, : self.weight.shape[1]]).float().numpy()
        return states @ self.weight.T + self.bias


@dataclass(frozen=True)
class Design:
    edges: Collection[str] = tuple(EDGES)  # and perhaps "arc"
    places_dropped: float = 0.15  # 1: there is no gazetteer
    states: int = 0  # how many of a word's states it reads, beside the tags' scores
    states_dropout: float = 0.2
    width: int = 32
    epochs: int = 6
    rate: float = 5e-3
    decay: float = 0.1
    dropout: float = 0.1


def lenient(lesson: Encoded, start: Output) -> Encoded:
    """Given capitals, ordinary words do look like the name of a body or a work.

    A model that was taught otherwise would lose the War Office and the Royal Society.
    """
    words = (word for sentence in lesson.sentences for word in sentence)
    is_ordinary = np.array([entry(name_key(word)).is_ordinary for word in words], bool)
    is_pardoned = _BODY_OR_WORK[start.logits(lesson).argmax(axis=1)] & lesson.allowed[:, 0]
    return replace(
        lesson, allowed=lesson.allowed | np.outer(is_ordinary & is_pardoned, _BODY_OR_WORK)
    )


def refitted(
    start: Output, width: int, lessons: Sequence[Encoded], seed: int, rate: float = 5e-4
) -> Output:
    states = torch.from_numpy(np.concatenate([each.states[:, :width] for each in lessons]))
    allowed = torch.from_numpy(np.concatenate([each.allowed for each in lessons]))
    rest = np.concatenate([each.states[::20, width:] for each in lessons]).mean(0, np.float32)
    weight = torch.tensor(start.weight[:, :width], requires_grad=True)
    bias = torch.tensor(start.bias + start.weight[:, width:] @ rest, requires_grad=True)
    optimizer = torch.optim.Adam([weight, bias])
    order = torch.randperm(len(states), generator=torch.Generator().manual_seed(seed))
    batches = order.split(_WORDS_AT_ONCE)
    for step, words in enumerate(batches):
        optimizer.param_groups[0]["lr"] = rate * (1 - step / len(batches))
        optimizer.zero_grad()
        partial_label_loss(states[words].float() @ weight.T + bias, allowed[words]).backward()
        optimizer.step()
    return Output(weight.detach().numpy(), bias.detach().numpy())


class Graph(NamedTuple):
    passage: Encoded
    logits: Floats
    nodes: Nodes | None


def chance_list(passage: Encoded, random: Random) -> Trie | None:
    """A library's list, if it has one, lacks some of the names and has some that mislead."""
    if random.random() >= _WITH_A_LIST:
        return None
    words, share = [word for one in passage.sentences for word in one], random.uniform(0.2, 0.9)
    spans = decode(np.float32(9) * passage.allowed, [False] * len(words), TYPES)
    names = sorted({(" ".join(words[s.start : s.end]), s.type) for s in spans})
    others = sorted({word for word in words if word[0].isupper()})
    listed = [name for name in names if random.random() < share]
    listed += [
        (w, random.choice(LISTED_TYPES)) for w in others if random.random() < _WRONGLY_LISTED
    ]
    return Trie().frombytes(pack_names(listed))


def graph_of(
    passage: Encoded, output: Output, common: Collection[str], known: Trie | None
) -> Graph:
    logits = output.logits(passage)
    return Graph(passage, logits, nodes_of(passage.sentences, log_shares(logits), common, known))


def _edge_lists(graph: Graph, nodes: Nodes, kinds: Collection[str]) -> Sequence[np.ndarray]:
    """Each edge's node, kind and other end. The parse's arcs are one more kind."""
    targets, columns = np.nonzero(nodes.edges >= 0)
    kind = np.repeat(range(len(EDGES)), list(EDGES.values()))[columns]
    edges = np.stack([targets, kind, nodes.edges[targets, columns]])
    edges = edges[:, np.array([name in kinds for name in EDGES])[kind]]
    if "arc" not in kinds:
        return list(edges)
    numbers = np.full(len(graph.logits), -1)
    numbers[nodes.words] = range(len(nodes.words))
    one, other = (arcs := numbers[graph.passage.arcs])[:, (arcs >= 0).all(axis=0)]
    return list(np.hstack([edges, [one, np.full_like(one, len(EDGES)), other]]))


class _Batch:
    def __init__(self, graphs: Sequence[Graph], design: Design) -> None:
        own = [(graph, graph.nodes) for graph in graphs if graph.nodes]
        self.features = torch.from_numpy(np.vstack([nodes.features for _, nodes in own]))
        self.places = torch.from_numpy(np.vstack([nodes.places for _, nodes in own]))
        self.listed = torch.from_numpy(np.vstack([nodes.listed for _, nodes in own]))
        self.logits = torch.from_numpy(np.vstack([g.logits[nodes.words] for g, nodes in own]))
        self.allowed = torch.from_numpy(np.vstack([g.passage.allowed[n.words] for g, n in own]))
        states = [g.passage.states[nodes.words, : design.states] for g, nodes in own]
        self.states = torch.from_numpy(np.vstack(states)).float()
        self.kinds = len(EDGES) + ("arc" in design.edges)
        rows, sources = [], []
        before = accumulate((len(nodes.words) for _, nodes in own), initial=0)
        for (graph, nodes), at in zip(own, before, strict=False):
            target, kind, source = _edge_lists(graph, nodes, design.edges)
            rows.append((at + target) * self.kinds + kind)
            sources.append(at + source)
        self._rows, self._sources = (torch.from_numpy(np.concatenate(x)) for x in (rows, sources))
        self._shares = 1 / self._rows.bincount()[self._rows, None]
        words = [[w.lower() for s in g.passage.sentences for w in s] for g, _ in own]
        keys = [each[at] for each, (_, nodes) in zip(words, own, strict=True) for at in nodes.words]
        self.keys = torch.from_numpy(np.unique(keys, return_inverse=True)[1])

    def corrected(self, weights: dict[str, Tensor], design: Design) -> Tensor:
        def gather(states: Tensor) -> Tensor:
            states = torch.nn.functional.dropout(states, design.dropout)
            sums = states.new_zeros(len(states) * self.kinds, states.shape[1])
            sent = states.index_select(0, self._sources) * self._shares
            return sums.index_add(0, self._rows, sent).view(len(states), -1)

        # A name is off the list in all its uses, as a name that the list lacks is.
        kept = torch.rand(len(self.keys))[self.keys, None] >= design.places_dropped
        seen = (
            (torch.rand(len(self.keys), 1) >= design.states_dropout) * self.states * _STATES_SCALE
        )
        inputs = torch.hstack([self.features, self.places * kept, self.listed, seen])
        logits: Tensor = self.logits + corrections(weights, inputs, gather)
        return logits


def _batches(graphs: Sequence[Graph], design: Design) -> list[_Batch]:
    groups: list[list[Graph]] = []
    size = _NODES_AT_ONCE
    for graph in graphs:
        if graph.nodes:
            if size >= _NODES_AT_ONCE:
                groups.append([])
                size = 0
            groups[-1].append(graph)
            size += len(graph.nodes.words)
    return [_Batch(group, design) for group in groups]


def _new_weights(batch: _Batch, width: int) -> dict[str, Tensor]:
    inputs = batch.features, batch.places, batch.listed, batch.states
    shapes = {"input": (sum(part.shape[1] for part in inputs), width)}
    shapes |= {f"{layer}": (batch.kinds * width, width) for layer in range(LAYERS)}
    weights = {name: torch.randn(shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights["output"] = torch.zeros(width, batch.logits.shape[1])  # it starts by changing nothing
    weights |= {f"{name}.bias": torch.zeros(each.shape[1]) for name, each in weights.items()}
    return {name: each.requires_grad_() for name, each in weights.items()}


def fitted(graphs: Sequence[Graph], design: Design, seed: int) -> dict[str, Tensor]:
    torch.manual_seed(seed)
    random = Random(seed)
    batches = _batches(random.sample(graphs, len(graphs)), design)
    weights = _new_weights(batches[0], design.width)
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=design.decay, fused=True)
    steps = [each for _ in range(design.epochs) for each in random.sample(batches, len(batches))]
    for step, batch in enumerate(steps):
        optimizer.param_groups[0]["lr"] = design.rate * min(step / 30, 1 - step / len(steps))
        optimizer.zero_grad()
        logits = batch.corrected(weights, design)
        (partial_label_loss(logits, batch.allowed) / _NODES_AT_ONCE).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
    learned = {name: each.detach() for name, each in weights.items()}
    learned["output"] *= _SAY
    learned["output.bias"] *= _SAY
    learned["output.bias"][0] += O_BIAS
    return learned


def corrected(graphs: Sequence[Graph], weights: dict[str, Tensor], design: Design) -> list[Floats]:
    """The logits of each passage."""
    whole = replace(design, places_dropped=design.places_dropped // 1, dropout=0, states_dropout=0)
    rows = _Batch(graphs, design).corrected(weights, whole).numpy()
    found, at = [graph.logits.copy() for graph in graphs], 0
    for logits, graph in zip(found, graphs, strict=True):
        if graph.nodes:
            logits[graph.nodes.words] = rows[at : (at := at + len(graph.nodes.words))]
    return found
