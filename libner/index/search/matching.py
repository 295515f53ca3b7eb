"""From a query to the SELECT of its documents, by words, names and filters, on either database."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    Select,
    Subquery,
    case,
    cast,
    exists,
    false,
    func,
    literal,
    null,
    or_,
    select,
    union_all,
)
from sqlalchemy.types import UserDefinedType

from libner.index.bulk import among, is_postgres
from libner.index.catalogue_totals import CREATOR_SEPARATOR, LANGUAGE_SEPARATOR
from libner.index.fulltext import (
    LONGEST_PHRASE,
    PASSAGES_PER_DOCUMENT,
    POSTGRES_WORDS,
    SQLITE_WORDS,
)
from libner.index.held import IS_HELD, has_held
from libner.index.holdings import collection_named
from libner.index.lookup import find_entities, type_named
from libner.index.restrictions import IS_RESTRICTED, has_restrictions
from libner.index.search.query import Phrase, SearchQuery
from libner.index.sections import on_timeline
from libner.index.tables import documents, entities, mentions, occurrences, passages, spellings
from libner.languages import normalise_languages
from libner.names.words import every_word, readings, whole_words

_HEADING_WEIGHT = 20  # in passages of the text
_ALONE, _TOGETHER, _IN_A_ROW = 1, 4, 16  # a passage's weight, by how the words stand in it

_AFTER_ANY_DATE = "~"  # 1865~ sorts after 1865-12-31
_WORDS_PER_POINT = 1000


class _PostgresType(UserDefinedType[str]):
    cache_ok = True

    def __init__(self, name: str) -> None:
        self.name = name

    def get_col_spec(self, **_: Any) -> str:
        return self.name


def postgres_value(written: str, type_name: str) -> ColumnElement[Any]:
    """Sent with no type of its own: a value cast from text would be read again for every row."""
    kind = _PostgresType(type_name)
    return cast(literal(written, kind), kind)


def _contains(connection: Connection, column: ColumnElement[Any], text: str) -> ColumnElement[bool]:
    """Unlike LIKE, it has no wildcards, and minds case on both databases."""
    position = func.strpos if is_postgres(connection) else func.instr
    return position(column, text) > 0


def passages_with(connection: Connection, groups: Iterable[Iterable[Sequence[str]]]) -> Select[Any]:
    """The id, as `passage`, of each that has a phrase from every group.

    Words are letters and digits only, so none can be taken for an operator once it is quoted.
    """
    if is_postgres(connection):
        either = (" | ".join(" <-> ".join(f"'{w}'" for w in p) for p in group) for group in groups)
        sought = postgres_value(" & ".join(f"({one})" for one in either), "tsquery")
        # Seeing a common word, the planner would unpack every passage and leave the index unused.
        matches = POSTGRES_WORDS.c.words.bool_op("@@")(select(sought).scalar_subquery())
        return select(POSTGRES_WORDS.c.id.label("passage")).where(matches)
    either = (" OR ".join(f'"{" ".join(phrase)}"' for phrase in group) for group in groups)
    found = SQLITE_WORDS.c.words.match(" AND ".join(f"({one})" for one in either))
    return select(SQLITE_WORDS.c.rowid.label("passage")).where(found)


def _passages_with(connection: Connection, phrases: Sequence[Phrase]) -> Select[Any]:
    return passages_with(connection, map(readings, phrases))


def indexed_phrases(query: SearchQuery) -> list[Phrase]:
    """A phrase that is too long to lie in one passage is sought by all its parts that are not."""
    parts = (
        phrase[at : at + LONGEST_PHRASE]
        for phrase in query.phrases
        for at in range(max(1, len(phrase) - LONGEST_PHRASE + 1))
    )
    return list(dict.fromkeys(parts))


def _terms(connection: Connection, query: SearchQuery) -> list[Select[Any]]:
    """The passages of each thing that a document must have."""
    if signs := query.signs:
        found = _contains(connection, passages.c.text, signs)
        return [select(passages.c.id.label("passage")).where(found)]
    return [_passages_with(connection, [phrase]) for phrase in indexed_phrases(query)]


def _bonuses(connection: Connection, query: SearchQuery) -> dict[int, Select[Any]]:
    """By weight, best first, the passages that have all the words."""
    phrases, bonuses = indexed_phrases(query), {}
    if len(phrases) > 1:
        if len(in_a_row := sum(phrases, ())) <= LONGEST_PHRASE:
            bonuses[_IN_A_ROW] = _passages_with(connection, [in_a_row])
        bonuses[_TOGETHER] = _passages_with(connection, phrases)
    return bonuses


def withheld(query: SearchQuery) -> ColumnElement[bool]:
    """A condition on documents: the query may neither search nor show their text."""
    return IS_RESTRICTED if query.public else false()


def _word_matches(connection: Connection, query: SearchQuery) -> Subquery:
    """Rows of `document_id`, `weight` and the `passage` to quote (null for a heading alone)."""
    terms, bonuses = _terms(connection, query), _bonuses(connection, query)
    # A passage with a bonus has every term, so it may as well count for the first.
    parts = [(term, at, _ALONE) for at, term in enumerate(terms)]
    parts += [(bonus, 0, weight) for weight, bonus in bonuses.items()]
    found = union_all(
        *(
            part.add_columns(literal(at).label("term"), literal(weight).label("weight"))
            for part, at, weight in parts
        )
    ).subquery()
    document = found.c.passage // PASSAGES_PER_DOCUMENT
    is_heading = found.c.passage % PASSAGES_PER_DOCUMENT == 0
    firsts = (
        func.min(case(((found.c.weight == weight) & ~is_heading, found.c.passage)))
        for weight in (*bonuses, _ALONE)
    )
    matches = select(
        document.label("document_id"),
        func.sum(found.c.weight * case((is_heading, _HEADING_WEIGHT), else_=1)).label("weight"),
        func.coalesce(*firsts, null()).label("passage"),
    )
    if query.public and has_restrictions(connection):
        matches = matches.join_from(found, documents, documents.c.id == document)
        matches = matches.where(is_heading | ~IS_RESTRICTED)
    if len(terms) > 1:
        matches = matches.having(func.count(found.c.term.distinct()) == len(terms))
    return matches.group_by("document_id").subquery()


def matching_passages(connection: Connection, query: SearchQuery, document_id: int) -> list[int]:
    """Where each passage of a document begins that has one of the query's words or phrases."""
    readable = select(documents.c.id).where(documents.c.id == document_id, ~withheld(query))
    if not (query.words and connection.scalar(readable)):
        return []
    first = document_id * PASSAGES_PER_DOCUMENT
    body = first + 1, first + PASSAGES_PER_DOCUMENT - 1
    terms = _terms(connection, query)
    found = union_all(*(t.where(t.selected_columns.passage.between(*body)) for t in terms))
    starts = select(passages.c.start_offset).where(passages.c.id.in_(found))
    return list(connection.scalars(starts.order_by(passages.c.id)))


