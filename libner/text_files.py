"""Text and CSV files, as Excel, OpenRefine and people save them."""

import codecs
import csv
import io
import logging
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from libner.errors import LibnerError

Note = Callable[[str], None]

# Unrestricted, chardet takes £ and ’ for the letters of rare DOS and Mac code pages.
_CANDIDATES = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *(f"iso8859-{part}" for part in (*range(1, 10), *range(13, 17))),
    *("mac-roman", "koi8-r", "koi8-u", "gb18030", "big5", "euc-jp", "iso2022-jp"),
    *("shift_jis", "euc-kr"),
]
_WESTERN = "Windows-1252"
_HEAD_START = 0.03
_UNMISTAKABLE = ("utf-8", "UTF-8-SIG", "UTF-16", "UTF-32")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")

# Signs that valid UTF-8 may be something else: nulls, escapes, or markup that declares it.
_ODD_BYTES = bytes([*range(9), *range(14, 32), 127]) + b"<~"
_FIRST_LINES = 4096  # bytes

_DELIMITERS = ",;\t|"


class Guess(NamedTuple):
    encoding: str
    is_certain: bool  # the bytes or their markup say so, and no option is to overrule them


def _is_plainly_utf8(data: bytes) -> bool:
    """It spares most files from chardet, which takes longer than all the rest of reading a card."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    is_marked = data.startswith((codecs.BOM_UTF8, b"@charset")) or b"coding" in data[:_FIRST_LINES]
    return bool(data) and not is_marked and len(data.translate(None, _ODD_BYTES)) == len(data)


def guess_encoding(data: bytes) -> Guess:
    if _is_plainly_utf8(data):
        return Guess("utf-8", True)
    import chardet

    ranking = chardet.detect_all(
        data,
        ignore_threshold=True,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        include_encodings=_CANDIDATES,
    )
    # Sparse accents prove little, and a few words less, so the likeliest have a head start.
    start = {_WESTERN: _HEAD_START + 1 / (len(data) + 1), "MacRoman": _HEAD_START}
    best = max(ranking, key=lambda one: one["confidence"] + start.get(one["encoding"] or "", 0))
    encoding = best["encoding"] or "utf-8"
    if encoding == _WESTERN:  # chardet's name for ASCII too, and one that pages declare falsely
        return Guess("utf-8", True) if data.isascii() else Guess(encoding, False)
    is_declared = best["mime_type"] in ("text/html", "text/xml")
    return Guess(encoding, is_declared or best["encoding"] in _UNMISTAKABLE)


def decode_chunks(
    sample: bytes, chunks: Iterable[bytes], note: Note, encoding: str | None = None
) -> Iterator[str]:
    """`encoding` overrules a guess from `sample`. What is doubtful is passed to `note`."""
    guess, is_certain = guess_encoding(sample)
    if not (is_certain or encoding or guess == "utf-8"):
        note(f"it is not UTF-8, and was read as {guess}, which is a guess")
    chosen = encoding if encoding and not is_certain else guess
    for text in codecs.iterdecode(chunks, chosen, "replace"):
        if "\ufffd" in text:
            note(f"read as {chosen}, it has stray bytes, which stand as U+FFFD")
        yield text


def decode(data: bytes, name: object = "the text", encoding: str | None = None) -> str | None:
    """The text of a file that no run reports on, such as a sheet; None if it is binary."""
    notes: dict[str, None] = {}
    text = "".join(decode_chunks(data, [data], notes.setdefault, encoding))
    if is_binary(text):
        return None
    for note in notes:
        logging.getLogger(__name__).warning(
            "note: %s: %s; if letters are wrong, save it as UTF-8", name, note
        )
    return text


def is_binary(text: str) -> bool:
    start = text[: 1 << 16]
    content = start.rstrip("\0") or start  # old copying tools padded files to a whole block
    return len(_CONTROL.findall(content)) > 1 + len(content) // 50


def encoding_named(name: str) -> str:
    """One spelling for each encoding that a user may name; `auto` asks for a guess."""
    if name == "auto":
        return name
    try:
        b"a".decode(name, "replace")  # Python's codecs include some that yield no text
    except (LookupError, ValueError) as error:
        raise LibnerError(
            f"{name!r} is no known encoding; give one such as utf-8, windows-1251 or mac-roman"
        ) from error
    known = codecs.lookup(name).name
    return f"{known}-le" if known in ("utf-16", "utf-32") else known  # a mark would overrule it


def markup_codec(xml: bytes) -> str:
    """A codec through which XML's ASCII signs can be edited, and all else passes unharmed."""
    wide = {b"\xff\xfe": "le", b"<\0": "le", b"\xfe\xff": "be", b"\0<": "be"}.get(xml[:2])
    return f"utf-16-{wide}" if wide else "latin-1"


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise LibnerError(f"{path} cannot be read ({error.strerror}); check the path") from error
    text = decode(data, path, encoding)
    if text is None:
        raise LibnerError(f'{path} is not a CSV file; in Excel, save it as "CSV UTF-8"')
    return list(io.StringIO(unicodedata.normalize("NFC", text).rstrip("\x1a"), newline=None))


def _heading(cell: str) -> str:
    """`New Name` and `newName` are `new_name`."""
    return "_".join(re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell).lower()))


class Header(NamedTuple):
    line: int
    delimiter: str
    headings: list[str]
    fields: list[str]  # "" for a column that is not ours


def find_header(
    path: Path, lines: list[str], fields: Mapping[str, str], suffices: Callable[[set[str]], bool]
) -> Header | None:
    """The first line with enough of `fields`, which gives the field for each known heading."""
    for number, line in enumerate(lines, 1):
        for delimiter in _DELIMITERS:
            headings = list(map(_heading, next(csv.reader([line[:9999]], delimiter=delimiter))))
            known = [fields[heading] for heading in headings if heading in fields]
            if suffices(set(known)):
                if len(set(known)) < len(known):
                    raise LibnerError(f"{path}, line {number}: a column is named twice; keep one")
                return Header(number, delimiter, headings, [fields.get(h, "") for h in headings])
    return None


def read_rows(path: Path, lines: list[str], header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and the filled cells of each row below the header."""
    above, delimiter, headings, fields = header
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            line = above + reader.line_num
            if any(cell.strip() for cell in row[len(fields) :]):
                raise LibnerError(
                    f"{path}, line {line}: there are more cells than columns; "
                    f"put quotes around values that hold {delimiter!r}"
                )
            pairs = zip(fields, map(str.strip, row), strict=False)
            cells = {field: cell for field, cell in pairs if field and cell}
            if cells and not all(_heading(c) == h for c, h in zip(row, headings, strict=False)):
                yield line, cells
    except csv.Error as error:
        where = f"{path}, line {above + reader.line_num}"
        raise LibnerError(f"{where}: {error}; check the quotes in that row") from error
