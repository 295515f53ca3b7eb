"""Bytes to text, for every file that does not declare its own encoding."""

from charset_normalizer import from_bytes

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # strictest first; unrestricted, £ is read as Ł


def decode(data: bytes) -> str | None:
    """The text of UTF-8, UTF-16 or Windows-1252 bytes, or None if they are none of these."""
    # The library's own threshold and ranking go by how tidy a text looks, which poor OCR is not.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    best = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    return None if best is None else str(best)
