"""A file of labelled text as a corpus. `libner.training.formats` has the table of formats."""

from dataclasses import dataclass
from pathlib import Path

from libner.training.formats import documents_in
from libner.training.formats.files import LabelledFile
from libner.training.formats.labelled import LabelledDocument

__all__ = ["Corpus", "LabelledDocument", "read_corpus"]


@dataclass(frozen=True)
class Corpus:
    path: Path
    documents: list[LabelledDocument]

    @property
    def types(self) -> frozenset[str]:
        """What the corpus labels. Of any other type, its O says nothing."""
        return frozenset(span.type for document in self.documents for span in document.spans)


def read_corpus(path: Path) -> Corpus:
    file = LabelledFile(path)
    corpus = Corpus(path, list(documents_in(file)))
    if not corpus.types:
        raise file.error("holds no labelled names: label some, or give another file")
    return corpus
