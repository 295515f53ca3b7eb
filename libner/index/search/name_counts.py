"""The names that lead among a result's documents, found without summing up every name there."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, func, literal_column, select

from libner.index.bulk import among, gathered
from libner.index.search.document_sets import DocumentSet
from libner.index.search.facet_counts import Counts
from libner.index.search.matching import sure_enough
from libner.index.search.query import SearchQuery
from libner.index.tables import entities, occurrences
from libner.index.types import entity_types

_Name = Row[*tuple[Any, ...]]  # a row of `entities`, with its counts in the whole index
_NAMES = select(*entities.c["id", "type", "name", "documents", "mentions", "about"])
_FIRST_LOOKED_UP = 500
# Shares of the documents, from which it is quicker to count by name, and to count the rest.
_LARGE, _NEARLY_ALL = 1 / 8, 7 / 8


class _Sums(NamedTuple):
    documents: int = 0
    mentions: int = 0
    about: int = 0


_Counted = tuple[_Name, _Sums]


def _least_to_place(measures: Iterable[int], size: int) -> int:
    best = nlargest(size, measures)
    return max(best[-1], 1) if len(best) == size else 1


class _Ranking:
    """The first `size` of each type, among the `names` that a query's `result` has."""

    def __init__(
        self,
        connection: Connection,
        result: DocumentSet,
        query: SearchQuery,
        size: int,
        names: Select[Any] = _NAMES,
    ) -> None:
        self._connection, self._result, self._size, self._among = connection, result, size, names
        self._sure, self._by_about = sure_enough(query), query.subjects_only
        self._names: dict[str, dict[int, _Name]] = {kind: {} for kind in entity_types(connection)}
        self._sums: dict[int, _Sums] = {}

    def _measure(self, sums: _Sums) -> int:
        return sums.about if self._by_about else sums.documents

    def _of_type(self, kind: str) -> Select[Any]:
        return self._among.where(entities.c.type == kind)

    def _note(self, query: Select[Any]) -> list[_Name]:
        """Give those that are new."""
        new = []
        for name in self._connection.execute(query).all():
            if self._names[name.type].setdefault(name.id, name) is name:
                new.append(name)
        return new

    def _summed(self, names: list[_Name], within: DocumentSet, by_name: bool) -> dict[int, _Sums]:
        if not (names and within):
            return {}
        entity, document = occurrences.c["entity_id", "document_id"]
        # Adding 0 leaves one column to be tested, and the other to be looked up.
        name, holder = (entity, document + 0) if by_name else (entity + 0, document)
        added = occurrences.c[("mentions", "about") if self._by_about else ("mentions",)]
        query = (
            select(name.label("entity"), func.count(), *map(func.sum, added))
            .where(among(self._connection, name, [one[0] for one in names]))
            .where(within.holds(holder), *self._sure)
            .group_by("entity")
        )
        return {key: _Sums(*sums) for key, *sums in self._connection.execute(query).all()}

    def _sum_up(self, names: list[_Name]) -> None:
        if self._sure or self._result.share < _NEARLY_ALL:
            self._sums |= self._summed(names, self._result, by_name=True)
            return
        elsewhere = self._summed(names, self._result.rest, by_name=False)
        for name in names:
            documents, mentions, about = elsewhere.get(name.id, _Sums())
            left = name.documents - documents, name.mentions - mentions, name.about - about
            self._sums[name.id] = _Sums(*left)

    def _count_by_name(self) -> None:
        """Count the commonest names of each type, then only those common enough to beat them."""
        # No name has more documents than mentions, and mentions are what is indexed.
        bounds = entities.c[("about",) if self._by_about else ("mentions", "documents")]

        def commonest(kind: str) -> Select[Any]:
            # With some to spare, the second round seldom has any to count.
            return self._of_type(kind).order_by(bounds[0].desc()).limit(self._size + 5)

        def able_to_place(kind: str) -> Select[Any]:
            known = (self._measure(self._sums.get(key, _Sums())) for key in self._names[kind])
            least = _least_to_place(known, self._size)
            return self._of_type(kind).where(*(bound >= least for bound in bounds))

        for chosen in (commonest, able_to_place):
            self._sum_up([name for kind in self._names for name in self._note(chosen(kind))])

    def _look_up_leaders(self, tally: Mapping[int, int]) -> None:
        """Go down the tally in ever longer steps, until no name further down can place."""
        waiting, step = sorted(tally, key=tally.__getitem__, reverse=True), _FIRST_LOOKED_UP
        unsettled = set(self._names)
        while waiting and unsettled:
            some, waiting, step = waiting[:step], waiting[step:], 4 * step
            wanted = among(self._connection, entities.c.id, some)
            self._note(self._among.where(wanted, (entities.c.type + "").in_(unsettled)))
            for kind in list(unsettled) if waiting else ():
                own, known = self._of_type(kind), (tally[key] for key in self._names[kind])
                if _least_to_place(known, self._size) > tally[waiting[0]]:
                    unsettled.remove(kind)
                elif len(waiting) > step and not self._connection.scalar(own.offset(step).limit(1)):
                    self._note(own)  # a rare type, for whose sake all the tally would be looked up
                    unsettled.remove(kind)

    def _tallies(self) -> tuple[Counter[int], Mapping[int, int]]:
        """Of every name in the result: its documents, and the measure by which it ranks."""
        documents, about = Counter[int](), defaultdict[int, int](int)
        columns = occurrences.c[("entity_id", "about") if self._by_about else ("entity_id",)]
        for part in self._result.parts(occurrences.c.document_id):
            keys, *shares = gathered(self._connection, select(*columns).where(part, *self._sure))
            documents.update(keys)
            for key, share in zip(keys, *shares, strict=True) if shares else ():
                about[key] += share
        return documents, about if self._by_about else documents

    def _count_by_document(self, all_mentions: bool) -> None:
        """Unless `all_mentions` are wanted, they are summed up only where they break a tie."""
        documents, tally = self._tallies()
        self._look_up_leaders(tally)
        unsummed = []
        for names in self._names.values():
            least = _least_to_place((tally[key] for key in names), self._size)
            placed = {key: tally[key] for key in names if tally[key] >= least}
            level = Counter(placed.values())
            unsummed += [names[key] for key, n in placed.items() if all_mentions or level[n] > 1]
            self._sums |= {key: _Sums(documents[key], 0, n) for key, n in placed.items()}
        by_name = sum(name.documents for name in unsummed) < documents.total()
        self._sums |= self._summed(unsummed, self._result, by_name)

    def standing(self, counted: _Counted) -> tuple[int, int, str]:
        name, sums = counted
        return -self._measure(sums), -sums.mentions, name[2]

    def leaders(self, all_mentions: bool = False) -> dict[str, list[_Counted]]:
        """By type, in order."""
        if self._result.share >= _LARGE:
            self._count_by_name()
        else:
            self._count_by_document(all_mentions)
        found = {}
        for kind, names in sorted(self._names.items()):
            counted = ((name, self._sums[key]) for key, name in names.items() if key in self._sums)
            present = (one for one in counted if self._measure(one[1]))
            if best := sorted(present, key=self.standing)[: self._size]:
                found[kind] = best
        return self._as_subjects(found) if self._by_about else found

    def _as_subjects(self, leaders: dict[str, list[_Counted]]) -> dict[str, list[_Counted]]:
        """Less the documents that have them only as speakers or creators."""
        entity, document = occurrences.c["entity_id", "document_id"]
        ids = [name.id for best in leaders.values() for name, _ in best]
        query = (
            select(entity, func.count())
            .where(occurrences.c.subjects == literal_column("0"))  # as its index has it
            .where(among(self._connection, entity, ids), self._result.holds(document + 0))
            .where(*self._sure)
            .group_by(entity)
        )
        fewer = Counter(dict(self._connection.execute(query).all()))
        return {
            kind: [(name, s._replace(documents=s.documents - fewer[name.id])) for name, s in best]
            for kind, best in leaders.items()
        }


def entity_counts(
    connection: Connection, result: DocumentSet, query: SearchQuery, size: int
) -> dict[str, Counts]:
    """By type, the names that are in most of the result's documents, then most mentioned there.

    With the query's `subjects_only`, those that the documents are most about.
    """
    return {
        kind: [{"value": name.name, "documents": sums.documents} for name, sums in best]
        for kind, best in _Ranking(connection, result, query, size).leaders().items()
    }


def place_counts(
    connection: Connection, result: DocumentSet, query: SearchQuery, size: int
) -> list[dict[str, Any]]:
    """Those with a position, of whatever type, in the order of `entity_counts`."""
    placed = _NAMES.add_columns(*entities.c["public_id", "latitude", "longitude"])
    placed = placed.where(entities.c.latitude.is_not(None))
    ranking = _Ranking(connection, result, query, size, placed)
    found = [one for best in ranking.leaders(all_mentions=True).values() for one in best]
    return [
        {"id": name.public_id, "type": name.type, "name": name.name}
        | {"latitude": name.latitude, "longitude": name.longitude}
        | {"documents": sums.documents, "mentions": sums.mentions}
        for name, sums in sorted(found, key=ranking.standing)[:size]
    ]
