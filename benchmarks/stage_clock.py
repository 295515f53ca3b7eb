"""CPU time by stage, taken from the real code by wrapping its functions."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch


class StageClock:
    """Time counts for the innermost stage only, so the stages add up to the whole."""

    def __init__(self, now: Callable[[], float] = time.thread_time) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._open: list[str] = []
        self._now, self._since = now, now()

    def _charge(self) -> None:
        now = self._now()
        if self._open:
            self.seconds[self._open[-1]] += now - self._since
        self._since = now

    def timed(self, stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any, **options: Any) -> Any:
            self._charge()
            self._open.append(stage)
            try:
                return function(*arguments, **options)
            finally:
                self._charge()
                self._open.pop()

        return wrapper

    def watching(self, stage: str, owner: Any, name: str) -> AbstractContextManager[Any]:
        return patch.object(owner, name, self.timed(stage, getattr(owner, name)))
