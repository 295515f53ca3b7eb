"""Why a file yields no documents. Messages give cause and remedy, but not the file's name."""


class UnreadableError(Exception):
    """The file is corrupt, cut off, encrypted or past a limit."""


class UnsupportedError(Exception):
    """The file is of a kind that libner does not read."""


class NoTextError(Exception):
    """The file is sound but holds no text."""

    def __init__(self, message: str, needs_ocr: bool = False) -> None:
        super().__init__(message)
        self.needs_ocr = needs_ocr
