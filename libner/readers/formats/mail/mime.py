"""Messages as the Internet carries them, alone in a file or one after another in a mailbox."""

import binascii
import codecs
import email
import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from email import errors, policy, utils
from email.message import Message

from libner.readers.formats.mail.bodies import Body
from libner.readers.formats.mail.letters import Attachment, Correspondent, Letter
from libner.readers.members import check_depth
from libner.readers.source import Source

_MEMORY_PER_BYTE = 8
_LONGEST_FIELD = 20_000  # the library's time grows faster than a field's length
_SEPARATOR = re.compile(
    rb"From (?:.{0,300}\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +\w+ +\w+ .*\d:\d\d.*|\S*)\s*"
)
_FIELD = re.compile(rb">?From |[\w.-]+:")
_BLANK_LINE = re.compile(rb"\n\r?\n|\r\r")
_APPLE_LENGTH = re.compile(rb"(\d{1,12}) *\r?\n")
_EXPUNGED = 0x8  # in Thunderbird, which keeps deleted mail until a folder is compacted
_MACHINERY = re.compile(
    r"application/((x-)?pkcs7-signature|pgp-(signature|keys|encrypted)|applefile)"
    r"|message/(delivery-status|disposition-notification|external-body)"
    r"|text/(rfc822-headers|calendar|(x-)?vcard|css)"
)
_ENCRYPTED = re.compile(r"multipart/encrypted|application/(x-)?pkcs7-mime")
_SEE_THE_HTML = re.compile(r"(?i)\bhtml\b|\bbrowser\b|\bview\b.{0,40}\bonline\b")
_LONGEST_STUB = 400
_SUPERSETS = {"gb2312": "gb18030", "ks_c_5601-1987": "cp949", "shift_jis": "cp932"}
_UUENCODED = re.compile(r"^begin [0-7]{3,4} ([^\r\n]+)\r?\n((?:[ -`]*+\r?\n)++)end\b", re.MULTILINE)
_ENCRYPTED_NOTE = "its text is encrypted or sealed, and was left out"


def is_mailbox(source: Source) -> bool:
    return next(filter(bytes.strip, _lines(source)), b"").startswith(b"From ")


def messages(source: Source) -> Iterator[bytes | None]:
    """Each in turn, or None for one that is too large to hold."""
    largest, is_several = source.limits.memory_bytes // _MEMORY_PER_BYTE, is_mailbox(source)
    held: list[bytes] = []
    size, above = 0, b""
    for line in _lines(source):
        # Not every program escapes a "From " that begins a line of the text.
        if (
            is_several
            and above[:5] == b"From "
            and _SEPARATOR.fullmatch(above)
            and _FIELD.match(line)
        ):
            if size > len(above):
                yield b"".join(held[:-1]) if size <= largest else None
            held, size = [above], len(above)
        above = line
        if held or line.strip():
            size += len(line)
            if size <= largest:
                held.append(line)
    yield b"".join(held) if size <= largest else None


def _lines(source: Source) -> Iterator[bytes]:
    is_wide = b"\0" in source.head[:4]  # saved again as UTF-16
    pending: list[bytes] = []
    for at, chunk in enumerate(
        map(str.encode, source.text_chunks()) if is_wide else source.chunks()
    ):
        pending.append(chunk if at else chunk.removeprefix(codecs.BOM_UTF8))
        if b"\n" in chunk or b"\r" in chunk:
            *whole, rest = b"".join(pending).splitlines(keepends=True)
            yield from whole
            pending = [rest]
    yield b"".join(pending)


