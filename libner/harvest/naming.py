"""Names of files and folders for remote identifiers, which may hold anything."""

import base64
import hashlib
import re

from anyascii import anyascii


def mark(text: str, length: int = 16) -> str:
    """A digest in one case, with no 0, 1, 8 or 9 that a reader might take for a date."""
    digest = hashlib.sha256(text.encode(errors="surrogatepass")).digest()
    return base64.b32encode(digest).decode().lower()[:length]


def slug(text: str, length: int = 60) -> str:
    return re.sub(r"[^A-Za-z0-9_]+", "-", anyascii(text[-1000:]))[-length:].strip("-")


def name_for(identifier: str) -> str:
    """Legible, never hidden, and distinct even on a disk that ignores case."""
    legible = slug(re.sub(r"\A\w+://[^/]*|/manifest(\.json)?\Z", "", identifier))
    return f"{legible}-{mark(identifier)}".lstrip("-")
