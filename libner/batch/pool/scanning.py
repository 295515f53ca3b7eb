"""Have Tesseract read pages side by side: what a pool offers for it, and the same without Ray."""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Protocol

from libner.readers.ocr import Answer
from libner.readers.ocr.tesseract import read_image


class Scanner(Protocol):
    def submit_page(self, key: str, image: bytes, models: str) -> int:
        """Give the number of pages that are read at once."""

    def pages_read(self, patience: float) -> list[tuple[str, Answer]]:
        """Those that have been since the last call, by their keys."""


class LocalScanner:
    def __init__(self, cores: int) -> None:
        self._cores, self._threads = cores, ThreadPoolExecutor(cores)
        self._keys: dict[Future[Answer], str] = {}

    def submit_page(self, key: str, image: bytes, models: str) -> int:
        self._keys[self._threads.submit(read_image, image, models)] = key
        return self._cores

    def pages_read(self, patience: float) -> list[tuple[str, Answer]]:
        done = wait(self._keys, patience, FIRST_COMPLETED).done
        return [(self._keys.pop(future), future.result()) for future in done]

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