def _lists(
    connection: Connection, column: ColumnElement[str], separator: str, value: str
) -> ColumnElement[bool]:
    return _contains(connection, separator + column + separator, separator + value + separator)


def _by_creator(connection: Connection, creator: str) -> ColumnElement[bool]:
    """A creator as the facet shows it, or else all who have its words: `darwin`."""
    exactly = _lists(connection, documents.c.creator, CREATOR_SEPARATOR, creator)
    typed = [set(words) for words in readings(whole_words(creator)) if words]
    if not typed or connection.scalar(select(exists().where(exactly))):
        return exactly
    every = select(documents.c.creator).where(documents.c.creator.is_not(None)).distinct()
    alike = (
        listed
        for listed in connection.scalars(every)
        for own in map(every_word, listed.split(CREATOR_SEPARATOR))
        if any(words.issubset(own) for words in typed)
    )
    return among(connection, documents.c.creator, alike)


def _catalogue_conditions(
    connection: Connection, query: SearchQuery
) -> Iterable[ColumnElement[bool]]:
    first, last = query.period
    if query.undated:
        yield func.coalesce(documents.c.date, "") == ""
    if first:
        yield func.coalesce(documents.c.date_end, documents.c.date) + _AFTER_ANY_DATE >= first
    if last:
        yield documents.c.date <= last + _AFTER_ANY_DATE
    if query.collections:
        ids = [collection_named(connection, name).id for name in query.collections]
        yield documents.c.collection_id.in_(ids)
    if query.formats:
        yield documents.c.format.in_([name.lower() for name in query.formats])
    if query.creators:
        yield or_(*(_by_creator(connection, creator) for creator in query.creators))
    if query.languages:
        codes = {*query.languages, *(normalise_languages(query.languages) or "").split(",")}
        language = documents.c.language
        yield or_(
            *(_lists(connection, language, LANGUAGE_SEPARATOR, code) for code in codes if code)
        )


def sure_enough(query: SearchQuery) -> list[ColumnElement[bool]]:
    """Conditions on the occurrences that count."""
    return [occurrences.c.score >= query.min_score] if query.min_score else []


