"""Titles as a catalogue files them: word by word, without the first article, numbers by value."""

import re

from sqlalchemy import Connection, bindparam, select, update

from libner.index.bulk import next_id
from libner.index.tables import documents, files
from libner.names.words import plain_text

_ARTICLES = {
    "en": "the a an",
    "fr": "le la les l' un une",
    "de": "der die das ein eine",
    "nl": "de het een 't",
    "es": "el la los las un una",
    "it": "il lo la i gli le l' un uno una un'",
    "pt": "o a os as um uma",
    "ca": "el la els les l' un una",
    "cy": "y yr",
    "hu": "a az egy",
    **dict.fromkeys(("sv", "da", "no", "nb", "nn"), "den det en et ett"),
}
_ENGLISH = _ARTICLES["en"]
_FIRST_WORD = re.compile(r"[^\w']*('t\b|\w+'|\w+(?=\s))(?=.*\w)", re.DOTALL)
_UNFILED = re.compile(r"['`]|(?<=\d),(?=\d{3}\b)")
_WORD = re.compile(r"([0-9]+)|[^\W_0-9]+")
_LONGEST = 200  # characters
_DOCUMENTS_AT_ONCE = 20_000


def _without_article(plain: str, language: str | None) -> str:
    """`Die` is an article only in German. Catalogues give many a foreign item an English title."""
    own = _ARTICLES.get((language or "").partition(",")[0], "")
    articles = f"{own} the" if own else _ENGLISH
    first = _FIRST_WORD.match(plain)
    return plain[first.end() :] if first and first[1] in articles.split() else plain


def _by_value(digits: str) -> str:
    digits = digits.lstrip("0")
    return f"{len(digits):03}{digits}"


def filing_title(
    title: str | None, container: str | None, path: str, record: str | None, language: str | None
) -> str:
    """A document without a title is filed under what is shown in its place."""
    shown = title or f"{container or path.rpartition('/')[2]} {record or ''}"
    plain = _UNFILED.sub("", _without_article(plain_text(shown[:_LONGEST]), language))
    return " ".join(_by_value(word[0]) if word[1] else word[0] for word in _WORD.finditer(plain))


def file_all_titles(connection: Connection) -> None:
    own = documents.c["id", "title", "container"]
    listed = select(*own, files.c.path, *documents.c["record", "language"])
    listed = listed.join_from(documents, files, files.c.id == documents.c.file_id)
    for first in range(1, next_id(connection, documents), _DOCUMENTS_AT_ONCE):
        some = listed.where(documents.c.id.between(first, first + _DOCUMENTS_AT_ONCE - 1))
        rows = [
            {"own": key, "filing_title": filing_title(*facts)}
            for key, *facts in connection.execute(some)
        ]
        if rows:
            connection.execute(update(documents).where(documents.c.id == bindparam("own")), rows)
