"""OCR beside bare Tesseract: character error, and time on the same cores.

    python -m benchmarks.scans SCANS TRUTH [--language kant=frk] [--pages 60]

SCANS is a folder of page images, and TRUTH has a transcription NAME.txt for each that is to count.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import tempfile
import time
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

from PIL import Image
from rapidfuzz.distance import Levenshtein

from benchmarks.runs import LIBNER
from libner.tagger.hardware import cpu_count

_PLAIN = str.maketrans("‘’“”\u0364", "''\"\"\u0308")


def output_of(*command: object) -> str:
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"} if command[0] == "tesseract" else None
    words = list(map(str, command))
    return subprocess.run(words, env=environment, check=True, capture_output=True, text=True).stdout


def bare(image: Path, model: str) -> str:
    return output_of("tesseract", image, "stdout", "-l", model)


def plain(text: str) -> str:
    """Broken words are joined, as libner joins them, and quotes and old letters made alike."""
    joined = re.sub(r"(?<=\w)[-¬⸗] *\n\s*", "", text)
    return " ".join(unicodedata.normalize("NFKC", joined.translate(_PLAIN)).split())


def error(text: str, truth: Path) -> float:
    right = plain(truth.read_text(encoding="utf-8"))
    return 100 * Levenshtein.distance(plain(text), right) / len(right)


def compare_errors(samples: dict[Path, str], truth: Path) -> None:
    print("| Page | Model | Tesseract's error | libner's |\n| --- | --- | --- | --- |")
    for image, model in samples.items():
        ours = json.loads(output_of(LIBNER, "extract", image, "--ocr-language", model))["text"]
        errors = (error(text, truth / f"{image.stem}.txt") for text in (bare(image, model), ours))
        print(f"| {image.stem} | {model} | " + " | ".join(f"{e:.2f}%" for e in errors) + " |")


def fill(folder: Path, samples: dict[Path, str], pages: int) -> dict[Path, str]:
    """Half are books and half single leaves. A dot in the margin makes each a page of its own."""
    made = {}
    for number, (sample, model) in zip(range(pages), cycle(samples.items())):
        name = f"{sample.stem}/{number}" if 2 * number < pages else f"{number}/{sample.stem}"
        (path := folder / f"{name}{sample.suffix}").parent.mkdir(parents=True, exist_ok=True)
        with Image.open(sample) as image:
            image.paste("black", (number, 0, number + 1, 1))
            image.save(path, **{k: v for k, v in image.info.items() if k in ("dpi", "compression")})
        made[path] = model
    return made


def timed(work: Callable[[], object]) -> float:
    started, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
    work()
    seconds, after = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{seconds:.1f} s ({sum(after[:2]) - sum(before[:2]):.1f} s of CPU outside Ray)", end="")
    return seconds


def time_of_text(db: str, folder: Path, options: list[str]) -> float:
    folder.mkdir()
    for number, line in enumerate(
        output_of(LIBNER, "export", "--db", db, "--format", "jsonl").splitlines()
    ):
        (folder / f"{number}.txt").write_text(json.loads(line)["text"], "utf-8")
    return timed(lambda: output_of(LIBNER, "annotate", folder, "--db", f"{folder}.db", *options))


def compare_times(samples: dict[Path, str], pages: int, options: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(cpu_count()) as threads:
        folder, sheet = Path(scratch, "scans"), Path(scratch, "sheet.csv")
        made = fill(folder, samples, pages)
        rows = (f"{path.relative_to(folder)},{model}\n" for path, model in made.items())
        sheet.write_text("path,language\n" + "".join(rows))
        (note := Path(scratch, "note.txt")).write_text("So the model is ready beforehand.")
        output_of(LIBNER, "annotate", note, "--db", f"{scratch}/warm", *options)

        print(f"\n{pages} pages on {cpu_count()} cores. Tesseract, a process a core: ", end="")
        theirs = timed(lambda: list(threads.map(bare, made, made.values())))
        print("\nThe whole of `annotate --ocr`, with start-up and tagging: ", end="")
        command = [LIBNER, "annotate", folder, "--db", f"{scratch}/index", "--metadata", sheet]
        reports = []
        ours = timed(lambda: reports.append(output_of(*command, "--ocr", "--json", *options)))
        print(f"\nRatio: {ours / theirs:.2f}; pages read: {json.loads(reports[0])['ocr_pages']}")

        print("The same text, given as text: ", end="")
        tagging = time_of_text(f"{scratch}/index", Path(scratch, "texts"), options)
        print(f"\nRatio without that: {(ours - tagging) / theirs:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to annotate.")
    parser.add_argument("scans", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("--language", action="append", default=[], metavar="NAME=MODEL")
    parser.add_argument("--pages", type=int, default=60, help="for the timing; 0 leaves it out")
    given, options = parser.parse_known_args()
    models = dict(pair.split("=") for pair in given.language)
    samples = {
        image: next((model for name, model in models.items() if name in image.stem), "eng")
        for image in sorted(given.scans.iterdir())
        if (given.truth / f"{image.stem}.txt").exists()
    }
    compare_errors(samples, given.truth)
    if given.pages:
        compare_times(samples, given.pages, options)


if __name__ == "__main__":
    main()