def visible_mentions_of(entity_ids: Sequence[int], min_score: float | None) -> ColumnElement[bool]:
    """Within one document: the 0 keeps Postgres from reading a name's mentions in all."""
    theirs = select(spellings.c.id).where(spellings.c.entity_id.in_(entity_ids))
    visible = (mentions.c.spelling_id + 0).in_(theirs) & ~mentions.c.hidden
    return visible & (mentions.c.score >= min_score) if min_score else visible


def _under_bar(
    connection: Connection, name: str, years: tuple[int, int] | None
) -> ColumnElement[bool]:
    meant = find_entities(connection, name)
    theirs = select(occurrences.c.document_id).where(occurrences.c.entity_id.in_(meant))
    ids = connection.scalars(theirs).all()
    found = on_timeline(connection, ids, visible_mentions_of(meant, None), years)
    return among(connection, documents.c.id, found)


class Matching:
    """A query with its names looked up. `select` gives its documents' ids."""

    def __init__(self, connection: Connection, query: SearchQuery) -> None:
        self.query = query
        names = (*query.entities, *query.subjects, *query.any_entities, *query.not_entities)
        ids = {name: find_entities(connection, name) for name in names}
        self.unknown = [name for name in ids if not ids[name]]
        groups = [ids[name] for name in query.entities]
        if query.any_entities:
            groups.append([key for name in query.any_entities for key in ids[name]])
        subjects = [ids[name] for name in query.subjects]
        self.entity_ids = sorted({key for group in groups + subjects for key in group})
        self._sure = sure_enough(query)

        self.select: Select[Any] = select(documents.c.id)
        self.passage: ColumnElement[Any] = cast(null(), BigInteger)
        self._weights: list[ColumnElement[Any]] = []
        if query.words:
            found = _word_matches(connection, query)
            self.select = self.select.join(found, found.c.document_id == documents.c.id)
            self.passage = found.c.passage
            self._weights.append(found.c.weight)
        for group in groups:
            self._require(group)
        for group in subjects:
            self._require(group, occurrences.c.subjects > 0)
        if query.timeline:
            self.select = self.select.where(_under_bar(connection, *query.bar))
        if query.type or (self._sure and not (groups or subjects)):
            self.select = self.select.where(self._has_some_name(connection))
        if unwanted := [key for name in query.not_entities for key in ids[name]]:
            theirs = self._occurrences.where(occurrences.c.entity_id.in_(unwanted))
            self.select = self.select.where(~theirs.exists())
        self.select = self.select.where(*_catalogue_conditions(connection, query))
        hides_held = query.public and has_held(connection)
        self.is_everything = query.is_everything and not hides_held
        if hides_held:
            self.select = self.select.where(~IS_HELD)

    def _require(self, any_of: list[int], *which: ColumnElement[bool]) -> None:
        theirs = select(occurrences.c.document_id).where(*self._sure, *which)
        theirs = theirs.where(occurrences.c.entity_id.in_(any_of))
        if len(any_of) == 1:
            found = theirs.add_columns(occurrences.c.mentions).subquery()
        else:
            summed = theirs.add_columns(func.sum(occurrences.c.mentions).label("mentions"))
            found = summed.group_by(occurrences.c.document_id).subquery()
        self.select = self.select.join(found, found.c.document_id == documents.c.id)
        self._weights.append(found.c.mentions)

    def _has_some_name(self, connection: Connection) -> ColumnElement[bool]:
        found = self._occurrences
        if self.query.type:
            kind = select(entities.c.type).where(entities.c.id == occurrences.c.entity_id)
            found = found.where(kind.scalar_subquery() == type_named(connection, self.query.type))
        # For EXISTS, Postgres would read all the occurrences and not stop at a document's first.
        return found.limit(1).scalar_subquery().is_not(None)

    @property
    def _occurrences(self) -> Select[Any]:
        own = occurrences.c.document_id == documents.c.id
        return select(occurrences.c.entity_id).where(own, *self._sure)

    @property
    def rank(self) -> ColumnElement[Any] | None:
        """More matches count for more, but ever less so, and less in a long document.

        In whole numbers, which both databases round alike.
        """
        length = documents.c.words + _WORDS_PER_POINT
        weights = [cast(weight, BigInteger) for weight in self._weights]
        shares = [weight * 10**9 // (weight * _WORDS_PER_POINT + length) for weight in weights]
        return sum(shares[1:], shares[0]) if shares else None


def matching_documents(connection: Connection, query: SearchQuery) -> Select[Any]:
    """A SELECT of `documents.id`, in no order, to use as `documents.c.id.in_(...)`."""
    return Matching(connection, query).select.correlate(None)
