"""The graph over a whole passage, which sees what one window of the encoder cannot.

Its nodes are the words that could be names. Edges join each to its neighbours, its repeats and
its near-repeats, and each knows what the lists of names say of it. The graph adds a correction
to the tag logits of the encoder's output layer.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
from marisa_trie import Trie
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from safetensors.numpy import load

from libner.tagger.config import ModelConfig
from libner.tagger.decoding import Floats, log_shares
from libner.tagger.known_names import LISTED_TYPES, entry, lexicon, name_key, runs
from libner.tagger.windows import SHAPES, Integers, word_shape

TAGS = ModelConfig("", None, ("LOC", "MISC", "ORG", "PER")).tags
LAYERS = 2
# How many edges of each kind a node can have. An item is the word beyond a comma or an "and".
EDGES = {"own": 1, "last": 1, "next": 1, "last item": 1, "next item": 1, "repeat": 6, "near": 2}

_SURELY_NO_NAME = np.log(0.99)
_FLOOR = 9.0  # log-probabilities below minus this tell nothing more
_MOST_REPEATS, _MOST_NEAR_REPEATS = EDGES["repeat"], EDGES["near"]
_FIRST_COLUMNS = [0, *accumulate(EDGES.values())][:-1]
_SHORTEST_NEAR, _LETTERS_PER_SLIP = 5, 4
_MOST_KEYS_COMPARED = 1000  # at once, since each is compared with each
_PLACE_SCALES = np.array([1, 1, 1, 1, 8, 1, 1, 8], np.float32)  # sizes go up to about 8
_MARKS = (",", ".", "of", "the", "and")
_KINDS = SHAPES // 2


class Nodes(NamedTuple):
    words: Integers  # where they are in the passage
    features: Floats
    places: Floats  # what the gazetteer says
    listed: Floats  # what the library's own list says
    edges: Integers  # the nodes that each is joined to, in the order of EDGES, or -1


@lru_cache(maxsize=50_000)
def _looks(word: str) -> bytes:
    kind = word_shape(word, False) // 2
    marks = (word.lower() == mark for mark in _MARKS)
    return bytes([*(kind == each for each in range(_KINDS)), *marks, len(word) < 4])


def _word_features(words: Sequence[str], opens: Integers, scores: Floats) -> Floats:
    """With a last row of zeros, for the neighbour of the first word and of the last."""
    looks = np.frombuffer(b"".join(map(_looks, words)), np.uint8).reshape(len(words), -1)
    tags = scores.shape[1]
    rows = np.zeros((len(words) + 1, 2 * tags + looks.shape[1] + 1), np.float32)
    rows[:-1, :tags] = np.exp(scores)
    rows[:-1, tags : 2 * tags] = 1 + np.maximum(scores, -_FLOOR) / _FLOOR
    rows[:-1, 2 * tags : -1] = looks
    rows[opens, -1] = 1
    return rows


def _places(words: Sequence[str], chosen: list[int], keys: list[str]) -> Floats:
    """Of each word alone, then of the longest name of several words that it begins or is in."""
    longer: dict[int, tuple[int, int, int]] = {}
    for at in chosen:
        for end, key in () if at in longer else runs(words, at, lexicon()):
            if end > at + 1 and (place := entry(key)).is_place:
                longer |= {each: (each == at, each > at, place.size) for each in range(at, end)}
    alone = (entry(key)[1:] for key in keys)
    rows = [(*own, *longer.get(at, (0, 0, 0))) for at, own in zip(chosen, alone, strict=True)]
    return np.array(rows, np.float32) / _PLACE_SCALES


def _listed(words: Sequence[str], chosen: list[int], known: Trie | None) -> Floats:
    """For each type, whether a word is a known name, begins one, or is further on in one."""
    marks = np.zeros((len(words), len(LISTED_TYPES), 3), np.float32)
    if known:
        for at, end, key in ((n, *run) for n in chosen for run in runs(words, n, known)):
            for number, kind in enumerate(LISTED_TYPES):
                if f"{key} {kind}" in known:
                    marks[at, number, int(end > at + 1)] = marks[at + 1 : end, number, 2] = 1
    return marks[chosen].reshape(len(chosen), -1)


def _repeats(uses: Mapping[str, list[int]], nodes: int) -> Integers:
    """The nearest on either side."""
    table = np.full((nodes, _MOST_REPEATS), -1)
    for same in uses.values():
        for at, node in enumerate(same if len(same) > 1 else ()):
            first = max(0, min(at - _MOST_REPEATS // 2, len(same) - _MOST_REPEATS - 1))
            others = same[first:at] + same[at + 1 : first + _MOST_REPEATS + 1]
            table[node, : len(others)] = others
    return table


def _near_repeats(uses: Mapping[str, list[int]], nodes: int) -> Integers:
    """The first uses of words that OCR could have made of it, or it of them."""
    table = np.full((nodes, _MOST_NEAR_REPEATS), -1)
    every = [key for key in uses if len(key) >= _SHORTEST_NEAR]
    for start in range(0, len(every) - 1, _MOST_KEYS_COMPARED):
        keys = every[start : start + _MOST_KEYS_COMPARED]
        slips = cdist(keys, keys, scorer=Levenshtein.distance, score_cutoff=2, dtype=np.int8)
        allowed = np.array([min(2, len(key) // _LETTERS_PER_SLIP) for key in keys], np.int8)
        near: dict[str, list[int]] = defaultdict(list)
        for one, other in np.argwhere((slips > 0) & (slips <= allowed)).tolist():
            near[keys[one]] += uses[keys[other]]
        for key, others in near.items():
            table[uses[key], : len(others)] = others[:_MOST_NEAR_REPEATS]
    return table


def _neighbours(chosen: Integers) -> Integers:
    table = np.full((len(chosen), 5), -1)
    table[:, 0] = np.arange(len(chosen))
    for gap in (1, 2):
        left = np.flatnonzero(chosen[1:] - chosen[:-1] == gap)
        table[left + 1, 2 * gap - 1], table[left, 2 * gap] = left, left + 1
    return table


def nodes_of(
    sentences: Sequence[Sequence[str]], scores: Floats, common: Collection[str], known: Trie | None
) -> Nodes | None:
    """`scores` are the words' log-probabilities of TAGS."""
    words = list(chain.from_iterable(sentences))
    capitals = [word[0].isupper() and word not in common for word in words]
    chosen = np.flatnonzero((scores[:, 0] < _SURELY_NO_NAME) | capitals)
    if not len(chosen):
        return None
    keys = [name_key(words[at]) for at in chosen.tolist()]
    uses = defaultdict(list)
    for node, key in enumerate(keys):
        if len(key) > 1:
            uses[key].append(node)
    spelt = set(words)
    own = [
        (key in spelt, entry(key).is_ordinary, len(uses.get(key, ())) > 3, min(len(key), 12) / 12)
        for key in keys
    ]
    opens = np.array([0, *accumulate(map(len, sentences[:-1]))])
    rows = _word_features(words, opens, scores)
    features = np.hstack([rows[chosen], rows[chosen - 1], rows[chosen + 1], own], dtype=np.float32)
    edges = [_neighbours(chosen), _repeats(uses, len(keys)), _near_repeats(uses, len(keys))]
    lists = _places(words, chosen.tolist(), keys), _listed(words, chosen.tolist(), known)
    return Nodes(chosen, features, *lists, np.hstack(edges))


