"""A small process that clears up after a private Ray, even if the run that began it is killed."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_MARK = "LIBNER_RAY_FOLDER"


def marks(folder: Path | str) -> dict[str, str]:
    """For the environment of Ray's processes, and of no others."""
    # Without SPT_NOENV, a process that sets its title wipes the environment that others see.
    return {_MARK: str(folder), "SPT_NOENV": "1"}


@contextmanager
def janitor(folder: Path) -> Iterator[None]:
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(folder)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # out of reach of Ctrl-C
    ):
        yield


def _clear_up(folder: str) -> None:
    for process in psutil.process_iter():  # Ray's agents would linger for a minute
        with suppress(psutil.Error):
            if process.environ().get(_MARK) == folder:
                process.kill()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    os.read(0, 1)  # returns when the run closes the pipe, or dies
    _clear_up(sys.argv[1])
