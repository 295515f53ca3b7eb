"""Step 1: cut and parse the labelled corpora and any unlabelled documents."""

import argparse
import gzip
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language

from benchmarks.steps import extracted
from bundling.material import Text, write_material
from bundling.names import gather_names
from libner.tagger.config import BUNDLED_PARSER
from libner.tagger.parser import load_pipeline, parse
from libner.tagger.tagger import words_of
from libner.tagger.text import passage_bounds
from libner.tagger.windows import Sentence, plain
from libner.training.corpora import read_corpus

_WEIGHTS = {
    "conll2003/train": 3,
    "litbank/train": 2,
    "gum/train": 2,
    "wikigold/train": 2,
    "crossner/train": 2,
    "uner-ewt/dev": 2,
    **{f"{name}/dev": 0 for name in ("conll2003", "litbank", "gum")},
}
_UNSOUND_MISC = ("gum", "crossner")


def _parsed(pipeline: Language, sentences: list[list[str]]) -> list[Sentence]:
    return parse(pipeline, [[plain(word) for word in words] for words in sentences])


def _labelled(pipeline: Language, corpora: Path) -> Iterator[Text]:
    for source, weight in _WEIGHTS.items():
        corpus = read_corpus(corpora / f"{source}.conll")
        types = sorted(corpus.types - ({"MISC"} if source.startswith(_UNSOUND_MISC) else set()))
        for each in corpus.documents:
            yield Text(source, weight, _parsed(pipeline, each.sentences), each.spans, types)


def _unlabelled(pipeline: Language, source: str, text: str) -> Iterator[Text]:
    for start, end in passage_bounds(text):
        if sentences := [words for part in words_of(text[start:end]) for words in part]:
            yield Text(source, 1, _parsed(pipeline, sentences), [], [])


def _treebank_text(path: Path) -> str:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return "\n\n".join(line[9:-1] for line in lines if line.startswith("# text = "))


def main() -> None:
    parser = argparse.ArgumentParser("python -m bundling.gather", description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("unlabelled", type=Path, help="a folder; none of it in a dev or test set")
    parser.add_argument("material", type=Path, help="the file to write")
    asked = parser.parse_args()
    names, pipeline = gather_names(), load_pipeline(BUNDLED_PARSER)
    texts = list(_labelled(pipeline, asked.corpora))
    web = _treebank_text(asked.corpora / "ud-ewt/train.conllu.gz")
    texts += _unlabelled(pipeline, "ud-ewt/train", web)
    for document in extracted(asked.unlabelled):
        texts += _unlabelled(pipeline, Path(document["path"]).name, document["text"])
    write_material(texts, names, asked.material)


if __name__ == "__main__":
    main()
