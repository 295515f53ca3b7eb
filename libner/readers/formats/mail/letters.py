"""One message, whichever format it came in, and the documents that it makes."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from libner.documents import Document
from libner.readers.agents import type_of_agent
from libner.readers.cleaning import clean_line
from libner.readers.formats.mail.bodies import Body, own_text
from libner.readers.formats.text import spans_of_text
from libner.readers.members import Members
from libner.readers.source import Source
from libner.readers.spans import PARAGRAPH_END, Name, Span, compose, describe

_LONGEST_SUBJECT_SHOWN = 60
# What lists and offices add to a name: "Ann Lee via Lib-L", "Lee, Ann (Archives)".
_ADDITION = re.compile(r" via .*| [-–|] .*| ?\([^()]*\)| ?\[[^\[\]]*\]|/\S+/.*")


class Correspondent(NamedTuple):
    name: str
    address: str = ""

    @property
    def own_name(self) -> str | None:
        name = _ADDITION.sub("", (clean_line(self.name) or "")[:200]).strip("'\" ")
        return name if name and not re.search(r"\S@\S|^/", name) else None

    @property
    def type(self) -> str | None:
        """A brand may look like a person, but is a lone word or the name of its own domain."""
        name = self.own_name or ""
        mailbox, _, domain = self.address.lower().partition("@")
        first, _, rest = name.lower().partition(" ")
        is_brand = not rest or first in domain.split(".") or re.search("no.?t?.?reply", mailbox)
        type_ = type_of_agent(name)
        return None if type_ == "PER" and is_brand else type_


class Attachment(NamedTuple):
    name: str
    data: bytes
    encoding: str | None = None


@dataclass
class Letter:
    """It has no place for those who got a blind copy."""

    subject: str = ""
    sender: Correspondent = Correspondent("")  # noqa: RUF009 (a tuple)
    recipients: list[Correspondent] = field(default_factory=list)
    day: date | None = None
    identifier: str = ""
    is_reply: bool = False
    is_withheld: bool = False  # deleted, or marked as private
    bodies: list[Body] = field(default_factory=list)
    attachments: list["Attachment | Letter"] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        """Not its place in a mailbox, nor its flags. Some programs use one Message-ID twice."""
        facts = [self.identifier, *self.subject.split(), self.sender.address, str(self.day)]
        if not self.identifier:
            facts += [" ".join(body.text.split()) for body in self.bodies]
        return hashlib.sha256("\n".join(facts).encode(errors="replace")).hexdigest()[:16]


def documents_of(
    source: Source, letter: Letter, record: str | None, members: Members
) -> Iterator[Document]:
    """The message, and then what is attached to it, whose records begin with its own."""
    shown = f"the message {(clean_line(letter.subject) or '')[:_LONGEST_SUBJECT_SHOWN]!r}"
    if letter.is_withheld:
        members.remark(f"the message {letter.key}", "it is deleted or private, and was left out")
        return
    for remark in letter.remarks:
        members.remark(shown, remark)
    message = _document(source, letter, record)
    yield message
    prefix = f"{record}/" if record else ""
    for attached in letter.attachments:
        if isinstance(attached, Letter):
            yield from documents_of(source, attached, prefix + attached.key, members)
            continue
        name = re.split(r"[/\\]", attached.name)[-1] or "attachment"
        data, encoding = attached.data, attached.encoding
        for document in members.read(name, len(data), [data], encoding, shown, prefix):
            document.record = f"{prefix}{document.record}"
            own = document.metadata
            if not (own.date or own.date_text or document.is_description):
                own.date, own.date_text = message.metadata.date, message.metadata.date_text
            yield document


def _document(source: Source, letter: Letter, record: str | None) -> Document:
    """Addresses stay out of the text, where they would be taken for names."""
    spans = [Span(clean_line(letter.subject) or ""), PARAGRAPH_END]
    if sender := letter.sender.own_name:
        name = Name(type_, role="creator") if (type_ := letter.sender.type) else None
        spans += [Span("From: "), Span(sender, name), PARAGRAPH_END]
    if names := dict.fromkeys(name for one in letter.recipients if (name := one.own_name)):
        spans += [Span(f"To: {'; '.join(names)}"), PARAGRAPH_END]
    recipients = [" ".join(one) for one in letter.recipients]
    spans += spans_of_text(
        own_text(source, letter.bodies, letter.subject, letter.is_reply, recipients)
    )
    metadata = describe(
        source,
        creators=[sender or letter.sender.address],
        date=letter.day.isoformat() if letter.day else None,
        identifier=letter.identifier.strip("<> "),
    )
    metadata.title = clean_line(letter.subject)  # with its last stop, unlike a catalogue's title
    return compose("mail", spans, metadata, record)
