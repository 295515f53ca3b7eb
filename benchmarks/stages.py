"""Where a model's time goes on one core, and the share of the arithmetic limit that it reaches.

python -m benchmarks.stages PATH... [--models base fast]

It indexes an even sample of the passages in PATH, in this process and in int8 (Linux).
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from benchmarks.arithmetic import encoder_of, int8_throughput
from benchmarks.peers.machine import processor
from benchmarks.peers.processes import first_cores, timed
from benchmarks.runs import LIBNER
from benchmarks.stage_clock import StageClock
from benchmarks.steps import extracted, markdown_table
from libner import readers
from libner.batch import run, stages
from libner.batch.annotate import annotate
from libner.batch.pool.worker import Worker
from libner.batch.settings import RunSettings
from libner.errors import LibnerError
from libner.tagger import tagger
from libner.tagger.config import find_model
from libner.tagger.loading import OnnxBackend
from libner.tagger.tagger import WordParser
from libner.tagger.text import passage_bounds
from libner.tagger.windows import Window, WindowMaker

WORDS = 20_000
NETWORK = "Network"
_STAGES = (
    *("Reading", "Cutting into words", "Gate", "Parsing", "Windows"),
    *(NETWORK, "Decoding", "Writing"),
)
_WATCHED = (
    ("Cutting into words", tagger, "split_paragraphs"),
    ("Gate", WordParser, "windows"),  # what is left of it without the next two
    ("Parsing", WordParser, "parsed"),
    ("Windows", WindowMaker, "windows"),
    (NETWORK, OnnxBackend, "__call__"),
    ("Decoding", Worker, "tag"),
    ("Decoding", stages, "join_passages"),
    ("Writing", run, "carry_out"),
    ("Start-up", run, "start_pool"),  # measured apart, as a whole command
)


@dataclass(frozen=True)
class Profile:
    """Of `words` words between spaces, on one core."""

    words: int
    seconds: dict[str, float]  # of CPU, by stage
    pieces: int
    multiply_adds: int
    throughput: float
    start_up: float  # seconds on the clock

    @property
    def limit(self) -> float:
        """Words a second, if the encoder's products were all the work."""
        return self.words * self.throughput / self.multiply_adds

    @property
    def total(self) -> float:
        return sum(self.seconds.values())


@contextmanager
def _one_core() -> Iterator[None]:
    former = os.sched_getaffinity(0)
    os.sched_setaffinity(0, first_cores(1))
    try:
        yield
    finally:
        os.sched_setaffinity(0, former)


def _write_sample(texts: Sequence[str], words: int, folder: Path) -> None:
    """Whole passages, so that the windows are those of a real run."""
    passages = [each[start:end] for each in texts for start, end in passage_bounds(each)]
    step = max(1, sum(len(passage.split()) for passage in passages) // words)
    folder.mkdir()
    for number, passage in enumerate(passages[::step]):
        (folder / f"{number}.txt").write_text(passage, encoding="utf-8")


def _start_up(model: str, scratch: Path) -> float:
    (tiny := scratch / "tiny.txt").write_text("Mary Seacole sailed.")
    options = ("--model", model, "--backend", "int8", "--workers", 1)  # or it would start no Ray
    command = (LIBNER, "annotate", tiny, *options, "--quiet")
    # The first run may have the model to prepare.
    return min(timed([*command, "--db", scratch / f"{n}.sqlite"]).seconds for n in range(2))


def _read_all(folder: Path) -> None:
    """A run reads in another process, out of the clock's sight."""
    for path in folder.iterdir():
        list(readers.read(path, folder, readers.Limits(), lambda _: None))


def measure(model: str, texts: Sequence[str], words: int = WORDS) -> Profile:
    clock, lengths, network = StageClock(), list[int](), OnnxBackend.__call__

    def counted(backend: OnnxBackend, windows: Sequence[Window]) -> object:
        lengths.extend(len(window.pieces) for window in windows)
        return network(backend, windows)

    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        start_up = _start_up(model, scratch)
        _write_sample(texts, words, folder := scratch / "sample")
        cleanup.enter_context(_one_core())
        _read_all(folder)  # the first time imports the readers
        clock.timed("Reading", _read_all)(folder)
        cleanup.enter_context(patch.object(OnnxBackend, "__call__", counted))
        for watched in _WATCHED:
            cleanup.enter_context(clock.watching(*watched))
        settings = RunSettings(model=model, backend="int8", workers=0, quiet=True)
        report = annotate([folder], str(scratch / "index.sqlite"), settings)
        if not lengths:
            raise SystemExit("Nothing reached the encoder: give English text with names in it.")
        throughput = int8_throughput()
    seconds = {stage: clock.seconds[stage] for stage in _STAGES}
    multiply_adds = encoder_of(find_model(model)).multiply_adds(lengths)
    words = report.counts["words"]
    return Profile(words, seconds, sum(lengths), multiply_adds, throughput, start_up)


def _column(profile: Profile) -> dict[str, str]:
    words, total = profile.words, profile.total
    least = words / profile.limit
    return {
        **{
            f"{stage}, µs a word": f"{1e6 * seconds / words:,.1f} ({seconds / total:.0%})"
            for stage, seconds in profile.seconds.items()
        },
        "Words a second on one core, without start-up": f"{words / total:,.0f}",
        "Start-up of the whole command, with Ray, seconds": f"{profile.start_up:.1f}",
        "Words in the sample": f"{words:,}",
        "Subwords that the encoder sees, per word": f"{profile.pieces / words:.2f}",
        "Its multiply-adds per word, millions": f"{profile.multiply_adds / words / 1e6:.1f}",
        "int8 multiply-adds a second, billions": f"{profile.throughput / 1e9:.0f}",
        "Arithmetic limit, words a second on one core": f"{profile.limit:,.0f}",
        "Share reached by the network": f"{least / profile.seconds[NETWORK]:.0%}",
        "Share reached by all stages": f"{least / total:.0%}",
    }


def table(profiles: Mapping[str, Profile]) -> str:
    columns = list(map(_column, profiles.values()))
    rows = ([name, *(column[name] for column in columns)] for name in columns[0])
    return markdown_table(["", *profiles], rows)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.stages", description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+", help="files or folders that libner reads")
    parser.add_argument("--models", nargs="+", default=["base", "fast"], help="names or folders")
    parser.add_argument("--words", type=int, default=WORDS, help="the size of the sample")
    asked = parser.parse_args()
    texts = [document["text"] for document in extracted(*asked.paths)]
    for model in asked.models:
        find_model(model)
    print(f"On {processor()}.\n")
    print(table({Path(m).name: measure(m, texts, max(asked.words, 1)) for m in asked.models}))


if __name__ == "__main__":
    try:
        main()
    except LibnerError as error:
        sys.exit(str(error))
