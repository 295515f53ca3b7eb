"""The folder that a run writes to: nothing in it is touched until the new model is whole."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from libner.errors import LibnerError
from libner.tagger.config import CARD_FILE, CONFIG_FILE, WEIGHTS_FILE, find_model, fingerprint
from libner.training.data import Data
from libner.training.settings import TrainingSettings

OWN_ENCODER = "encoder"  # in a model folder, where no hub has it
_PARTS = (OWN_ENCODER, CARD_FILE, CONFIG_FILE, WEIGHTS_FILE)  # the last makes a folder a model
_UNFINISHED = ".libner-unfinished"


def check_destination(settings: TrainingSettings) -> None:
    out = settings.out
    if out.resolve() in (find_model(name).resolve() for name in settings.starting_models):
        raise LibnerError(f"{out} is the model to start from, and must stay: give another --out.")
    if (out / WEIGHTS_FILE).exists():
        if not settings.replace:
            raise LibnerError(
                f"{out} holds a model already: give another --out (and --from {out} to continue "
                "that model), or --replace."
            )
    elif out.is_file() or (
        not (out / _UNFINISHED).exists() and any((out / part).exists() for part in _PARTS)
    ):
        raise LibnerError(f"{out} holds something other than a libner model: give another --out.")


@contextmanager
def work_folder(settings: TrainingSettings, data: Data) -> Iterator[Path]:
    """Named after the settings, the data and the start, so that only the same run resumes."""
    starts = [fingerprint(find_model(name)) for name in settings.starting_models]
    digest = hashlib.sha256(repr((replace(settings, out=Path()), starts)).encode())
    for each in (*data.train, *data.dev):
        digest.update(ascii(each.document).encode())
    work = settings.out / _UNFINISHED / digest.hexdigest()[:12]
    work.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work.parent / "lock", timeout=0):
            yield work
            shutil.rmtree(work.parent)
    except Timeout:
        raise LibnerError(f"Another run is training into {settings.out}: wait for it.") from None


def copy_encoder(source: Path, model: Path) -> None:
    (model / OWN_ENCODER).mkdir(exist_ok=True)
    for file in filter(Path.is_file, source.iterdir()):
        shutil.copyfile(file, model / OWN_ENCODER / file.name)


def put_in_place(model: Path, out: Path) -> None:
    (out / WEIGHTS_FILE).unlink(missing_ok=True)
    shutil.rmtree(out / OWN_ENCODER, ignore_errors=True)
    for part in _PARTS:
        if (model / part).exists():
            (model / part).replace(out / part)
