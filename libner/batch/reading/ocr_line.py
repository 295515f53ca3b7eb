"""A reading process's end of its line to the `ocr_desk`, and what is said on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import NamedTuple

from libner.readers.ocr import Answer, Scan, Unread
from libner.readers.ocr.languages import Languages
from libner.stamps import digest_of


class Question(NamedTuple):
    """The reply says whether the desk wants the `Picture`."""

    number: int
    key: str
    can_be_read: bool


class Picture(NamedTuple):
    number: int
    key: str
    models: str
    image: bytes | Unread


class Collect(NamedTuple):
    """The reply has the answer for each page since the last time."""


@dataclass
class OcrLine:
    languages: Languages
    desk: Connection

    def recognise(self, scans: Iterable[Scan], models: str) -> dict[int, Answer]:
        can_be_read = not self.languages.missing(models.split("+"))
        try:
            for scan in scans:
                key = digest_of(scan.digest, models)
                self.desk.send(Question(scan.number, key, can_be_read))
                if self.desk.recv():
                    self.desk.send(Picture(scan.number, key, models, scan.image()))
        finally:  # or a page would be left on the line, and be taken for the next file's
            self.desk.send(Collect())
            answers: dict[int, Answer] = self.desk.recv()
        return answers
