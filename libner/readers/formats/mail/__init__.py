"""E-mail: a document for each message, and those of its attachments."""

from collections.abc import Iterator

from libner.documents import Document
from libner.readers.formats.mail import mime, outlook
from libner.readers.formats.mail.letters import documents_of
from libner.readers.members import Members
from libner.readers.sniffing import kind_of
from libner.readers.source import ArchiveLimitError, Source, UnreadableError


def read(source: Source) -> Iterator[Document]:
    members, found = Members(source), False
    if kind_of(source) == "#outlook":
        documents = documents_of(source, outlook.letter_of(source), None, members)
    else:
        documents = _from_mime(source, members)
    for document in documents:
        found = True
        yield document
    members.finish(found)


def _from_mime(source: Source, members: Members) -> Iterator[Document]:
    is_mailbox = mime.is_mailbox(source)
    for number, data in enumerate(mime.messages(source), 1):
        try:
            if data is None:
                raise source.limits.memory_refusal
            letter = mime.letter_of(source, data)
            yield from documents_of(source, letter, letter.key if is_mailbox else None, members)
        except (ArchiveLimitError, OSError):  # of the archive or the disk that it lies in
            raise
        except UnreadableError as error:
            members.fail(f"message {number}", str(error))
        except RecursionError:
            members.fail(f"message {number}", "its parts are nested too deep; save it afresh")
        except Exception as error:  # the library has no one error for a malformed message
            members.fail(f"message {number}", f"it is malformed ({error!r:.200}); save it afresh")
