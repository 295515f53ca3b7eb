"""The names that lead among a result's documents, found without summing up every name there."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from heapq import nlargest
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Select, func, select

from libner.index.bulk import among, gathered
from libner.index.lookup import entity_types
from libner.index.search.document_sets import DocumentSet
from libner.index.search.facet_counts import Counts
from libner.index.tables import entities, occurrences

Name = Row[*tuple[Any, ...]]  # of `_NAMES`, with its counts in the whole index
_NAMES = select(*entities.c["id", "type", "name", "documents", "mentions"])
_FIRST_LOOKED_UP = 500
# Shares of the documents, from which it is quicker to count by name, and to count the rest.
_LARGE, _NEARLY_ALL = 1 / 8, 7 / 8


class _Sums(NamedTuple):
    documents: int = 0
    mentions: int = 0


def _least_to_place(counts: Iterable[int], size: int) -> int:
    best = nlargest(size, counts)
    return max(best[-1], 1) if len(best) == size else 1


class _Ranking:
    def __init__(
        self,
        connection: Connection,
        result: DocumentSet,
        counted: Sequence[ColumnElement[bool]],
        size: int,
    ) -> None:
        self._connection, self._result, self._counted = connection, result, counted
        self._size = size
        self._names: dict[str, dict[int, Name]] = {kind: {} for kind in entity_types(connection)}
        self._sums: dict[int, _Sums] = {}

    def _note(self, query: Select[Any]) -> list[Name]:
        """Give those that are new."""
        rows = self._connection.execute(query).all()
        new = [name for name in rows if name.id not in self._names[name.type]]
        for name in new:
            self._names[name.type][name.id] = name
        return new

    def _summed(self, names: list[Name], within: DocumentSet, by_name: bool) -> dict[int, _Sums]:
        if not names or not within:
            return {}
        entity, document = occurrences.c["entity_id", "document_id"]
        # Adding 0 leaves a column to be tested, and the other to be looked up.
        name, holder = (entity, document + 0) if by_name else (entity + 0, document)
        query = (
            select(name.label("entity"), func.count(), func.sum(occurrences.c.mentions))
            .where(among(self._connection, name, [one.id for one in names]))
            .where(within.holds(holder), *self._counted)
            .group_by("entity")
        )
        return {key: _Sums(*sums) for key, *sums in self._connection.execute(query)}

    def _sum_up(self, names: list[Name]) -> None:
        if self._counted or self._result.share < _NEARLY_ALL:
            self._sums |= self._summed(names, self._result, by_name=True)
            return
        elsewhere = self._summed(names, self._result.rest, by_name=False)
        for name in names:
            documents, mentions = elsewhere.get(name.id, _Sums())
            self._sums[name.id] = _Sums(name.documents - documents, name.mentions - mentions)

    def count_by_name(self) -> None:
        """Count the commonest names of each type, then only those common enough to beat them."""

        def able_to_place(kind: str) -> Select[Any]:
            known = (self._sums.get(key, _Sums()).documents for key in self._names[kind])
            least = _least_to_place(known, self._size)
            # No name has more documents than mentions, and mentions are what is indexed.
            return own[kind].where(entities.c.mentions >= least, entities.c.documents >= least)

        own = {kind: _NAMES.where(entities.c.type == kind) for kind in self._names}
        first = self._size + self._size // 2  # some to spare may save the second round
        commonest = (one.order_by(entities.c.mentions.desc()).limit(first) for one in own.values())
        for queries in (commonest, map(able_to_place, own)):
            self._sum_up([name for query in queries for name in self._note(query)])

    def _look_up_leaders(self, tally: Mapping[int, int]) -> None:
        """Go down the tally in ever longer steps, until no name further down can place."""
        waiting, step = sorted(tally, key=tally.__getitem__, reverse=True), _FIRST_LOOKED_UP
        unsettled = set(self._names)
        while waiting and unsettled:
            some, waiting, step = waiting[:step], waiting[step:], 4 * step
            wanted = among(self._connection, entities.c.id, some)
            self._note(_NAMES.where(wanted, (entities.c.type + "").in_(unsettled)))
            for kind in list(unsettled) if waiting else ():
                known = (tally[key] for key in self._names[kind])
                own = _NAMES.where(entities.c.type == kind)
                if _least_to_place(known, self._size) > tally[waiting[0]]:
                    unsettled.remove(kind)
                elif len(waiting) > step and not self._connection.scalar(own.offset(step).limit(1)):
                    self._note(own)  # a rare type, for whose sake all the tally would be looked up
                    unsettled.remove(kind)

    def count_by_document(self) -> None:
        """Tally all the names of the documents, and sum up mentions only where names are tied."""
        tally: Counter[int] = Counter()
        for part in self._result.parts(occurrences.c.document_id):
            theirs = select(occurrences.c.entity_id).where(part, *self._counted)
            tally.update(gathered(self._connection, theirs)[0])
        self._look_up_leaders(tally)
        tied = []
        for names in self._names.values():
            least = _least_to_place((tally[key] for key in names), self._size)
            placed = {key: tally[key] for key in names if tally[key] >= least}
            level = Counter(placed.values())
            tied += [names[key] for key, number in placed.items() if level[number] > 1]
            self._sums |= {key: _Sums(number) for key, number in placed.items()}
        by_name = sum(name.documents for name in tied) < tally.total()
        self._sums |= self._summed(tied, self._result, by_name)

    def leaders(self) -> dict[str, Counts]:
        found = {}
        for kind, names in sorted(self._names.items()):
            ranked = sorted(
                (-sums.documents, -sums.mentions, name.name)
                for key, name in names.items()
                if (sums := self._sums.get(key)) and sums.documents
            )
            if best := ranked[: self._size]:
                found[kind] = [{"value": name, "documents": -number} for number, _, name in best]
        return found


def entity_counts(
    connection: Connection, result: DocumentSet, counted: Sequence[ColumnElement[bool]], size: int
) -> dict[str, Counts]:
    """By type, the names that are in most of the result's documents, then most mentioned there.

    Only the occurrences that meet the conditions of `counted` count.
    """
    ranking = _Ranking(connection, result, counted, size)
    if result.share >= _LARGE:
        ranking.count_by_name()
    else:
        ranking.count_by_document()
    return ranking.leaders()
