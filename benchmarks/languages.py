"""How often the language of labelled corpora is found, and what that costs.

    python -m benchmarks.languages en=FILE.conll de=FILE.conll ...

Each document is tried whole, each sentence alone, and each document's names as a list.
"""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from libner.tagger.stretches import find_languages


def _texts(path: Path, space: str) -> Iterator[tuple[str, str]]:
    for document in path.read_text("utf-8").split("-DOCSTART-"):
        blocks = document.partition("\n")[2].split("\n\n")
        rows = [[line.split() for line in block.splitlines() if line.strip()] for block in blocks]
        sentences = [space.join(row[0] for row in own) for own in rows if own]
        runs = (groupby(own, lambda row: row[-1] != "O") for own in rows)
        names = [space.join(r[0] for r in run) for own in runs for named, run in own if named]
        if sentences:
            yield "documents", " ".join(sentences)
            yield "lists of names", ", ".join(names)
            yield from (("sentences", sentence) for sentence in sentences[:10])


def main() -> None:
    find_languages("Dieser Satz lädt das Modell, bevor die Uhr läuft.")
    for argument in sys.argv[1:]:
        language, _, path = argument.partition("=")
        tried, named, other = Counter[str](), Counter[str](), Counter[str]()
        seconds, characters = 0.0, 0
        for kind, text in _texts(Path(path), "" if language == "zh" else " "):
            started = time.process_time()
            found = find_languages(text)
            if kind == "documents":
                seconds += time.process_time() - started
                characters += len(text)
            tried[kind] += 1
            named[kind] += found.language == language
            other[kind] += not all(stretch.is_english for stretch in found.stretches)
        print(f"{path}: {1e6 * seconds / characters:.2f} CPU seconds a million characters")
        for kind, number in tried.items():
            print(f"  {number} {kind}: {named[kind]} as {language}, {other[kind]} to multi")


if __name__ == "__main__":
    main()
