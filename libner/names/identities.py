"""Who or where each referent is: by the file's URI, by a linker, or by what other files give.

A heading with life dates, a qualifier or an unknown URI is a record of a kind. It tells namesakes
apart, and the plain name joins it where only one fits.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from libner.names import people, places
from libner.names.evidence import GIVEN, Clue, Evidence, Levels, Link, Verdict, given_topic
from libner.names.place_names import areas_named
from libner.names.records import Record, same_uri_key
from libner.names.referents import Referent
from libner.names.spellings import PERSON, is_single, key_of
from libner.names.uris import PLACE, authority_file, record_with, rules_out

_BY_NAME = "name:"  # how the id begins of a record that stands for no more than a fuller name
_LONGEST_LIFE = 105


class Given(NamedTuple):
    """What one file says of a name."""

    uri: str | None
    born: int | None
    died: int | None
    qualifier: str | None
    collection: int = 0
    is_linked: bool = False  # to a record, so that the plain name is the linker's business

    @property
    def facts(self) -> dict[str, object]:
        """Two that differ in one of these are not the same."""
        facts: dict[str, object] = {"born": self.born, "died": self.died}
        facts["qualifier"] = self.qualifier and key_of(self.qualifier)
        if self.uri:
            facts[authority_file(self.uri)] = same_uri_key(self.uri)
        return {kind: value for kind, value in facts.items() if value}


class Identity(NamedTuple):
    name_key: str
    link: Link | None = None  # without one, the name is all that is known
    candidates: tuple[Link, ...] = ()
    is_inferred: bool = False  # the file gives nothing but the name


def levels(topic: str, documents: Mapping[str, int]) -> Levels:
    if topic.startswith(GIVEN):
        return dict.fromkeys(documents, 1)
    return places.levels(documents) if topic.startswith("place") else people.levels(documents)


def _agree(givens: Iterable[Given]) -> bool:
    seen: dict[str, object] = {}
    return all(seen.setdefault(k, v) == v for one in givens for k, v in one.facts.items())


def _mark(givens: Iterable[Given]) -> str:
    """What best tells them from namesakes. A year of death that is added later changes nothing."""
    facts = {kind: value for one in sorted(givens, key=repr) for kind, value in one.facts.items()}
    return next((f"{k} {facts[k]}" for k in ("born", "died", "qualifier") if k in facts), "")


def _groups(givens: frozenset[Given]) -> list[list[Given]]:
    if _agree(givens):
        return [list(givens)]
    by_uri, by_mark = defaultdict(list), defaultdict(list)
    for one in givens:
        by_uri[same_uri_key(one.uri) if one.uri else repr(one.facts)].append(one)
    for key, same in by_uri.items():
        by_mark[_mark(same) or key].append(same)
    found = []
    for alike in by_mark.values():
        together = [one for same in alike for one in same]
        found += [together] if _agree(together) else alike
    return found


@lru_cache(maxsize=2000)
def _namesakes(kind: str, name_key: str, givens: frozenset[Given]) -> dict[Given, Record]:
    """A record without a name for each, the same one for those that are one person or place."""
    groups, found = _groups(givens), {}
    marks = list(map(_mark, groups))
    for group, mark in zip(groups, marks, strict=True):
        uris = sorted({one.uri for one in group if one.uri}, key=lambda u: (same_uri_key(u), u))
        own = f"{name_key} {mark if marks.count(mark) == 1 else group[0].facts}"
        record = Record(
            kind,
            uris[0] if uris else own,
            "",
            same_as=tuple(uris[1:]),
            born=min((one.born for one in group if one.born), default=None),
            died=min((one.died for one in group if one.died), default=None),
            qualifiers=tuple(sorted({one.qualifier for one in group if one.qualifier})),
        )
        found.update(dict.fromkeys(group, record))
    return found


def _is_alive(record: Record, year: int) -> bool:
    born = record.born or (record.died and record.died - _LONGEST_LIFE)
    return not born or born <= year <= (record.died or born + _LONGEST_LIFE)


def _only_namesake(
    referent: Referent, name_key: str, givens: frozenset[Given], date: str | None, collection: int
) -> Link | None:
    name = referent.name
    if not givens or any(one.is_linked for one in givens):
        return None
    namesakes = _namesakes(name.type, name_key, givens)
    records = set(namesakes.values())
    reason, is_person = "the only one of this name that the files identify", name.type == PERSON
    if date and is_person:
        year = int(date[:4])
        are_several = len(records) > 1
        records = {record for record in records if (record.born or year) <= year}
        if len(records) > 1:
            records = {record for record in records if _is_alive(record, year)}
        if are_several:
            reason = f"of the namesakes that the files identify, the only one who fits {year}"
    if len(records) != 1:
        return None
    [record] = records
    has_dates = bool(record.born or record.died)
    if is_person and name.key == name_key and is_single(name.words) and not has_dates:
        return None
    is_near = any(one.collection == collection for one in givens if namesakes[one] == record)
    is_contemporary = has_dates and date and _is_alive(record, int(date[:4]))
    return Link(record, 0.8, reason) if is_near or is_contemporary or not is_person else None


def _given(referent: Referent, collection: int) -> Given:
    """In running text, what follows an unknown place is too often the next one in a list."""
    qualifier, is_heading = (
        referent.qualifier,
        any(one.mention.source == "document" for one in referent.mentions),
    )
    if qualifier and referent.name.type == PLACE and not is_heading:
        qualifier = qualifier if any(a.is_postal_state for a in areas_named(qualifier)) else None
    return Given(referent.uri, referent.born, referent.died, qualifier, collection)


def _verdicts(
    referents: Sequence[Referent], known: Mapping[Referent, Record], evidence: Evidence
) -> dict[Referent, Verdict]:
    """An unknown URI is hidden from the linkers: they may know its bearer by another one."""
    shown = {replace(r, uri=None) if r.uri and r not in known else r: r for r in referents}
    verdicts = people.link(list(shown), evidence) | places.link(list(shown), evidence)
    return {shown[referent]: verdict for referent, verdict in verdicts.items()}


def _bears_out(own: Given, givens: frozenset[Given], record: Record) -> bool:
    """Whether a linker's choice may stand beside the URI that the file gives."""
    if not own.uri:
        return True
    bare = (Given(one.uri, None, None, None) for one in (own, *givens))
    return not rules_out(own.uri, record) and bool(_mark([own]) or _agree(bare))


