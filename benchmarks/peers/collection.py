"""The one collection that every system tags: labelled sets, then filler that is not scored."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from benchmarks.peers.prose import labelled_texts
from benchmarks.peers.scorer import Measure, Tagged, by_letters
from benchmarks.steps import extracted

HEADLINE = ("conll2003", "litbank", "topres19th", "hipe2020")
SETS = {"test": (*HEADLINE, "uner-pud"), "dev": (*HEADLINE, "gum")}
LEAST_WORDS = 300_000  # so that start-up weighs what it does in a real run
_FILLER = "filler"
_FILLER_DEV_SETS = ("conll2003", "hipe2020")
_WORDS_PER_EXCERPT = 200


@dataclass(frozen=True)
class Document:
    part: str
    text: str
    gold: Tagged = ("", [])


def measure_of(name: str) -> Measure:
    """The spans of hipe2020 include titles, which no system here is meant to mark."""
    return "overlap" if name == "hipe2020" else "strict"


def count_words(documents: Sequence[Document]) -> int:
    return sum(len(document.text.split()) for document in documents)


def labelled_set(corpora: Path, name: str, split: str) -> list[Document]:
    for path in (corpora / name / f"{split}.text.jsonl", corpora / name / f"{split}.conll"):
        if path.exists():
            return [Document(name, text, gold) for text, gold in labelled_texts(path)]
    raise SystemExit(f"{corpora / name} has no {split} set.")


def labelled_sets(corpora: Path, split: str) -> list[Document]:
    return [each for name in SETS[split] for each in labelled_set(corpora, name, split)]


def filled(corpora: Path, documents: Sequence[Document], files: Sequence[Path]) -> list[Document]:
    """With all of `files`, and as many dev documents as it takes to reach the least size."""
    filler = extracted(*files) if files else []
    whole = [*documents, *(Document(_FILLER, each["text"]) for each in filler)]
    words = count_words(whole)
    for name in _FILLER_DEV_SETS:
        for document in labelled_set(corpora, name, "dev"):
            if words < LEAST_WORDS:
                whole.append(Document(_FILLER, document.text))
                words += count_words([document])
    if words < LEAST_WORDS:
        raise SystemExit(f"The collection is {LEAST_WORDS - words:,} words short: add --filler.")
    return whole


def without_filler(documents: Sequence[Document]) -> list[Document]:
    return [document for document in documents if document.part != _FILLER]


def _cut(document: Document, start: int, end: int) -> Document:
    text = document.text[start:end]
    letters, before = by_letters(text)[0], len(by_letters(document.text[:start])[0])
    moved = [(a - before, b - before, kind) for a, b, kind in document.gold[1]]
    inside = [(a, b, kind) for a, b, kind in moved if a >= 0 and b <= len(letters)]
    return Document(document.part, text, (letters, inside))


def _excerpts(documents: Sequence[Document]) -> Iterator[tuple[Document, int, int]]:
    for document in documents:
        for run in re.finditer(rf"\S+(?:\s+\S+){{,{_WORDS_PER_EXCERPT - 1}}}", document.text):
            yield document, run.start(), run.end()


def even_sample(documents: Sequence[Document], words: int) -> list[Document]:
    """About `words` words, in excerpts spread evenly over every part."""
    step = max(1, count_words(documents) // words)
    return [
        _cut(*excerpt)
        for _, part in groupby(documents, lambda document: document.part)
        for excerpt in list(_excerpts(list(part)))[::step]
    ]
