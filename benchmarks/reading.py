"""How the time and memory of reading grow with the size of a file.

Usage, from the checkout: python -m benchmarks.reading [--scale 0.1] [CASE...]

Each file is read in a fresh process, at a tenth of its size and at its full size.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from libner.readers import Limits, read
from tests.readers import samples

_LINE = "It was in the spring that Mary Seacole came to Balaclava, where she kept a ho-\ntel.\n"


def _alto(lines: int) -> str:
    return str(samples.alto(*[samples.alto_line(_LINE.split()[:9]) * 10] * (lines // 10)))


def _pdf(pages: int) -> bytes:
    return bytes(samples.pdf(*[samples.column(50, 700, _LINE.splitlines() * 20)] * pages))


# Each with its full size, in the units that its function takes.
_CASES: dict[str, tuple[int, Callable[[int], str | bytes]]] = {
    "text": (100_000, lambda lines: (_LINE * 10 + "\n") * (lines // 10)),
    "one-paragraph": (100_000, lambda lines: _LINE.replace("\n", " ") * lines),
    "punctuation": (1_000_000, lambda marks: f"From {'.-_*!?;:' * (marks // 8)} London"),
    "tei": (100_000, lambda lines: samples.tei(f"<p><hi>I</hi>{_LINE}</p>" * lines)),
    "html": (100_000, lambda lines: "<html>" + f"<p>{_LINE}<br>{_LINE}</p>" * (lines // 2)),
    "alto": (20_000, _alto),
    "pdf": (500, _pdf),
    "marc": (100_000, lambda records: samples.marc(*map(samples.marc_record, range(records)))),
}


def _write(case: str, size: int, path: Path) -> None:
    content = _CASES[case][1](size)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def _measure(path: Path) -> tuple[float, float]:
    """CPU seconds, and the peak memory of the process in MB."""
    next(read(path.with_name("small"), path.parent, Limits(), print))  # imports are not measured
    start = time.process_time()
    for _ in read(path, path.parent, Limits(), print):
        pass
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


def _report(case: str, scale: float, folder: Path) -> str:
    full = max(100, int(_CASES[case][0] * scale))
    path = folder / "file"
    _write(case, 10, folder / "small")
    figures = []
    # Files are written in a process of their own too, since a child inherits its parent's peak.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for size in (full // 10, full):
            pool.submit(_write, case, size, path).result()
            figures.append(pool.submit(_measure, path).result())
    (short, low), (long, high) = figures
    return (
        f"{case:14}{path.stat().st_size / 1e6:8.1f}{short:10.2f}{long:10.2f}{long / short:7.1f}"
        f"{low:10.0f}{high:9.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(_CASES)}")
    parser.add_argument("--scale", type=float, default=1.0, help="a fraction of the full sizes")
    options = parser.parse_args()
    print(f"{'case':14} file MB  tenth, s   full, s  ratio tenth, MB full, MB")
    with tempfile.TemporaryDirectory() as folder:
        for case in options.cases or _CASES:
            print(_report(case, options.scale, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
