"""Page images to words with boxes."""

from typing import Protocol


class Recogniser(Protocol):
    """Gives the words of page images."""
