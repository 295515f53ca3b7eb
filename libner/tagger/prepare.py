"""Make a model ready for a back end, once, and keep the result in the user's cache."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from libner.errors import LibnerError
from libner.tagger.config import fingerprint, read_config
from libner.tagger.hardware import INT8, INT8_FULL_RANGE

GRAPH_FILE, TOKENIZER_FILE = "model.onnx", "tokenizer.json"
TABLE_FILE, TABLE_INPUT = "embeddings.npy", "table"  # only for a very large vocabulary
_GRAPH_VERSION = 2  # raise it whenever the exported graph changes
_EXPLAINED = 3  # the exit status of a preparation that printed its own message


@dataclass(frozen=True)
class PreparedModel:
    folder: Path
    backend: str
    int8_folder: Path | None = None


def cache_folder() -> Path:
    return Path(os.environ.get("LIBNER_CACHE") or user_cache_path("libner")).absolute()


def prepared_folder(model_folder: Path, backend: str) -> Path:
    """Where the int8 form is kept."""
    return cache_folder() / f"{fingerprint(model_folder)}-{backend}-v{_GRAPH_VERSION}"


def is_prepared(folder: Path) -> bool:
    """Earlier versions could cache a tokenizer that knows no word."""
    from libner.tagger.vocabulary import is_sound

    if not (folder / GRAPH_FILE).is_file():
        return False
    # They made no table, and a tokenizer that needs one takes seconds to load.
    return (folder / TABLE_FILE).is_file() or is_sound(folder / TOKENIZER_FILE)


def _export(model_folder: Path, target: Path, backend: str) -> None:
    from libner.tagger.folder import load_network, tokenizer_of
    from libner.tagger.int8 import export_int8, move_out_large_embeddings
    from libner.tagger.settling import read_settling

    digest = read_config(model_folder).settling
    settling = read_settling(model_folder, digest) if digest else None
    model = load_network(model_folder)
    move_out_large_embeddings(model, target / TABLE_FILE)
    tokenizer = tokenizer_of(model_folder)  # only now, since both can be large
    tokenizer.save(str(target / TOKENIZER_FILE))
    export_int8(model, tokenizer, target / GRAPH_FILE, backend == INT8_FULL_RANGE, settling)


def _export_apart(model_folder: Path, target: Path, backend: str) -> None:
    """In a process of its own, so that the run does not keep the gigabyte that exporting takes."""
    partial = target.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    command = [sys.executable, "-P", "-m", __name__, str(model_folder), str(partial), backend]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        shutil.rmtree(partial)
        cause = (done.stderr.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
        if done.returncode == _EXPLAINED:
            raise LibnerError(cause)
        raise LibnerError(
            f"Could not convert the model to int8 ({cause}): check that there are "
            "2 GB of memory and 400 MB of disk to spare, or use --backend fp32."
        )
    shutil.rmtree(target, ignore_errors=True)
    partial.rename(target)


def prepare(model_folder: Path, backend: str, report: Callable[[str], None]) -> PreparedModel:
    """`backend` is as recorded, never "auto"."""
    config = read_config(model_folder)
    if backend not in (INT8, INT8_FULL_RANGE):
        if config.revision:
            from libner.tagger.download import fetch_encoder

            fetch_encoder(config.encoder, config.revision)
        return PreparedModel(model_folder, backend)
    target = prepared_folder(model_folder, backend)
    if not is_prepared(target):
        if target.exists():
            report(
                f"The prepared model in {target} is broken. If it has been used, the names that it "
                "found are wrong: annotate those files into a new index."
            )
        report(f"Preparing the model for the CPU, once; {config.encoder} is fetched if need be.")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(target.with_suffix(".lock")):
                if not is_prepared(target):  # another first run may have been quicker
                    _export_apart(model_folder, target, backend)
        except OSError as error:
            raise LibnerError(
                f"Cannot write to {target.parent} ({error.strerror}): "
                "set LIBNER_CACHE to a folder that you can write to."
            ) from error
    return PreparedModel(model_folder, backend, target)


if __name__ == "__main__":
    try:
        _export(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
    except LibnerError as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(_EXPLAINED)
