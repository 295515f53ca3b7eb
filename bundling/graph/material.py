"""What the graph learns from, and the dev sets that it is scored on."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from bundling import pastiche
from bundling.graph.disguise import StandIns, badly_printed, disguised
from bundling.graph.notices import column
from bundling.graph.texts import Text, read_texts

# Each is a corpus and a split, with one in how many of its texts is taken.
_LESSONS = [
    ("conll2003", "train", 3),
    ("litbank", "train", 1),
    ("gum", "train", 2),
    ("wikigold", "train", 1),
    ("crossner", "train", 2),
    ("uner-ewt", "dev", 2),
]
_DEV = [
    ("topres19th", "dev", 1),
    ("topres19th", "train", 1),  # no bundled model learns from it
    ("hipe2020", "dev", 1),
    ("conll2003", "dev", 1),
    ("litbank", "dev", 1),
    ("gum", "dev", 1),
    ("crossner", "dev", 8),
]
_COLUMNS = 400
UNLEARNED = ("topres19th", "hipe2020")


def lessons(corpora: Path, stand_ins: StandIns | None) -> Iterator[Text]:
    """Without stand-ins they are as the encoder has learned them."""
    for name, split, step in _LESSONS:
        for number, text in enumerate(read_texts(corpora, name, split)[::step]):
            yield disguised(text, stand_ins, Random(f"{name} {number}")) if stand_ins else text


def columns(stand_ins: StandIns) -> Iterator[Text]:
    for random in map(Random, range(_COLUMNS)):
        yield badly_printed(column(stand_ins, random), random)


def imitations() -> Iterator[Text]:
    for number, text in enumerate(pastiche.for_the_graph()):
        yield badly_printed(text, Random(f"pastiche {number}"))


def dev_texts(corpora: Path) -> dict[str, list[Text]]:
    sets: dict[str, list[Text]] = {}
    for name, split, step in _DEV:
        sets.setdefault(name, []).extend(read_texts(corpora, name, split)[::step])
    return sets
