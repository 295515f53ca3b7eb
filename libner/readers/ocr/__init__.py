"""Page images to words with boxes.

A reader hands its `pictures` to `pages.recognise`. The run's `Recogniser` recalls each, or has
`tesseract` read it in the right `languages`, and `words` makes a page of the answer.
`neighbours` tells which images and files of text belong together.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

from libner.readers.ocr.languages import Languages


class Unread(NamedTuple):
    cause: str


class Scan(NamedTuple):
    number: int  # of its page
    digest: str  # of its content
    image: Callable[[], bytes | Unread]  # for Tesseract; call it before the next scan is made


Answer = str | Unread  # Tesseract's table of words, or why there is none


class Recogniser(Protocol):
    """Gives the words of page images."""

    languages: Languages

    def recognise(self, scans: Iterable[Scan], models: str) -> dict[int, Answer]:
        """By page number. `models` are Tesseract's, joined by plus signs."""
