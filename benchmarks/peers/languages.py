"""libner's models beside spaCy's medium model of each language: F1 on running text, and speed.

python -m benchmarks.peers.languages CORPORA --spacy-python PYTHON

libner's models read the same files as `annotate` would, but are told to tag whatever the language.
Their speed is in words for a second of CPU time, without start-up.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers.collection import Document, count_words, even_sample, labelled_set
from benchmarks.peers.scorer import Found, Measure, accuracy, by_letters, pair
from benchmarks.peers.systems import Spacy
from libner.readers import Limits, NoTextError, read
from libner.tagger.config import find_model
from libner.tagger.hardware import choose_backend
from libner.tagger.loading import load_tagger
from libner.tagger.prepare import prepare
from libner.tagger.tagger import WordTagger, tag_text


class Set(NamedTuple):
    measure: Measure  # by overlap where the labelled names include titles
    spacy: str | None


SETS = {
    "hipe2020-de": Set("overlap", "de_core_news_md"),
    "hipe2020-fr": Set("overlap", "fr_core_news_md"),
    "newseye-sv": Set("overlap", "sv_core_news_md"),
    "newseye-fi": Set("overlap", "fi_core_news_md"),
    "uner-pud-de": Set("strict", "de_core_news_md"),
    "conll2002-es": Set("strict", "es_core_news_md"),
    "conll2002-nl": Set("strict", "nl_core_news_md"),
    "kind-it": Set("strict", "it_core_news_md"),
    "uner-bosque-pt": Set("strict", "pt_core_news_md"),
    "uner-ddt-da": Set("strict", "da_core_news_md"),
    "uner-pud-ru": Set("strict", None),
    "uner-gsd-zh": Set("strict", "zh_core_web_md"),
    "herodotos-la": Set("strict", None),
    "uner-pud": Set("strict", None),
}


def _found_by(tagger: WordTagger, text: str, scratch: Path) -> Found:
    (path := scratch / "text.txt").write_text(text, encoding="utf-8")
    try:
        [document] = read(path, scratch, Limits(), lambda _: None)
    except NoTextError:
        return Found("", [])
    spans = [(m.start, m.end, m.type) for m in tag_text(tagger, document.text)]
    return Found(*by_letters(document.text, spans))


def _f1(documents: Sequence[Document], found: Sequence[Found], measure: Measure) -> str:
    types = {kind for document in documents for _, _, kind in document.gold[1]}
    pairs = [pair(one.gold, own, types) for one, own in zip(documents, found, strict=True)]
    return f"{accuracy(pairs, measure).f1:.1f}"


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.peers.languages", description=__doc__)
    add = parser.add_argument
    add("corpora", type=Path, help="holds a folder for each labelled corpus")
    add("--sets", nargs="+", default=list(SETS), help="one that is not listed is scored strictly")
    add("--models", nargs="*", default=["multi"], help="libner's, by name or folder")
    add("--backend", default="int8")
    add("--spacy-python", type=Path, help="has spaCy's models; without it, they are not run")
    add("--dev", action="store_true", help="the dev sets")
    add("--sample", type=int, metavar="WORDS", help="about this many of each set")
    return parser.parse_args()


def _row(name: str, asked: argparse.Namespace, taggers: list[WordTagger], work: Path) -> list[str]:
    measure, peer = SETS.get(name, Set("strict", None))
    documents = labelled_set(asked.corpora, name, "dev" if asked.dev else "test")
    documents = even_sample(documents, asked.sample) if asked.sample else documents
    texts, row = [document.text for document in documents], [name, measure, ""]
    if peer and asked.spacy_python:
        try:
            _, found = Spacy(peer, peer, peer, asked.spacy_python).run(texts, work)
            row[-1] = _f1(documents, found, measure)
        except subprocess.CalledProcessError:  # the others still count
            row[-1] = "failed"
    for tagger in taggers:
        started = time.process_time()
        found = [_found_by(tagger, text, work) for text in texts]
        speed = count_words(documents) / (time.process_time() - started)
        row += [_f1(documents, found, measure), f"{speed:,.0f}"]
    return row


def main() -> None:
    asked = _arguments()
    backend, say = choose_backend(asked.backend), partial(print, file=sys.stderr)
    prepared = [prepare(find_model(name), backend, say) for name in asked.models]
    taggers = [load_tagger(model, 1) for model in prepared]
    heads = ["Set", "Measure", "spaCy"]
    heads += [head for name in asked.models for head in (f"`{name}`", "Words a second")]
    print("|", " | ".join(heads), "|\n|" + " --- |" * len(heads))
    with tempfile.TemporaryDirectory() as scratch:
        for name in asked.sets:
            print("|", " | ".join(_row(name, asked, taggers, Path(scratch))), "|", flush=True)


if __name__ == "__main__":
    main()
