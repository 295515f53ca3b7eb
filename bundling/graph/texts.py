"""Labelled corpora as running text, with names at offsets of characters."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from benchmarks.peers.collection import labelled_set
from libner.documents import Mention

_UNSOUND_MISC = ("gum", "crossner")


class Text(NamedTuple):
    text: str
    names: list[Mention]
    types: frozenset[str]  # those that it labels, if any


def _at_characters(text: str, spans: list[tuple[int, int, str]]) -> Iterator[Mention]:
    places = [at for at, sign in enumerate(text) for c in normalize("NFKD", sign) if c.isalnum()]
    return (Mention(places[a], places[b - 1] + 1, kind) for a, b, kind in spans if a < b)


def read_texts(corpora: Path, name: str, split: str) -> list[Text]:
    documents = labelled_set(corpora, name, split)
    types = {kind for each in documents for _, _, kind in each.gold[1]}
    sound = frozenset(types - ({"MISC"} if name in _UNSOUND_MISC else set()))
    return [Text(d.text, list(_at_characters(d.text, d.gold[1])), sound) for d in documents]
