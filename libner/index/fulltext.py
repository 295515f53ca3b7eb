"""Documents' text, stored in passages whose words are indexed.

Text is cut into words here and not by the database, so that both find the same. A passage's id is
its document's id times `PASSAGES_PER_DOCUMENT` plus its position, so a hit names its document
without a join. Position 0 is the heading: title, creator and container.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    bindparam,
    column,
    delete,
    or_,
    select,
    table,
)

from libner.documents import Document
from libner.index.bulk import among, insert_rows, is_postgres
from libner.index.tables.holdings import passages

PASSAGES_PER_DOCUMENT = 2**22
LONGEST_PHRASE = 9  # words; a passage is indexed with enough of the next for one of this length
SHORTEST_PASSAGE, LONGEST_PASSAGE = (
    750,
    1502,
)  # as `_PASSAGE` cuts; the last may be shorter
Passage = tuple[int, int | None, str]  # a row of `passages`

SQLITE_WORDS = table("passage_words", column("rowid", BigInteger), column("words"))  # FTS5
POSTGRES_WORDS = table("passage_words", column("id", BigInteger), column("words"))  # a tsvector

_PASSAGE = re.compile(r".{1,1500}\Z|.{750,1500}\n\n|.{750,1500}\s|.{750,1500}\W|.{1500}", re.DOTALL)
_WORD = re.compile(r"([^\W_]{1,60})[^\W_]*")
_UNSEEN = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_UNSPLIT_LETTERS = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ʼ": "'"}
_UNSPLIT_LETTER = re.compile(f"[{''.join(_UNSPLIT_LETTERS)}]")
_RANGES_PER_QUERY = 200
_STRETCH = (
    select(passages.c.start_offset, passages.c.text)
    .where(passages.c.id.between(bindparam("first"), bindparam("last")))
    .where(passages.c.start_offset.between(bindparam("start"), bindparam("end")))
    .order_by(passages.c.id)
)


def fold(text: str) -> str:
    """Without case, accents, ligatures or long s."""
    if text.isascii():
        return text.lower()
    plain = _UNSEEN.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _UNSPLIT_LETTER.sub(lambda letter: _UNSPLIT_LETTERS[letter[0]], plain)


def search_words(text: str) -> list[str]:
    """The words under which a text is indexed or sought. A change needs a migration."""
    return _WORD.findall(_IDEOGRAPH.sub(r" \g<0> ", fold(text)))


def word_spans(text: str) -> list[tuple[str, int, int]]:
    """The same words as `search_words` gives, each with its start and end in `text`."""
    if text.isascii():
        return [(word[1], *word.span()) for word in _WORD.finditer(text.lower())]
    folded = {letter: _IDEOGRAPH.sub(r" \g<0> ", fold(letter)) for letter in set(text)}
    origins = [at for at, letter in enumerate(text) for _ in folded[letter]] + [len(text)]
    return [
        (word[1], origins[word.start()], max(origins[word.end()], origins[word.end() - 1] + 1))
        for word in _WORD.finditer("".join(map(folded.__getitem__, text)))
    ]


def passages_of(document_id: int, document: Document) -> Iterator[Passage]:
    first, about = document_id * PASSAGES_PER_DOCUMENT, document.metadata
    if heading := "\n".join(filter(None, (about.title, about.creator, about.container))):
        yield first, None, heading[:1500]
    for at, match in enumerate(_PASSAGE.finditer(document.text), start=first + 1):
        yield at, match.start(), match[0]


def _indexed_words(rows: Sequence[Passage]) -> list[tuple[int, list[str]]]:
    found = [(row[0], search_words(row[2])) for row in rows]
    # Backwards, so that a passage with few words passes on some of the one after it.
    for row, (_, words), (next_id, next_words) in zip(
        rows[-2::-1], found[-2::-1], found[::-1], strict=False
    ):
        if row[1] is not None and next_id == row[0] + 1:
            words += next_words[: LONGEST_PHRASE - 1]
    return found


def add_passages(
    connection: Connection, rows: Sequence[Passage], meanwhile: Callable[[], object] = lambda: None
) -> None:
    """`rows` are those of whole documents, in order. `meanwhile` runs as the words are indexed."""
    insert_rows(connection, passages, rows)
    found = _indexed_words(rows)
    if is_postgres(connection):
        vectors = [
            (key, " ".join([f"{word}:{at}" for at, word in enumerate(words, start=1)]))
            for key, words in found
        ]
        insert_rows(connection, POSTGRES_WORDS, vectors, meanwhile)
    else:
        joined = [(key, " ".join(words)) for key, words in found]
        insert_rows(connection, SQLITE_WORDS, joined, meanwhile)


def passages_in(document_id: Any) -> ColumnElement[bool]:
    """A condition on `passages`: those of one document, its heading included."""
    first = document_id * PASSAGES_PER_DOCUMENT
    return passages.c.id.between(first, first + (PASSAGES_PER_DOCUMENT - 1))


def remove_passages(connection: Connection, document_ids: Sequence[int]) -> None:
    for at in range(0, len(document_ids), _RANGES_PER_QUERY):
        theirs = or_(*map(passages_in, document_ids[at : at + _RANGES_PER_QUERY]))
        gone = connection.execute(delete(passages).where(theirs).returning(*passages.c))
        rows: list[Passage] = sorted((row.id, row.start_offset, row.text) for row in gone)
        if is_postgres(connection):
            ids = among(connection, POSTGRES_WORDS.c.id, (row[0] for row in rows))
            connection.execute(delete(POSTGRES_WORDS).where(ids))
        elif rows:  # having no copy of its own, FTS5 must be told what it indexed
            connection.exec_driver_sql(
                "INSERT INTO passage_words (passage_words, rowid, words) VALUES ('delete', ?, ?)",
                [(key, " ".join(words)) for key, words in _indexed_words(rows)],
            )


def by_document(rows: Iterable[Passage]) -> Iterator[list[Passage]]:
    return (list(own) for _, own in groupby(rows, lambda row: row[0] // PASSAGES_PER_DOCUMENT))


def text_of(connection: Connection, document_id: int) -> str:
    body = passages_in(document_id) & passages.c.start_offset.is_not(None)
    return "".join(connection.scalars(select(passages.c.text).where(body).order_by(passages.c.id)))


def text_between(connection: Connection, document_id: int, start: int, end: int) -> str:
    """`text_of(...)[start:end]`, without reading the whole of a book."""
    heading, most = document_id * PASSAGES_PER_DOCUMENT, PASSAGES_PER_DOCUMENT - 1
    bounds = {
        "first": heading + 1 + start // LONGEST_PASSAGE,
        "last": heading + min(most, 1 + end // SHORTEST_PASSAGE),
        "start": start - LONGEST_PASSAGE,
        "end": end,
    }
    rows = connection.execute(_STRETCH, bounds).all()
    first = rows[0].start_offset if rows else 0
    return "".join(row.text for row in rows)[start - first : end - first]
