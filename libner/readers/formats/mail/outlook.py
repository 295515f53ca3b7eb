"""Outlook's .msg files."""

import email
import re

import olefile
from compressed_rtf import decompress
from oxmsg.properties import Properties
from oxmsg.storage import Storage
from striprtf.striprtf import rtf_to_text

from libner.readers.containers import COMPOUND_DAMAGE, COMPOUND_DAMAGED
from libner.readers.formats.mail.bodies import Body
from libner.readers.formats.mail.letters import Attachment, Correspondent, Letter
from libner.readers.formats.mail.mime import day_of, decoded
from libner.readers.members import check_depth
from libner.readers.source import Source, UnreadableError

_MEMORY_PER_BYTE, _MEMORY_PER_BYTE_OF_RTF = 3, 40
_UNSEEN = re.compile(r"(?<!\\)\\(v|deleted)1?(?![a-z\d])")  # hidden text and tracked deletions
# Where the properties begin: in the file, in an enclosed message, and in anything else.
_IN_FILE, _IN_ENCLOSED, _IN_PART = 32, 24, 8
_ENCLOSED = "__substg1.0_3701000D"

_SENSITIVITY, _SUBJECT, _HEADERS = 0x0036, 0x0037, 0x007D
_SENT, _DELIVERED = 0x0039, 0x0E06
_SENDER_NAMES, _SENDER_ADDRESSES = (0x0042, 0x0C1A), (0x5D02, 0x5D01, 0x0065, 0x0C1F)
_BODY, _RTF, _HTML, _MESSAGE_ID, _IN_REPLY_TO = 0x1000, 0x1009, 0x1013, 0x1035, 0x1042
_RECIPIENT_TYPE, _DISPLAY_NAME = 0x0C15, 0x3001
_DATA, _FILE_NAMES, _MIME_TYPE, _CONTENT_ID = 0x3701, (0x3707, 0x3704, 0x3001), 0x370E, 0x3712
_TO_AND_CC, _PRIVATE_AND_CONFIDENTIAL = (1, 2), (2, 3)


def letter_of(source: Source) -> Letter:
    source.limits.check_memory(source.unpacked_size * _MEMORY_PER_BYTE)
    try:
        with olefile.OleFileIO(source.seekable()) as file:
            storage = Storage.from_ole(file)
        return _letter(source, storage, _IN_FILE, source.depth)
    except COMPOUND_DAMAGE as error:
        raise UnreadableError(COMPOUND_DAMAGED) from error


def _text(properties: Properties, *numbers: int) -> str:
    return next(filter(None, map(properties.str_prop_value, numbers)), "").rstrip("\0")


def _letter(source: Source, storage: Storage, offset: int, depth: int) -> Letter:
    check_depth(source, depth)
    own = Properties(storage, offset)
    header = email.message_from_string(_text(own, _HEADERS))
    moment = own.date_prop_value(_SENT) or own.date_prop_value(_DELIVERED)
    address = _text(own, *_SENDER_ADDRESSES)
    people = (Properties(one, _IN_PART) for one in storage.iter_recipient_storages())
    letter = Letter(
        subject=_text(own, _SUBJECT),
        sender=Correspondent(_text(own, *_SENDER_NAMES), address if "@" in address else ""),
        recipients=[
            Correspondent(_text(one, _DISPLAY_NAME))
            for one in people
            if one.int_prop_value(_RECIPIENT_TYPE) in _TO_AND_CC
        ],
        day=day_of(str(header.get("date", ""))) or (moment.date() if moment else None),
        identifier=_text(own, _MESSAGE_ID),
        is_reply=bool(_text(own, _IN_REPLY_TO)),
        is_withheld=own.int_prop_value(_SENSITIVITY) in _PRIVATE_AND_CONFIDENTIAL,
    )
    _add_body(source, own, letter)
    for part in storage.iter_attachment_storages():
        try:
            _add_attachment(source, part, letter, depth)
        except (*COMPOUND_DAMAGE, UnreadableError):
            letter.remarks.append("an attachment is damaged or nested too deep, and was left out")
    return letter


def _add_body(source: Source, own: Properties, letter: Letter) -> None:
    """The plain text is Outlook's own rendering of any HTML, and has lost its quotations' marks."""
    if data := own.binary_prop_value(_HTML):
        letter.bodies.append(Body(decoded(source, data, own.body_encoding), is_html=True))
    elif text := _text(own, _HTML):
        letter.bodies.append(Body(text, is_html=True))
    elif (text := _text(own, _BODY)).strip():
        letter.bodies.append(Body(text))
    elif data := own.binary_prop_value(_RTF):
        source.limits.check_memory(len(data) * _MEMORY_PER_BYTE_OF_RTF)
        try:
            letter.bodies.append(Body(_plain_text(data)))
        except Exception:  # the library raises nothing more exact
            letter.remarks.append("its rich text is damaged, and was left out")


def _plain_text(compressed_rtf: bytes) -> str:
    """Not through LibreOffice, which would take seconds for each message."""
    rtf = _UNSEEN.sub(r"\\*", decompress(compressed_rtf).decode("latin-1"))
    # The library would add each link's address, by a pattern that can swallow the text between two.
    text: str = rtf_to_text(rtf.replace("{\\field{", "{\\field\n{"), errors="replace")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _add_attachment(source: Source, part: Storage, letter: Letter, depth: int) -> None:
    own = Properties(part, _IN_PART)
    kind, name = _text(own, _MIME_TYPE), _text(own, *_FILE_NAMES)
    shown_as = _text(own, _CONTENT_ID)  # a picture in the text, such as a logo
    enclosed = next((inner for inner in part.storages if inner.name == _ENCLOSED), None)
    if enclosed and any(one.name == "__properties_version1.0" for one in enclosed.streams):
        letter.attachments.append(_letter(source, enclosed, _IN_ENCLOSED, depth + 1))
    elif not any(shown_as and shown_as in body.text for body in letter.bodies):
        name = "signed.eml" if kind == "multipart/signed" else name
        letter.attachments.append(Attachment(name, own.binary_prop_value(_DATA) or b""))
