"""Labelled text in CoNLL columns: the word first, its tag last."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from libner.errors import LibnerError
from libner.tagger.decoding import Span
from libner.text_files import decode

# In sentences. A file that marks no documents must not go to the parser as one.
_LONGEST_DOCUMENT, _PART = 400, 50
_TAG = re.compile(r"O|[BIES]-\S+")


@dataclass(frozen=True)
class LabelledDocument:
    sentences: list[list[str]]
    spans: list[Span]  # counting words through the whole document


@dataclass(frozen=True)
class Corpus:
    path: Path
    documents: list[LabelledDocument]

    @property
    def types(self) -> frozenset[str]:
        """What the corpus labels. Of any other type, its O says nothing."""
        return frozenset(span.type for document in self.documents for span in document.spans)


def _document(rows: list[list[tuple[str, str]]]) -> LabelledDocument:
    """IOB1, IOB2 and BIOES agree on this much: I and E continue an open span of their type."""
    spans: list[Span] = []
    at = 0
    for sentence in rows:
        open_type = None
        for _, tag in sentence:
            edge, _, kind = tag.partition("-")
            if edge in "IE" and kind == open_type:
                spans[-1] = spans[-1]._replace(end=at + 1)
            elif kind:
                spans.append(Span(at, at + 1, kind))
            open_type = kind if edge in "BI" else None
            at += 1
    return LabelledDocument([[word for word, _ in sentence] for sentence in rows], spans)


def _documents(path: Path, text: str) -> Iterator[LabelledDocument]:
    rows: list[list[tuple[str, str]]] = [[]]
    for number, line in enumerate([*re.split(r"\r\n?|\n", text), "-DOCSTART-"], start=1):
        columns = line.split()
        if not columns:
            rows.append([])
        elif columns[0] == "-DOCSTART-":
            sentences = [sentence for sentence in rows if sentence]
            size = _LONGEST_DOCUMENT if len(sentences) <= _LONGEST_DOCUMENT else _PART
            yield from (
                _document(sentences[at : at + size]) for at in range(0, len(sentences), size)
            )
            rows = [[]]
        elif len(columns) > 1 and _TAG.fullmatch(columns[-1]):
            rows[-1].append((columns[0], columns[-1]))
        else:
            raise LibnerError(
                f"{path}, line {number}: expected a word and a tag such as B-PER or O, "
                f"but found {line[:60]!r}."
            )


def read_corpus(path: Path) -> Corpus:
    corpus = Corpus(path, list(_documents(path, decode(path.read_bytes()) or "")))
    if not corpus.types:
        raise LibnerError(f"{path} holds no labelled names: give a text file in CoNLL columns.")
    return corpus
