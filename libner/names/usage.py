"""What a container or collection as a whole tells about its people: the clues and their levels."""

from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum

from libner.names.evidence import Clue, Evidence, Levels
from libner.names.filing import source_of
from libner.names.forms import Form
from libner.names.records import Record

MADE_UP = "name:"  # begins the id of a full name that has no record
_COVERAGE, _NAMES_PEOPLE, _SOURCE = "person", "*", "source:"
_LIFE, _SEVERAL = "life:", "several"
_BASE, _INFLECTED = "form:base", "form:inflected"
_FEW_DOCUMENTS, _ENOUGH_DOCUMENTS = 3, 10
_ENOUGH_NAMES = 6
_LONGEST_FEATURE = 200

NAMED, CHIEF, SOLE = 1, 2, 3  # the levels of one who bears a name


class Standing(IntEnum):
    """Of a file of records, towards the collection."""

    OWN = 0  # it holds most who are named in full, so a surname is likely to be there too
    UNTRIED = 1
    OTHER = 2
    LARGE = 3


def levels(documents: Mapping[str, int]) -> Levels:
    if total := documents.get(_NAMES_PEOPLE):
        least = max(_FEW_DOCUMENTS, total / 2)
        own = {f: 1 for f, count in documents.items() if count >= least and f != _NAMES_PEOPLE}
        return {**own, _NAMES_PEOPLE: 1} if total >= _ENOUGH_DOCUMENTS else own
    if any(feature.startswith(_LIFE) for feature in documents):
        return {_SEVERAL: 1} if len(documents) > 1 else {}
    total = sum(documents.values())
    if _BASE in documents or _INFLECTED in documents:
        return {_BASE: 1} if 3 * documents.get(_BASE, 0) >= total > 0 else {}

    def level(count: int) -> int:
        if count >= 0.85 * total and count >= _FEW_DOCUMENTS:
            return SOLE
        return CHIEF if count >= 0.7 * total else NAMED

    return {f: level(count) for f, count in documents.items() if count and count >= 0.2 * total}


class Usage:
    """One document's part in it."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._own_sources: set[str] = set()

    def note_coverage(self, found: Sequence[Iterable[Record]]) -> None:
        """`found` has the records that fit each full name in the document."""
        sources = [{source_of(record) for record in records} for records in found]
        if found:
            self._evidence.clues.add(Clue(_COVERAGE, _NAMES_PEOPLE))
        for source in set[str]().union(*sources):
            held = sum(source in one for one in sources)
            if 2 * held >= len(found):
                self._evidence.clues.add(Clue(_COVERAGE, _SOURCE + source))
                if held >= _ENOUGH_NAMES:
                    self._own_sources.add(source)

    def standing(self, record: Record) -> Standing:
        """Of a file that is not large."""
        if (source := source_of(record)) in self._own_sources:
            return Standing.OWN
        known = self._evidence.levels("collection", _COVERAGE)
        if _SOURCE + source in known:
            return Standing.OWN
        return Standing.OTHER if _NAMES_PEOPLE in known else Standing.UNTRIED

    def note_bearer(self, word: str, identity: str) -> None:
        if len(identity) <= _LONGEST_FEATURE and len(word) > 1:
            self._evidence.clues.add(Clue(f"person:{word[:60]}", identity))

    def bearers(self, form: Form, is_narrow: bool = False) -> Levels:
        """Those whom other documents name in full, of this surname or forename."""
        topic = f"person:{form.last[-1][:60]}"
        if not self._evidence.metadata.container:
            return self._evidence.levels("collection", topic)
        near = self._evidence.levels("container", topic)
        return near if near or is_narrow else self._evidence.levels("collection", topic)

    def usual_base(self, key: str, bases: Iterable[str]) -> str | None:
        """Of the keys that a name could be inflected from, one that is in fair use beside it."""
        topics = {base: f"person:forms of {base[-100:]}" for base in (key, *bases)}
        self._evidence.clues.update(
            Clue(topic, _BASE if base == key else _INFLECTED) for base, topic in topics.items()
        )
        del topics[key]
        used = ((base, self._evidence.levels("collection", t)) for base, t in topics.items())
        return next((base for base, known in used if _BASE in known), None)

    def has_several_lives(self, record: Record, year: int) -> bool:
        """Whether names with other life dates fit this record too, which has none."""
        topic = f"person:lives of {record.id[-100:]}"
        self._evidence.clues.add(Clue(topic, f"{_LIFE}{year}"))
        return bool(self._evidence.levels("collection", topic))
