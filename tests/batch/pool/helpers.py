import time
from pathlib import Path

PRETEND = Path(__file__).with_name("pretend")


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def files_holding(text, folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return [file for file in files if text.encode() in file.read_bytes()]
