"""Which version of each reader is today's, and which older ones gave out private text.

All readers draw their numbers from one count, so a stored number can be compared with any of them.
"""

from collections.abc import Iterable
from typing import NamedTuple


class _Versions(NamedTuple):
    changed: int  # when it last changed what it yields
    privacy_fixed: int = 0  # what an older one read is read again unasked


_BY_FORMAT = {
    "abbyy": _Versions(2, privacy_fixed=2),
    "alto": _Versions(3),
    "csv": _Versions(4),
    "dc": _Versions(2, privacy_fixed=2),
    "djvu": _Versions(2),
    "docx": _Versions(2, privacy_fixed=2),
    "ead": _Versions(3, privacy_fixed=2),
    "epub": _Versions(2, privacy_fixed=2),
    "hocr": _Versions(3),
    "html": _Versions(2, privacy_fixed=2),
    "image": _Versions(3),
    "jats": _Versions(2, privacy_fixed=2),
    "jsonl": _Versions(2),
    "mail": _Versions(4),
    "marc": _Versions(2, privacy_fixed=2),
    "mets": _Versions(3, privacy_fixed=2),
    "mods": _Versions(2, privacy_fixed=2),
    "office": _Versions(4),
    "page": _Versions(3, privacy_fixed=2),
    "pdf": _Versions(3, privacy_fixed=2),
    "tei": _Versions(3, privacy_fixed=2),
    "text": _Versions(2),
    "transcript": _Versions(4),
    "xml": _Versions(2, privacy_fixed=2),
}
CHANGED_IN = {name: versions.changed for name, versions in _BY_FORMAT.items()}
PRIVACY_FIXED_IN = {name: versions.privacy_fixed for name, versions in _BY_FORMAT.items()}
READER_VERSION = max(CHANGED_IN.values())
_MAIL_SINCE = 4


def is_before(versions: dict[str, int], version: int | None, formats: Iterable[str]) -> bool:
    return any((version or 0) < versions.get(name, 0) for name in formats)


def would_take_mail_for_text(version: int | None) -> bool:
    """Its documents then hold every header, Bcc too."""
    return (version or 0) < _MAIL_SINCE
