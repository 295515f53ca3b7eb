"""A file's way through a run. Each stage is a generator that takes what the one before hands over.

    SourceFile -> changed -> `read_ahead` -> described -> route -> tag -> join -> `recorder`

A stage passes on, in order, whatever is not its own business. `libner.batch.run` joins them.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from weakref import WeakValueDictionary

from sqlalchemy import Connection

from libner.batch.changes.plan import SourceFile
from libner.batch.pool.tagging import Pool, packed, tag_in_order
from libner.batch.pool.worker import Failure
from libner.batch.reading.process import Outcome
from libner.batch.report import Report
from libner.batch.routing import Router
from libner.documents import Document, merge_mentions
from libner.index import taggings
from libner.index.taggings import Tagging
from libner.stamps import digest_of
from libner.tagger.choice import Model, Part, passages_of
from libner.tagger.text import join_passages

_CHARACTERS_PER_LOOKUP = 20_000
_MOST_PAGES_LISTED = 20


@dataclass(frozen=True)
class Touched:
    """A file whose times have changed, and nothing else."""

    source: SourceFile


@dataclass(frozen=True)
class FileEnd:
    source: SourceFile
    outcome: Outcome

    def failed(self, cause: str) -> "FileEnd":
        """A file that is changing gets another chance."""
        if self.outcome.state == "changing":
            return self
        return FileEnd(self.source, replace(self.outcome, state="failed", message=cause))


@dataclass(frozen=True)
class Read:
    source: SourceFile
    document: Document


@dataclass(frozen=True)
class Routed(Read):
    parts: list[Part]  # each with the model that is to tag it


@dataclass(eq=False)
class Answer:
    """What the model makes of one text. Passages that have the same text share it."""

    digest: str
    value: Tagging | Failure | None = None  # None while it is awaited


@dataclass(frozen=True)
class Passage:
    of: Routed
    start: int
    end: int
    model: Model
    answer: Answer
    is_last: bool  # of its document


@dataclass(frozen=True)
class Finished(Read):
    """A document with all its mentions."""

    parts: list[Part]
    taggings: dict[str, Tagging]  # by digest


def changed(
    sources: Iterable[SourceFile], record: Callable[[list[Touched]], None]
) -> Iterator[SourceFile]:
    """Touched files go straight to the recorder, or a night of them would never be committed."""
    for source in sources:
        if source.is_only_touched():
            record([Touched(source)])
        else:
            yield source


def _lacking_text(pages: list[int], remedy: str | None) -> str:
    listed = ", ".join(map(str, pages[:_MOST_PAGES_LISTED]))
    more = f" and {len(pages) - _MOST_PAGES_LISTED:,} more" * (len(pages) > _MOST_PAGES_LISTED)
    return f"it has no usable text on page{'s' * (len(pages) > 1)} {listed}{more}; {remedy}"


def described(
    contents: Iterable[tuple[SourceFile, Document | Outcome]],
) -> Iterator[Read | FileEnd]:
    """`contents` come from the reading processes; the librarian's metadata wins over a file's."""
    scans: list[int] = []  # pages of the file in hand
    remedy = None
    for source, content in contents:
        if isinstance(content, Document):
            scans += content.layout.pages_without_text
            remedy = content.layout.ocr_remedy
            content.metadata = replace(content.metadata, **source.options.metadata)
            yield Read(source, content)
            continue
        known = source.known
        if content.state == "skipped" and known and (known.state == "indexed" or known.model):
            fault = Outcome("failed", "it has turned into something unreadable; copy it again")
            content = Outcome("no_text", content.message) if content.has_heir else fault
        elif content.state == "indexed" and scans:
            content = replace(content, message=_lacking_text(scans, remedy), needs_ocr=True)
        scans = []
        yield FileEnd(source, content)


def route(items: Iterable[Read | FileEnd], router: Router) -> Iterator[Routed | Finished | FileEnd]:
    """Find each document's languages and their models; one that has none is finished as it is."""
    for item in items:
        if isinstance(item, FileEnd):
            yield item
            continue
        parts = router.parts_of(item.source, item.document)
        if any(part.model for part in parts):
            yield Routed(item.source, item.document, parts)
        else:
            yield Finished(item.source, item.document, parts, {})


_Cut = Passage | Finished | FileEnd


def _cut(items: Iterable[Routed | Finished | FileEnd]) -> Iterator[tuple[_Cut, str]]:
    """Each passage comes with its text, unless an earlier one is already waiting for that."""
    # An answer lives until the recorder has committed it; from then on the index has it.
    answers = WeakValueDictionary[str, Answer]()
    for item in items:
        if not isinstance(item, Routed):
            yield item, ""
            continue
        passages = passages_of(item.document.text, item.parts)
        for start, end, model in passages:
            text = item.document.text[start:end]
            new = Answer(digest_of(model.version, text))
            answer = answers.setdefault(new.digest, new)
            is_last = start == passages[-1][0]
            yield Passage(item, start, end, model, answer, is_last), text if answer is new else ""


def _recalled(pieces: Iterable[tuple[_Cut, str]], index: Connection) -> Iterator[tuple[_Cut, str]]:
    """The same, without the text of passages whose answer the index has."""
    for pack in packed(pieces, _CHARACTERS_PER_LOOKUP):
        asked = {p.answer.digest: p.answer for p, text in pack if text and isinstance(p, Passage)}
        for digest, tagging in taggings.find(index, asked).items():
            asked[digest].value = tagging
        for piece, text in pack:
            yield piece, "" if isinstance(piece, Passage) and piece.answer.value else text


def _model_of(piece: _Cut) -> Path:
    assert isinstance(piece, Passage)
    return piece.model.folder


def tag(
    items: Iterable[Routed | Finished | FileEnd],
    index: Connection,
    pool: Callable[[Path], Pool],
    run_id: int,
    report: Report,
) -> Iterator[list[_Cut]]:
    """A task at a time, with every passage answered."""
    for results in tag_in_order(_recalled(_cut(items), index), pool, _model_of):
        for piece, result in results:
            if isinstance(piece, Passage) and piece.answer.value is None:
                piece.answer.value = (
                    result
                    if isinstance(result, Failure)
                    else Tagging(report.backend or "", run_id, result)
                )
        yield [piece for piece, _ in results]


def _whole(of: Routed, answered: list[tuple[Passage, Tagging]]) -> Finished:
    document = of.document
    found = join_passages(
        document.text,
        ((passage.start, tagging.mentions) for passage, tagging in answered),
        {passage.start for passage, _ in answered if passage.model.multilingual_words},
    )
    document.mentions = merge_mentions(document.mentions, found)
    used = {passage.answer.digest: tagging for passage, tagging in answered}
    return Finished(of.source, document, of.parts, used)


def join(tasks: Iterable[list[_Cut]]) -> Iterator[list[_Cut]]:
    """Each document follows its passages, which go on too, so that a long book can be resumed."""
    passages: list[Passage] = []  # of the document in hand
    failure: Failure | None = None  # of the file in hand
    for task in tasks:
        joined: list[_Cut] = []
        for piece in task:
            if isinstance(piece, FileEnd) and failure:
                piece, failure = piece.failed(failure.cause), None
            joined.append(piece)
            if not isinstance(piece, Passage):
                continue
            passages.append(piece)
            failure = piece.answer.value if isinstance(piece.answer.value, Failure) else failure
            if piece.is_last:
                answered = [
                    (p, p.answer.value) for p in passages if isinstance(p.answer.value, Tagging)
                ]
                if len(answered) == len(passages):
                    joined.append(_whole(piece.of, answered))
                passages = []
        yield joined
