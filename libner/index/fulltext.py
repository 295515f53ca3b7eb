"""Documents' text, stored in passages whose words are indexed.

Text is cut into words here and not by the database, so that both find the same. A passage's id is
its document's id times `PASSAGES_PER_DOCUMENT` plus its position, so a hit names its document
without a join. Position 0 is the heading: title, creator and container.

A word with an apostrophe or a sign like one can be read in several ways: `o brien` and `obrien`. A
passage is indexed in the first reading, and then the stretches round such words in the others.

The words are stored, so a change to their rules needs a migration that empties `passage_words`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice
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
from libner.index.tables import passages
from libner.names.words import (
    INNER_SIGN,
    OTHER_UNSPACED,
    WHOLE_WORD,
    WORD_PART,
    plain_text,
    readings,
)

PASSAGES_PER_DOCUMENT = 2**22
LONGEST_PHRASE = 9  # words; a passage is indexed with enough of the next for one of this length
SHORTEST_PASSAGE, LONGEST_PASSAGE = 750, 1502  # as `_PASSAGE` cuts; the last may be shorter
Passage = tuple[int, int | None, str]  # a row of `passages`

SQLITE_WORDS = table("passage_words", column("rowid", BigInteger), column("words"))  # FTS5
POSTGRES_WORDS = table("passage_words", column("id", BigInteger), column("words"))  # a tsvector

_PASSAGE = re.compile(r".{1,1500}\Z|.{750,1500}\n\n|.{750,1500}\s|.{750,1500}\W|.{1500}", re.DOTALL)
_GAP = "¶"  # between stretches; no query has it, so no phrase runs across

_RANGES_PER_QUERY = 200
_PASSAGES_AT_A_TIME = 2000
_STRETCH = (
    select(passages.c.start_offset, passages.c.text)
    .where(passages.c.id.between(bindparam("first"), bindparam("last")))
    .where(passages.c.start_offset.between(bindparam("start"), bindparam("end")))
    .order_by(passages.c.id)
)


def passages_of(document_id: int, document: Document) -> Iterator[Passage]:
    first, about = document_id * PASSAGES_PER_DOCUMENT, document.metadata
    if heading := "\n".join(filter(None, (about.title, about.creator, about.container))):
        yield first, None, heading[:1500]
    for at, match in enumerate(_PASSAGE.finditer(document.text), start=first + 1):
        yield at, match.start(), match[0]


def _other_readings(plain: str) -> Iterator[str]:
    """Of the words with signs inside, and of as many round them as a phrase can take in."""
    words = WHOLE_WORD.findall(plain) if INNER_SIGN.search(plain) else []
    stretches: list[list[int]] = []
    for at in [at for at, word in enumerate(words) if not word.isalnum()]:
        start = max(0, at + 1 - LONGEST_PHRASE)
        if stretches and start <= stretches[-1][1]:
            start = stretches.pop()[0]
        stretches.append([start, at + LONGEST_PHRASE])
    for start, end in stretches:
        for reading in readings(words[start:end])[1:]:
            yield from (_GAP, *reading)


def _indexed_words(last_first: Iterable[Passage]) -> Iterator[tuple[int, list[str]]]:
    """Backwards, so that a passage with few words passes on some of the one after it."""
    next_id, plain = 0, ""
    for key, start, text in last_first:
        following = WHOLE_WORD.finditer(plain if start is not None and next_id == key + 1 else "")
        plain = " ".join([plain_text(text), *(w[0] for w in islice(following, LONGEST_PHRASE - 1))])
        next_id = key
        yield key, [*WORD_PART.findall(plain), *_other_readings(plain)]


def _add_words(
    connection: Connection,
    found: Iterable[tuple[int, list[str]]],
    meanwhile: Callable[[], object] = lambda: None,
) -> None:
    if is_postgres(connection):
        vectors = [
            (key, " ".join([f"{word}:{at}" for at, word in enumerate(words, start=1)]))
            for key, words in found
        ]
        insert_rows(connection, POSTGRES_WORDS, vectors, meanwhile)
    else:  # FTS5 is quick only while the ids rise
        joined = sorted((key, " ".join(words)) for key, words in found)
        insert_rows(connection, SQLITE_WORDS, joined, meanwhile)


def add_passages(
    connection: Connection, rows: Sequence[Passage], meanwhile: Callable[[], object] = lambda: None
) -> None:
    """`rows` are those of whole documents, in order. `meanwhile` runs as the words are indexed."""
    insert_rows(connection, passages, rows)
    _add_words(connection, _indexed_words(reversed(rows)), meanwhile)


def index_all_words(connection: Connection) -> None:
    """Fill an empty `passage_words` from the stored text."""
    query = select(*passages.c["id", "start_offset", "text"]).order_by(passages.c.id.desc())
    with connection.execute(query.execution_options(yield_per=_PASSAGES_AT_A_TIME)) as rows:
        found = _indexed_words(rows)
        while some := list(islice(found, _PASSAGES_AT_A_TIME)):
            _add_words(connection, some)


def recut_unspaced_words(connection: Connection) -> None:
    """For an index from before Thai and Korean were cut into letters. Most have neither."""
    text, letter = passages.c.text, f"[{OTHER_UNSPACED}]"
    postgres = is_postgres(connection)
    has_one = text.regexp_match(letter) if postgres else text.bool_op("GLOB")(f"*{letter}*")
    if connection.scalar(select(passages.c.id).where(has_one).limit(1)) is not None:
        # FTS5 could drop single passages only if it were told their former words.
        connection.exec_driver_sql(
            "TRUNCATE passage_words"
            if postgres
            else "INSERT INTO passage_words (passage_words) VALUES ('delete-all')"
        )
        index_all_words(connection)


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
                sorted((key, " ".join(words)) for key, words in _indexed_words(reversed(rows))),
            )


def by_document(rows: Iterable[Passage]) -> Iterator[list[Passage]]:
    return (list(own) for _, own in groupby(rows, lambda row: row[0] // PASSAGES_PER_DOCUMENT))


def text_of(connection: Connection, document_id: int) -> str:
    heading = document_id * PASSAGES_PER_DOCUMENT
    bounds = {"first": heading + 1, "last": heading + PASSAGES_PER_DOCUMENT - 1}
    rows = connection.execute(_STRETCH, {**bounds, "start": 0, "end": 2**31 - 1})
    return "".join(row.text for row in rows)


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
