"""What 300 labelled sentences of old newspapers add to `base`: drawn at random, or chosen.

python -m benchmarks.adaptation CORPORA FOLDER

CORPORA holds topres19th/ and conll2003/. Steps whose files are in FOLDER are not done again.
"""

import argparse
import json
import sys
import tempfile
import time
from bisect import bisect_right
from collections.abc import Iterable
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.peers.prose import labelled_texts
from benchmarks.peers.scorer import Found, accuracy, by_letters, pair
from benchmarks.steps import kept, libner, markdown_table

SENTENCES, SEED = 300, 0
SCORED_ON = ("topres19th", "conll2003")

Sentence = list[str]  # its lines, just as the corpus has them
Place = tuple[int, int]  # the number of a document, and of a sentence in it


def json_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.split("\n") if line]


def gold_documents(path: Path) -> list[list[Sentence]]:
    documents = path.read_text(encoding="utf-8").split("-DOCSTART-\tO\n")[1:]
    return [[s.strip("\n").split("\n") for s in d.split("\n\n") if s.strip()] for d in documents]


def in_paragraphs(text: str, sentences: list[Sentence]) -> str:
    """The running text with a paragraph for each sentence, so that no choice spans two."""
    edges = [0]
    for sentence in sentences:
        at = edges[-1]
        for word in (line.split("\t")[0] for line in sentence):
            at = text.index(word, at) + len(word)
        edges.append(at)
    return "\n\n".join(text[start:end].strip() for start, end in pairwise(edges))


def unlabelled(corpus: Path, gold: list[list[Sentence]]) -> str:
    """Words and sentence breaks only: no label reaches the index."""
    texts = json_lines((corpus / "train.text.jsonl").read_text(encoding="utf-8"))
    return "".join(
        json.dumps({"id": str(number), "text": in_paragraphs(entry["text"], sentences)}) + "\n"
        for number, (entry, sentences) in enumerate(zip(texts, gold, strict=True))
    )


def drawn(gold: list[list[Sentence]]) -> list[Place]:
    every = [(number, at) for number, own in enumerate(gold) for at in range(len(own))]
    return Random(SEED).sample(every, SENTENCES)


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def place_of(item: dict[str, Any], texts: dict[int, str], gold: list[list[Sentence]]) -> Place:
    """By counting letters, since reading a file tidies its spaces and marks."""
    number = int(item["record"])
    own = [letters("".join(line.split("\t")[0] for line in sentence)) for sentence in gold[number]]
    before = len(letters(texts[number][: item["start"]]))
    at = bisect_right(list(accumulate(map(len, own))), before)
    if letters(item["text"]) not in own[at]:
        raise SystemExit(f"No sentence of document {number} holds {item['text']!r}.")
    return number, at


def chosen(corpus: Path, gold: list[list[Sentence]], folder: Path) -> list[Place]:
    collection, db = folder / "collection", folder / "index.sqlite"
    collection.mkdir(exist_ok=True)
    kept(collection / "train.jsonl", partial(unlabelled, corpus, gold))
    libner("annotate", collection, "--db", db, "--json")
    texts = {int(d["record"]): d["text"] for d in json_lines(libner("export", "--db", db))}
    places: set[Place] = set()
    count, options = 0, ("--db", db, "--doubtful", "--type", "LOC", "--format", "doccano")
    while len(places) < SENTENCES:  # two choices may be parts of one of the corpus's sentences
        count += SENTENCES - len(places)
        items = json_lines(libner("to-label", *options, "--count", count))
        if len(items) < count:
            raise SystemExit(f"to-label found only {len(items)} sentences.")
        places = {place_of(item, texts, gold) for item in items}
    return sorted(places)[:SENTENCES]


def training_file(gold: list[list[Sentence]], places: Iterable[Place]) -> str:
    """Each sentence is a document, as it is in a labelling tool's export."""
    sentences = ("\n".join(gold[number][at]) for number, at in sorted(places))
    return "".join(f"-DOCSTART-\tO\n\n{sentence}\n\n" for sentence in sentences)


def train(file: Path, model: Path) -> str:
    if model.exists():
        print(f"{model} is left from a stopped run, so its time may be short.", file=sys.stderr)
    began = time.monotonic()
    report = json.loads(libner("train", "--train", file, "--out", model, "--json"))
    return json.dumps({"minutes": (time.monotonic() - began) / 60, "report": report})


def on_running_text(file: Path, model: str) -> str:
    """The strict F1 of the whole product, from files to the index."""
    texts, golds = zip(*labelled_texts(file), strict=True)
    with tempfile.TemporaryDirectory() as folder:
        collection, db = Path(folder, "collection"), Path(folder, "index.sqlite")
        collection.mkdir()
        for number, text in enumerate(texts):
            (collection / f"{number}.txt").write_text(text, encoding="utf-8")
        libner("annotate", collection, "--db", db, "--model", model, "--workers", 0)
        exported = json_lines(libner("export", "--db", db))
    pairs = []
    for document in exported:
        spans = [(one["start"], one["end"], one["type"]) for one in document["mentions"]]
        found = Found(*by_letters(document["text"], spans))
        pairs.append(pair(golds[int(Path(document["path"]).stem)], found, ["LOC"]))
    return f"{accuracy(pairs, 'strict').f1:.1f}"


def strict_f1(scores: dict[str, Any]) -> float:
    return float(scores["strict"]["f1"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--only-data", action="store_true", help="stop after the training files")
    parser.add_argument(
        "--only-gain", action="store_true", help="only random sentences, and only running text"
    )
    asked = parser.parse_args()
    corpus, folder = asked.corpora / "topres19th", asked.folder
    folder.mkdir(parents=True, exist_ok=True)
    gold = gold_documents(corpus / "train.conll")
    data = {"random": kept(folder / "random.conll", lambda: training_file(gold, drawn(gold)))}
    if not asked.only_gain:
        doubtful = partial(chosen, corpus, gold, folder)
        data["chosen"] = kept(folder / "chosen.conll", lambda: training_file(gold, doubtful()))
    corpora = () if asked.only_gain else SCORED_ON
    # The same number of sentences is not the same amount of work for whoever labels them.
    sizes = {name: (t.count("\t") - SENTENCES, t.count("\tB-")) for name, t in data.items()}
    if asked.only_data:
        for name, (words, places) in sizes.items():
            print(f"{folder / name}.conll: {words:,} words, {places} places")
        return
    rows = []
    for name in ("base", *data):
        model, cells = name, ["`base`", "", "", ""]
        if name in data:
            model = str(folder / f"{name}-model")
            run = partial(train, folder / f"{name}.conll", Path(model))
            minutes = json.loads(kept(folder / f"{name}.training.json", run))["minutes"]
            cells = [f"{SENTENCES} {name}", *(f"{n:,}" for n in sizes[name]), f"{minutes:.1f}"]
        run = partial(on_running_text, corpus / f"{asked.split}.text.jsonl", model)
        cells.append(kept(folder / f"{name}.running.{asked.split}.txt", run))
        for other in corpora:
            file = asked.corpora / other / f"{asked.split}.conll"
            run = partial(libner, "evaluate", file, "--model", model, "--json")
            scores = json.loads(kept(folder / f"{name}.{other}.{asked.split}.json", run))
            cells.append(f"{strict_f1(scores):.1f}")
        rows.append(cells)
    scored = [f"{name} {asked.split}" for name in corpora]
    print(markdown_table(["Model", "Words", "Places", "Minutes", "Running text", *scored], rows))


if __name__ == "__main__":
    main()
