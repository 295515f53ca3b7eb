"""A labelled file as a corpus. Each format's module has `recognises(file)` and `read(file)`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from libner.tagger.text import Cutter
from libner.training.corpora import conll, docbin, hipe, jsonl, label_studio, tei
from libner.training.corpora.labelled import LabelledDocument, LabelledFile, cut_anew

# For an index, its checked sentences as JSON Lines; None for any other file.
FromIndex = Callable[[Path], str | None]

# The first that recognises the content is taken. The file's name is never asked.
_FORMATS = (
    ("spaCy's .spacy", docbin),
    ("TEI", tei),
    ("HIPE TSV", hipe),
    ("Label Studio's JSON", label_studio),
    ("JSON Lines with spans", jsonl),
    ("CoNLL columns (the word first, its tag last)", conll),
)


def _documents_in(file: LabelledFile) -> Iterator[LabelledDocument]:
    for _, module in _FORMATS:
        if module.recognises(file):
            yield from module.read(file)
            return
    *names, last = (name for name, _ in reversed(_FORMATS))
    raise file.error(
        f"is in no labelled format that libner knows: give {', '.join(names)} or {last}"
    )


@dataclass(frozen=True)
class Corpus:
    path: Path
    documents: list[LabelledDocument]

    @property
    def types(self) -> frozenset[str]:
        """What the corpus labels. Of any other type, its O says nothing."""
        return frozenset(span.type for document in self.documents for span in document.spans)

    def cut_by(self, cutter: Cutter) -> "Corpus":
        parts = [part for document in self.documents for part in cut_anew(document, cutter)]
        return Corpus(self.path, parts)


def read_corpus(path: Path, from_index: FromIndex | None = None) -> Corpus:
    file = LabelledFile(path, from_index(path) if from_index else None)
    corpus = Corpus(path, list(_documents_in(file)))
    if not corpus.types:
        raise file.error("holds no labelled names: label some, or give another file")
    return corpus
