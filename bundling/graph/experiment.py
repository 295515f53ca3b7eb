"""Compare the passage graph, and each of its parts, with the same encoder without a graph."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from marisa_trie import Trie

from benchmarks.steps import markdown_table
from bundling.graph.encoded import Encoded
from bundling.graph.fitting import O_BIAS, Design, Output, corrected, fitted, refitted
from bundling.graph.material import UNLEARNED
from bundling.graph.scoring import DevSet, gain
from bundling.graph.workshop import Workshop
from libner.tagger.decoding import Floats
from libner.tagger.known_names import pack_names
from libner.tagger.passage_graph import EDGES
from libner.training.metrics import Tallies, f1

Logits = dict[str, list[Floats]]  # by dev set and passage

CONTROL = "No graph"
_SEEDS = (0, 1, 2)


def _without_graph(shop: Workshop, output: Output) -> Logits:
    biased = output._replace(bias=output.bias + np.float32([O_BIAS, *[0] * (len(output.bias) - 1)]))
    return {name: list(map(biased.logits, own.passages)) for name, own in shop.dev.items()}


def _list_of_others(dev: DevSet, half: int) -> Trie:
    """The labelled names of every second text, as a library's list for the rest."""
    texts = dev.texts[1 - half :: 2]
    names = ((text.text[m.start : m.end], m.type) for text in texts for m in text.names)
    return Trie().frombytes(pack_names(names))


def _trials(
    shop: Workshop, lessons: Sequence[Encoded], designs: Mapping[str, Design], seed: int
) -> Iterator[tuple[str, Logits]]:
    """The first design is the one that ships, if there are several."""
    output = refitted(shop.start, shop.encoder_width, lessons, seed)
    graphs = shop.lesson_graphs(lessons, output, seed)
    dev = {name: shop.dev_graphs(name, output) for name in shop.dev}
    for number, (title, design) in enumerate(designs.items()):
        weights = fitted(graphs, design, seed)
        yield title, {name: corrected(own, weights, design) for name, own in dev.items()}
        if number == 0 and len(designs) > 1:
            yield CONTROL, _without_graph(shop, output)
            listed: Logits = {}
            for name, own in shop.dev.items():
                lists = (shop.dev_graphs(name, output, _list_of_others(own, h)) for h in (0, 1))
                both = [corrected(each, weights, design) for each in lists]
                halves = [at % 2 for at, passages in enumerate(own.encoded) for _ in passages]
                listed[name] = [both[half][at] for at, half in enumerate(halves)]
            yield "with a list of names", listed


def trials(shop: Workshop, seed: int, learned: bool) -> Iterator[tuple[str, Logits]]:
    designs = {
        "Passage graph": Design(),
        "without repeats": Design([kind for kind in EDGES if kind not in ("repeat", "near")]),
        "without the gazetteer": Design(places_dropped=1),
        "with the encoder's states": Design(states=shop.encoder_width),
        "with the parse's arcs": Design([*EDGES, "arc"]),
    }
    yield from _trials(shop, shop.lessons, designs, seed)
    if learned:
        yield from _trials(shop, shop.learned, {"on learned text": Design()}, seed)


def add_seed(
    tallies: dict[str, dict[str, Tallies]], shop: Workshop, seed: int, learned: bool
) -> None:
    for title, logits in trials(shop, seed, learned):
        own = tallies.setdefault(title, {})
        for name, dev in shop.dev.items():
            own[name] = own.get(name, 0) + dev.tallies(shop.decoder, logits[name])


def table(tallies: dict[str, dict[str, Tallies]]) -> str:
    sets, rows = list(tallies[CONTROL]), []
    for title, own in tallies.items():
        gains = (gain(own, tallies[CONTROL], some) for some in (UNLEARNED, sets))
        scores = [f"{f1(own[name].sum(axis=0)):.1f}" for name in sets]
        rows.append([title, *scores, *("{:+.2f} ({:+.2f} to {:+.2f})".format(*g) for g in gains)])
    return markdown_table(["", *sets, "Gain on the first two", "On all"], rows)


def main() -> None:
    parser = argparse.ArgumentParser("python -m bundling.graph.experiment", description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model", type=Path, help="a folder, with the types of `base`")
    parser.add_argument("work", type=Path, help="a folder for the encoder's states")
    parser.add_argument("--learned", action="store_true", help="also fit on undisguised text")
    asked = parser.parse_args()
    shop = Workshop(asked.corpora, asked.model, asked.work)
    tallies: dict[str, dict[str, Tallies]] = {}
    for seed in _SEEDS:
        add_seed(tallies, shop, seed, asked.learned)
    print(table(tallies))


if __name__ == "__main__":
    main()
