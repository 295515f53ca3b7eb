"""What the models learn from, already parsed, so that training needs no spaCy."""

import gzip
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from libner.tagger.decoding import Floats, Span, decode
from libner.tagger.windows import Sentence

TYPES = ("LOC", "MISC", "ORG", "PER")


@dataclass(frozen=True)
class Text:
    source: str
    weight: int  # how often it is drawn; 0 for a dev text, which only calibrates
    sentences: list[Sentence]
    spans: list[Span]
    types: list[str]  # those that it labels, if any

    @property
    def words(self) -> list[str]:
        return [word for sentence in self.sentences for word in sentence.words]


def spans_in(text: Text, logits: Floats) -> list[Span]:
    opens = [at == 0 for sentence in text.sentences for at in range(len(sentence.words))]
    return decode(logits, opens, TYPES)


@dataclass(frozen=True)
class Names:
    people: list[tuple[list[str], list[str]]]  # each country's given names and surnames
    towns: list[list[str]]  # by country
    countries: list[str]


def write_material(texts: list[Text], names: Names, path: Path) -> None:
    with gzip.open(path, "wt", encoding="utf-8") as file:
        print(json.dumps(asdict(names)), file=file)
        for text in texts:
            sentences = [(sentence.words, sentence.heads) for sentence in text.sentences]
            row = [text.source, text.weight, sentences, text.spans, text.types]
            print(json.dumps(row, separators=(",", ":")), file=file)


def read_material(path: Path) -> tuple[list[Text], Names]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        names = Names(**json.loads(next(file)))
        texts = [
            Text(source, weight, [Sentence(*s) for s in sentences], [Span(*s) for s in spans], own)
            for source, weight, sentences, spans, own in map(json.loads, file)
        ]
    return texts, names