class _Policy(policy.Compat32):
    """The old policy is quick, and takes any header. It leaves raw bytes to us."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return re.sub(r"[\r\n]+", "", value[:_LONGEST_FIELD])


def letter_of(source: Source, data: bytes) -> Letter:
    if length := _APPLE_LENGTH.match(data):  # Apple Mail's own notes follow the message
        data = data[length.end() : length.end() + int(length[1])]
    message = email.message_from_bytes(_with_header_mended(data), policy=_Policy())
    letter = _letter(source, message, source.depth)
    letter.day = letter.day or day_of((message.get_unixfrom() or "").split(" ", 2)[-1])
    return letter


def _with_header_mended(data: bytes) -> bytes:
    """The library would end the header at a line that was wrapped without an indent."""
    data = re.sub(rb"\r+\n?", b"\n", data) if b"\r\r\n" in data[:1000] else data
    end = blank.start() if (blank := _BLANK_LINE.search(data)) else len(data)
    lines = data[:end].splitlines(keepends=True)
    last = max((at for at, line in enumerate(lines) if _FIELD.match(line)), default=0)
    mended = (
        line if _FIELD.match(line) or line[:1] in b" \t" else b" " + line for line in lines[:last]
    )
    return b"".join([*mended, *lines[last:], data[end:]])


def _letter(source: Source, message: Message, depth: int) -> Letter:
    check_depth(source, depth)
    header = _Header(source, message)
    letter = Letter(
        subject=header.text("subject"),
        sender=header.sender(),
        recipients=header.recipients(),
        day=day_of(header.raw("date")) or day_of(header.raw("received").rpartition(";")[2]),
        identifier=header.raw("message-id").strip(),
        is_reply="in-reply-to" in message,
        is_withheld=_is_withheld(header),
    )
    if not letter.is_withheld:
        _collect(source, message, letter, depth)
    return letter


def day_of(written: str) -> date | None:
    """As the sender's own clock had it."""
    with suppress(ValueError, OverflowError, LookupError):
        if parts := utils.parsedate_tz(written):
            return date(parts[0] + 1900 * (parts[0] < 200), parts[1], parts[2])
        if day := re.match(r"\s*(\d{4}-\d\d-\d\d)", written):
            return date.fromisoformat(day[1])
        if timeless := utils.parsedate_tz(f"{written} 00:00"):
            return date(*timeless[:3])
    return None


class _Header:
    def __init__(self, source: Source, message: Message) -> None:
        self._source, self._message = source, message

    def _decoded(self, value: str) -> str:
        if value.isascii() and "\x1b" not in value:  # Japanese shifts by escapes
            return value
        data = value.encode("utf-8", "surrogateescape")
        return decoded(self._source, data, self._message.get_content_charset())

    def raw(self, name: str) -> str:
        return self._decoded(self._message.get(name, ""))

    def text(self, name: str) -> str:
        return _words(self.raw(name))

    def sender(self) -> Correspondent:
        """Its name may hold a comma without quotes, which the library takes for a second sender."""
        written = (self.raw("from") or self.raw("sender"))[:1000]
        name, bracket, address = written.rpartition("<")
        if bracket:
            address = address.partition(">")[0].strip() if "@" in address else ""
            return Correspondent(_words(utils.unquote(name.strip())), address)
        if "@" not in written and " at " not in written:
            return Correspondent(_words(written))
        address, _, name = written.partition("(")
        return Correspondent(_words(name.strip().removesuffix(")")), address.strip())

    def recipients(self) -> list[Correspondent]:
        lists = (
            self._decoded(one) for name in ("to", "cc") for one in self._message.get_all(name, [])
        )
        pairs = (pair for one in lists for pair in utils.getaddresses([one]))
        return [Correspondent(_words(name), address) for name, address in pairs]

    def filename(self) -> str:
        return _words(self._decoded(self._message.get_filename() or ""))


def _words(value: str) -> str:
    """With its encoded words decoded."""
    return str(policy.default.header_factory("subject", value)) if "=?" in value else value


def _is_withheld(header: _Header) -> bool:
    status = re.fullmatch(r"[\da-fA-F]{4}", header.raw("x-mozilla-status").strip())
    is_deleted = (status and int(status[0], 16) & _EXPUNGED) or "D" in header.raw("x-status")
    return bool(is_deleted or re.search("(?i)private|confidential", header.raw("sensitivity")))


def decoded(source: Source, data: bytes, charset: str | None) -> str:
    """Mail that claims ASCII or Latin-1 is as often in UTF-8 or Windows-1252."""
    stated = _SUPERSETS.get(charset or "") or _known(charset)
    is_western = not stated or codecs.lookup(stated).name in ("iso8859-1", "cp1252")
    if is_western:
        with suppress(UnicodeDecodeError):
            return data.decode()
    if not stated:
        return source.read_text(data)
    text = data.decode(stated, "replace")
    # One stray byte among sound letters is damage; nothing but stray bytes is a false claim.
    is_false = "\ufffd" in text and text.replace("\ufffd", "").isascii()
    return source.read_text(data) if is_false else text