def identities(
    referents: Sequence[Referent],
    evidence: Evidence,
    features: Callable[[str], Iterable[str]],
    collection: int,
) -> dict[Referent, Identity]:
    """`features` gives those that the whole index has for one of the given topics."""
    known = {
        r: record
        for r in referents
        if r.uri and (record := record_with(r.uri, r.name.type, evidence.authorities))
    }
    verdicts, found = _verdicts(referents, known, evidence), {}
    for referent in referents:
        kind, key = referent.name.type, referent.name.key
        if referent in known:
            found[referent] = Identity(key, Link(known[referent], 1, "the file gives its URI"))
            continue
        link, candidates = verdicts.get(referent, Verdict())
        own = _given(referent, collection)
        if link and link.record.id.startswith(_BY_NAME):
            key, link = key if own.facts else link.record.id.removeprefix(_BY_NAME), None
        topic = given_topic(kind, key)
        givens = frozenset(Given(*json.loads(feature)) for feature in features(topic))
        link = link if link and _bears_out(own, givens, link.record) else None
        if own.uri or (own.facts and not link):
            own = own._replace(is_linked=link is not None)
            evidence.clues.add(Clue(topic, json.dumps(own)))
        if own.facts and not link:
            record = _namesakes(kind, key, givens | {own})[own]
            link = Link(record, 1, "the file gives its URI" if own.uri else "as the file gives it")
        elif not link and not (kind == PLACE and candidates):
            link = _only_namesake(referent, key, givens, evidence.metadata.date, collection)
        candidates = () if link and link.record.uris else candidates
        found[referent] = Identity(key, link, candidates, not (own.facts or referent.qualifier))
    return found
