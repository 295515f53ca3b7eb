import re
from collections import defaultdict, deque
from contextlib import contextmanager

import pytest

from libner.batch.pool.worker import Failure
from libner.batch.reading.process import IsolatedReader
from libner.documents import Mention
from libner.tagger.config import WEIGHTS_FILE, ModelConfig, write_config
from tests.batch.samples import CURIE, DARWIN


class QuickPool:
    """Takes capitalised words for names, for tests that are not about the model."""

    workers, capacity = 0, 2

    def __init__(self):
        self.tagged, self.before_each = [], lambda text: None
        self.models = {}  # the name of the one that each passage was for
        self._tasks = deque()

    def start(self, folder, settings, report, cleanup):
        report.backend = "quick"
        self._tasks.clear()
        return self

    def submit(self, task, model):
        self.models.update(dict.fromkeys(task, model.name))
        self._tasks.append(task)

    def next_results(self):
        return [self._tag(text) for text in self._tasks.popleft()]

    def _tag(self, text):
        self.before_each(text)
        self.tagged.append(text)
        if "deadly" in text:
            return Failure("a worker crashed on it twice")
        names = re.finditer(r"[A-Z]\w+( [A-Z]\w+)?", text)
        return [Mention(*name.span(), "PER" if name[1] else "LOC") for name in names]


class KeptReader(IsolatedReader):
    is_mid_file = False

    def begin(self, *arguments):
        self.is_mid_file = True
        super().begin(*arguments)

    def results(self):
        yield from super().results()
        self.is_mid_file = False


@pytest.fixture(scope="module")
def lend_reader():
    """A reading process serves one run after another, as it would the files of one."""
    idle = defaultdict(list)

    @contextmanager
    def lend(limits):
        reader = idle[limits].pop() if idle[limits] else KeptReader(limits)
        try:
            yield reader
        finally:
            if reader.is_mid_file:
                reader.abandon()
            idle[limits].append(reader)

    yield lend
    for readers in idle.values():
        for reader in readers:
            reader.abandon()


@pytest.fixture
def quick(monkeypatch, lend_reader):
    pool = QuickPool()
    monkeypatch.setattr("libner.batch.reading.ahead.IsolatedReader", lend_reader)
    monkeypatch.setattr("libner.batch.run.start_pool", pool.start)
    return pool


@pytest.fixture
def multi(monkeypatch, tmp_path):
    """With `quick`: a multilingual model that needs no download and is never loaded."""
    (folder := tmp_path / "models/multi").mkdir(parents=True)
    write_config(ModelConfig("none", None, (), languages=("mul",), multilingual_words=True), folder)
    (folder / WEIGHTS_FILE).write_text("first")
    monkeypatch.setattr("libner.tagger.choice.find_multilingual", lambda: folder)
    return folder


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "letters"
    (folder / "1890s").mkdir(parents=True)
    (folder / "darwin.txt").write_text(DARWIN)
    (folder / "1890s/curie.txt").write_text(CURIE)
    return folder
