"""The whole of `libner annotate` in this checkout against another release's, on two cores (Linux).

python -m benchmarks.release CORPORA RELEASED_LIBNER --filler BOOK.txt

The two take turns, with default options: on the text of `benchmarks.peers`, on files of three
words, and on one new page among those. Each time is the shortest of its rounds.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random

from benchmarks.peers.collection import count_words, even_sample, filled, labelled_sets
from benchmarks.peers.machine import processor
from benchmarks.peers.processes import timed
from benchmarks.runs import LIBNER
from benchmarks.steps import markdown_table

_WORDS_PER_PAGE = 300


def three_words(texts: Sequence[str], files: int) -> list[str]:
    """Each has two capitals, so that the gate spares the network none."""
    words = sorted({word for text in texts for word in text.split() if word.isalpha()})
    names, random = list(filter(str.istitle, words)), Random(0)
    links = ("of", "to", "and", "visited", "from", "near")
    return [" ".join(map(random.choice, (names, links, names))) for _ in range(files)]


def write(texts: Sequence[str], folder: Path) -> Path:
    for number, text in enumerate(texts):
        path = folder / f"box-{number // 1000}/item-{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    return folder


def _round(program: str, model: str, prose: Path, cards: Path, page: str) -> list[float]:
    with tempfile.TemporaryDirectory() as scratch:

        def seconds(folder: Path) -> float:
            options = ("--db", f"{scratch}/{folder.name}.sqlite", "--model", model, "--quiet")
            return timed([program, "annotate", folder, *options]).seconds

        found = [seconds(prose), seconds(cards)]
        (cards / "new.txt").write_text(page, encoding="utf-8")
        found.append(seconds(cards))
        (cards / "new.txt").unlink()
    return found


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.release", description=__doc__)
    add = parser.add_argument
    add("corpora", type=Path, help="as for benchmarks.peers")
    add("released", help="the other release's `libner` program")
    add("--filler", type=Path, nargs="+", default=[], help="as for benchmarks.peers")
    add("--models", nargs="+", default=["base", "fast"])
    add("--words", type=int, help="an even sample of about this many, in place of 300,000")
    add("--files", type=int, default=100_000, help="of three words")
    add("--rounds", type=int, default=1)
    asked = parser.parse_args()
    documents = filled(asked.corpora, labelled_sets(asked.corpora, "test"), asked.filler)
    whole = [document.text for document in documents]
    page = " ".join(max(whole, key=len).split()[-_WORDS_PER_PAGE:])
    documents = even_sample(documents, asked.words) if asked.words else documents
    works = f"{count_words(documents):,} words", f"{asked.files:,} short files", "one new page"
    programs, rows = (asked.released, LIBNER), []
    with tempfile.TemporaryDirectory() as scratch:
        prose = write([document.text for document in documents], Path(scratch, "prose"))
        cards = write(three_words(whole, asked.files), Path(scratch, "cards"))
        for model in asked.models:
            for program in programs:
                subprocess.run([program, "models", "download", model], check=True)
            turns = [_round(one, model, prose, cards, page) for one in programs * asked.rounds]
            for work, times in zip(works, zip(*turns, strict=True), strict=True):
                old, new = min(times[::2]), min(times[1::2])
                rows.append([model, work, f"{old:.1f}", f"{new:.1f}", f"{old / new:.2f}"])
    print(f"On two cores of {processor()}.\n")
    print(markdown_table(["Model", "Work", "Released, s", "Now, s", "Times as fast"], rows))


if __name__ == "__main__":
    main()
