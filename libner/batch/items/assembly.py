"""From what each file of a bundle gave, to the documents of its item."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Literal, NamedTuple

from libner.batch.reading.process import Outcome
from libner.documents import Document
from libner.readers import Limits, UnreadableError
from libner.readers.items import records
from libner.readers.items.copies import Copy, main_work, works_among
from libner.readers.items.layouts import Bundle, Member
from libner.readers.source import Source

_CHANGING = Outcome("changing", "its item changed while it was being read, and waits for a run")


class SetAside(NamedTuple):
    """In place of the outcome of a file that gives no document."""

    state: Literal["copy", "sidecar", "packaging"]
    keeper: tuple[Path, str | None] | None = None  # the file and record that stand for it
    document: Document | None = None  # the one that it would have given


Content = tuple[Path, Document | Outcome | SetAside]


@dataclass
class Assembly:
    """A file that is set aside comes before its keeper, so that its restrictions are known."""

    bundle: Bundle
    root: Path
    limits: Limits
    held_kinds: Container[str | None] = ()
    former_keepers: Mapping[Path, Path] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._members = {member.path: member for member in self.bundle.members}
        self._outcomes: dict[Path, Outcome] = {}
        self._copies: list[Copy] = []
        self._failed: set[Path] = set()
        self._notes: dict[Path, list[str]] = {path: [] for path in self.bundle.sidecars}
        self._sidecars = {path: one for path in self._notes if (one := self._read_record(path))}
        self._record = records.joined(list(self._sidecars.values())) if self._sidecars else None

    def _read_record(self, path: Path) -> Document | None:
        try:
            return records.read_record(
                Source(path, self.root, self.limits, self._notes[path].append)
            )
        except UnreadableError:  # it was sound when the run began
            return None

    def of(self, contents: Iterable[tuple[Path, Document | Outcome]]) -> Iterator[Content]:
        for path, own in groupby(contents, itemgetter(0)):
            yield from self._take(path, map(itemgetter(1), own))
        states = {outcome.state for outcome in self._outcomes.values()}
        if "changing" in states or len(self._sidecars) < len(self._notes):
            yield from ((path, _CHANGING) for path in self._outcomes)
        else:
            yield from self._settle()

    def _describe(self, document: Document, is_alone: bool) -> None:
        if self._record:
            is_alone &= self.bundle.has_record
            records.describe_document(document, self._record, self.bundle.works, is_alone)

    def _take(self, path: Path, contents: Iterator[Document | Outcome]) -> Iterator[Content]:
        """A file of several documents is no copy, and streams on."""
        *documents, last = start = list(islice(contents, 2))
        if path not in self._members:
            self._outcomes[path] = next(c for c in chain(start, contents) if isinstance(c, Outcome))
        elif isinstance(last, Outcome) and last.state != "failed":
            self._outcomes[path] = last
            for document in documents:
                assert isinstance(document, Document)
                is_held = document.file_kind in self.held_kinds
                self._copies.append(Copy(self._members[path], document, is_held))
        else:
            for content in chain(start, contents):
                if isinstance(content, Document):
                    self._describe(content, is_alone=False)
                elif content.state == "failed":
                    self._failed.add(path)
                yield path, content

    def _settle(self) -> Iterator[Content]:
        yield from self._kept_by_failed()
        copies = [copy for copy in self._copies if copy.member.path in self._outcomes]
        works = works_among(copies, in_item=bool(self.bundle.sidecars))
        read = {copy.member.path for copy in copies}
        for path, member in self._members.items():
            if path in self._outcomes and path not in read:
                yield path, self._without_text(member, works) or self._outcomes[path]
        keepers = [work[0] for work in works]
        carrier = main_work(keepers) if keepers else None
        carrier = None if carrier and carrier.is_held else carrier
        yield from self._settle_record(carrier)
        for keeper, *others in works:
            for copy in others:
                yield copy.member.path, SetAside("copy", _place(keeper), copy.document)
            self._describe(keeper.document, is_alone=True)
            if keeper is carrier and self._record and self.bundle.has_record:
                records.append_record(keeper.document, self._record)
            yield keeper.member.path, keeper.document
            yield keeper.member.path, self._outcomes[keeper.member.path]

    def _kept_by_failed(self) -> Iterator[Content]:
        """A file that fails keeps its document, which goes on standing for the others."""
        documents = self._sidecars | {copy.member.path: copy.document for copy in self._copies}
        for path, keeper in self.former_keepers.items():
            if keeper in self._failed and path in self._outcomes:
                del self._outcomes[path]
                state: Literal["copy", "sidecar"] = "copy" if path in self._members else "sidecar"
                yield path, SetAside(state, (keeper, None), documents.get(path))

    def _without_text(self, member: Member, works: list[list[Copy]]) -> SetAside | None:
        """A scan whose text lies beside it needs no OCR, and empty extracted text is no fault."""
        for work in works:
            namesakes = [copy.member for copy in work if copy.member.work == member.work]
            if namesakes and any(one.is_derived for one in (member, *namesakes)):
                return SetAside("copy", _place(work[0]))
        is_empty_text = member.is_derived and not self._outcomes[member.path].needs_ocr
        has_other = sum(one.work == member.work for one in self.bundle.members) > 1
        return SetAside("packaging") if is_empty_text and has_other else None

    def _settle_record(self, carrier: Copy | None) -> Iterator[Content]:
        sidecars = {path: one for path, one in self._sidecars.items() if path in self._outcomes}
        if not (sidecars and self._record):
            return
        first = next((path for path, one in sidecars.items() if one.text), None)
        own = None if carrier else first
        keeper = _place(carrier) if carrier else (own, sidecars[own].record) if own else None
        for path in sidecars.keys() - {own}:
            yield path, SetAside("sidecar", keeper, sidecars[path])
        if own:
            yield own, replace(self._record, record=sidecars[own].record)
            notes = tuple(dict.fromkeys(self._notes[own]))
            yield own, Outcome("indexed", notes=notes, digest=self._outcomes[own].digest)


def _place(copy: Copy) -> tuple[Path, str | None]:
    return copy.member.path, copy.document.record
