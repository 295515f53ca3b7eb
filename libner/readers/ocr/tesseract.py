"""Run Tesseract. An image goes to it through a pipe, so no copy is left on any disk."""

import os
import subprocess

from libner.readers.ocr import Answer, Unread

_SECONDS_PER_PAGE = 900  # a broadsheet takes a minute or two; this is for one that hangs
_SECONDS_TO_LIST = 60
_TABLE = ("-c", "tessedit_create_tsv=1")  # unlike `tsv`, it needs no file beside the models


def _run(arguments: list[str], image: bytes, seconds: int) -> subprocess.CompletedProcess[bytes]:
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}  # pages are read side by side instead
    command = ["tesseract", *arguments]
    return subprocess.run(
        command, input=image, capture_output=True, timeout=seconds, env=environment, check=False
    )


def installed_models() -> frozenset[str] | None:
    """None if there is no Tesseract that works."""
    try:
        done = _run(["--list-langs"], b"", _SECONDS_TO_LIST)
    except (OSError, subprocess.TimeoutExpired):
        return None
    listed = done.stdout.decode(errors="replace").splitlines()[1:]
    return None if done.returncode else frozenset(listed) - {"osd"}


def read_image(image: bytes, models: str) -> Answer:
    try:
        done = _run(["stdin", "stdout", "-l", models, *_TABLE], image, _SECONDS_PER_PAGE)
    except subprocess.TimeoutExpired:
        return Unread(f"Tesseract gave up on it after {_SECONDS_PER_PAGE // 60} minutes")
    except OSError as error:
        return Unread(f"Tesseract does not start ({error.strerror})")
    if done.returncode < 0:
        return Unread("Tesseract crashed on it or ran out of memory")
    rows = [row.split("\t") for row in done.stdout.decode(errors="replace").splitlines()[1:]]
    if done.returncode or not rows:
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        return Unread(f"Tesseract cannot read it ({complaint[:200]!a})")
    # The page's own row, which has its size, and then those of words.
    kept = (row for row in rows if row[0] == "1" or (row[0] == "5" and row[-1].strip()))
    return "\n".join("\t".join(row[2:5] + row[6:]) for row in kept).replace("\0", "")
