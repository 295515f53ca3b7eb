"""Bytes to text, for every file that does not declare its own encoding."""

from charset_normalizer import from_bytes


def decode(data: bytes) -> str | None:
    """The text of UTF-8, UTF-16 or Windows-1252 bytes, or None if they are none of these."""
    # Left unrestricted, the library reads £ as Ł; at its default threshold it refuses poor OCR.
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    return None if best is None else str(best)