def _collect(source: Source, part: Message, letter: Letter, depth: int, level: int = 0) -> None:
    source.limits.check_nesting(level)
    kind = part.get_content_type()
    if _ENCRYPTED.fullmatch(kind):
        letter.remarks.append(_ENCRYPTED_NOTE)
    elif _MACHINERY.fullmatch(kind):
        return
    elif not part.is_multipart():
        _collect_leaf(source, part, letter)
    elif kind == "multipart/alternative":
        _collect_best(source, _children(part), letter, depth, level)
    elif kind.startswith("message/"):
        letter.attachments += [
            _enclosed(source, part, inner, depth + 1) for inner in _children(part)
        ]
    else:
        for inner in _children(part):
            _collect(source, inner, letter, depth, level + 1)
    if any(isinstance(defect, errors.CloseBoundaryNotFoundDefect) for defect in part.defects):
        letter.remarks.append("it is cut off, so its end may be missing")


def _children(part: Message) -> list[Message]:
    return [inner for inner in part.get_payload() if isinstance(inner, Message)]


def _enclosed(source: Source, part: Message, inner: Message, depth: int) -> Letter | Attachment:
    """Some programs encode an enclosed message, against the standard."""
    if "base64" in part.get("content-transfer-encoding", "").lower() and not inner.keys():
        inner["Content-Transfer-Encoding"] = "base64"
        return Attachment(_Header(source, part).filename() or "message.eml", _payload(inner))
    return _letter(source, inner, depth)


def _collect_best(
    source: Source, forms: list[Message], letter: Letter, depth: int, level: int
) -> None:
    """Plain text marks its quotations best, unless it only says to look at the HTML."""
    drafts = [Letter() for _ in forms]
    for form, draft in zip(forms, drafts, strict=True):
        _collect(source, form, draft, depth, level + 1)
        letter.attachments += draft.attachments  # Apple Mail puts them in the HTML form alone
        letter.remarks += draft.remarks

    def merit(draft: Letter) -> tuple[bool, bool, bool]:
        text = "".join(body.text for body in draft.bodies).strip()
        is_html = any(body.is_html for body in draft.bodies)
        is_stub = not is_html and len(text) < _LONGEST_STUB and _SEE_THE_HTML.search(text)
        return bool(text), not is_stub, not is_html

    letter.bodies += max(drafts, key=merit).bodies if drafts else []


def _payload(part: Message) -> bytes:
    if stated := part.get("content-transfer-encoding"):
        part.replace_header("content-transfer-encoding", stated.strip())
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _collect_leaf(source: Source, part: Message, letter: Letter) -> None:
    kind, name, data = part.get_content_type(), _Header(source, part).filename(), _payload(part)
    is_attached = part.get_content_disposition() == "attachment" or bool(name)
    if any(isinstance(defect, errors.InvalidBase64LengthDefect) for defect in part.defects):
        data = binascii.a2b_base64(re.sub(rb"[^A-Za-z\d+/]", b"", data)[:-1] + b"==")
        letter.remarks.append("a part of it is damaged or cut off")
    is_text = kind in ("text/plain", "text/html", "text/enriched") or kind.startswith("multipart/")
    if is_text and not is_attached:
        text = decoded(source, data, part.get_content_charset())
        if str(part.get_param("delsp")).lower() == "yes":
            text = re.sub(r"(?m)^(?!>)(.*) \r?\n(?!>)", r"\1", text)
        if "-----BEGIN PGP MESSAGE" in text:
            letter.remarks.append(_ENCRYPTED_NOTE)
        letter.attachments += map(_uudecoded, _UUENCODED.finditer(text))
        letter.bodies.append(Body(_UUENCODED.sub("", text), kind in ("text/html", "text/enriched")))
    elif not _is_decoration(part):
        name = name or f"attachment{mimetypes.guess_extension(kind) or ''}"
        letter.attachments.append(Attachment(name, data, _known(part.get_content_charset())))


def _is_decoration(part: Message) -> bool:
    """A picture that the text shows, such as a logo."""
    is_called = "content-id" in part and part.get_content_disposition() != "attachment"
    return part.get_content_maintype() == "image" and is_called


def _known(charset: str | None) -> str | None:
    with suppress(LookupError, ValueError):
        if charset and charset != "us-ascii":
            b"a".decode(charset, "replace")
            return charset
    return None


def _uudecoded(block: re.Match[str]) -> Attachment:
    part = Message()
    part["Content-Transfer-Encoding"] = "x-uuencode"
    part.set_payload(block[0].encode("ascii", "replace").decode())
    return Attachment(block[1].strip(), _payload(part))
