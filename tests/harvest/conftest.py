import json
from functools import cache

import httpx
import pytest

from tests.web_server import web_server


@pytest.fixture
def server():
    with web_server() as server:
        yield server


@pytest.fixture(scope="session")
def certificates():
    return cache(httpx.create_ssl_context)


@pytest.fixture(autouse=True)
def certificates_load_once(monkeypatch, certificates):
    """Reading them is most of a small harvest."""
    monkeypatch.setattr("httpx._transports.default.create_ssl_context", certificates)


class Mirror:
    def __init__(self, libner, folder):
        self._libner, self.folder = libner, folder

    def harvest(self, kind, address, *options, status=0):
        """Its counts that are not 0. What it said is kept in `said`."""
        brisk = ("--rate", 10_000, "--retries", 0, "--json")
        result = self._libner(
            "harvest", kind, address, self.folder, *brisk, *options, status=status
        )
        self.said = result.stderr
        return {
            name: n
            for name, n in json.loads(result.stdout or "{}").items()
            if n and name != "bytes"
        }

    def files(self, pattern="*"):
        found = (path for path in self.folder.rglob(pattern) if path.is_file())
        return sorted(path for path in found if ".libner-harvest" not in path.parts)

    def names(self):
        return sorted(path.name for path in self.files())

    def snapshot(self):
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in self.files()}

    def documents(self):
        result = self._libner("extract", self.folder)
        return [json.loads(line) for line in result.stdout.splitlines()]

    def holds(self, secret):
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return any(secret.encode() in bytes(path) + path.read_bytes() for path in files)


@pytest.fixture
def mirror(libner, tmp_path):
    return Mirror(libner, tmp_path / "holdings/mirror")