def corrections(weights: Mapping[str, Any], inputs: Any, gather: Callable[[Any], Any]) -> Any:
    """A relational GCN, on arrays or on tensors. `gather` averages over each kind of edge."""
    states = (inputs @ weights["input"] + weights["input.bias"]).clip(min=0)
    for layer in range(LAYERS):
        mixed = gather(states) @ weights[f"{layer}"] + weights[f"{layer}.bias"]
        states = states + mixed.clip(min=0)
    return states @ weights["output"] + weights["output.bias"]


def node_corrections(weights: Mapping[str, Floats], nodes: Nodes) -> Floats:
    counts = np.add.reduceat(nodes.edges >= 0, _FIRST_COLUMNS, axis=1, dtype=np.float32)

    def gather(states: Floats) -> Floats:
        padded: Floats = np.vstack([states, np.zeros_like(states[0])])
        sums = np.add.reduceat(padded[nodes.edges], _FIRST_COLUMNS, axis=1)
        means: Floats = np.divide(sums, np.maximum(counts, 1)[:, :, None], dtype=np.float32)
        return means.reshape(len(states), -1)

    inputs = np.hstack([nodes.features, nodes.places, nodes.listed])
    found: Floats = corrections(weights, inputs, gather)
    return found


class PassageGraph:
    def __init__(self, config: ModelConfig) -> None:
        tensors = load(config.passage_graph)
        self._weights = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
        self._common = frozenset(config.common_words)
        self._known = Trie().frombytes(config.known_names) if config.known_names else None
        self._columns = np.array([config.tags.index(tag) for tag in TAGS])

    def __call__(self, sentences: Sequence[Sequence[str]], logits: Floats) -> Floats:
        """`logits` are those of the sentences' words, which are in plain spelling."""
        scores = log_shares(logits)
        if nodes := nodes_of(sentences, scores[:, self._columns], self._common, self._known):
            own = np.ix_(nodes.words, self._columns)
            # It has no say in a word of a type that training has since added.
            say = np.exp(scores[own]).sum(axis=1, keepdims=True)
            scores[own] += say * node_corrections(self._weights, nodes)
        return scores / self._weights["temperature"]
