"""What a training run leaves: its scores, its card, and a folder that changes only when whole."""

import hashlib
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from libner.errors import LibnerError
from libner.tagger.config import (
    CARD_FILE,
    CONFIG_FILE,
    PASSAGE_GRAPH_FILE,
    WEIGHTS_FILE,
    ModelConfig,
    find_model,
    fingerprint,
)
from libner.training.data import Data
from libner.training.metrics import Scores
from libner.training.settings import TrainingSettings

CHANGE_COLUMNS = ("type", "names", "f1_before", "f1_after", "precision", "recall")
_FEW_NAMES = 50

_BAR = 40  # characters for an F1 of 100

OWN_ENCODER = "encoder"  # in a model folder, where no hub has it
# The last makes a folder a model.
_PARTS = (OWN_ENCODER, CARD_FILE, PASSAGE_GRAPH_FILE, CONFIG_FILE, WEIGHTS_FILE)
_UNFINISHED = ".libner-unfinished"


class CurvePoint(NamedTuple):
    loss: float  # the epoch's mean, a word
    dev_f1: float


@dataclass(frozen=True)
class Outcome:
    after: Scores
    before: Scores | None = None  # of the model that it started from
    curves: dict[str, list[CurvePoint]] = field(default_factory=dict)  # by what was trained
    best_epoch: int = 0
    types: tuple[str, ...] = ()  # the model's
    epoch_was_chosen: bool = False  # by the sentences that `after` is of

    @property
    def is_worse(self) -> bool:
        return bool(self.before and self.after["strict"]["f1"] < self.before["strict"]["f1"])

    def rows(self) -> list[dict[str, Any]]:
        """Strict scores by type, under CHANGE_COLUMNS."""
        before = self.before and {**self.before["by_type"], "all": self.before["strict"]}
        return [
            {
                "type": kind,
                "names": row["support"],
                "f1_before": before[kind]["f1"] if before else None,
                "f1_after": row["f1"],
                "precision": row["precision"],
                "recall": row["recall"],
            }
            for kind, row in {**self.after["by_type"], "all": self.after["strict"]}.items()
        ]

    def warnings(self) -> list[str]:
        said = []
        if self.before and self.is_worse:
            said.append(
                f"The new model is worse than the one it started from (F1 "
                f"{self.after['strict']['f1']} against {self.before['strict']['f1']}): "
                "keep using the old one, and check the labels or add more."
            )
        if (names := self.after["strict"]["support"]) < _FEW_NAMES:
            said.append(f"The scores are rough: the names that they rest on number only {names}.")
        if unscored := [kind for kind in self.types if kind not in self.after["by_type"]]:
            said.append(f"Not scored, for want of labels to score on: {', '.join(unscored)}.")
        return said

    def as_json(self) -> dict[str, Any]:
        return {
            **self.after,
            "before": self.before,
            "worse": self.is_worse,
            "curves": {part: [p._asdict() for p in curve] for part, curve in self.curves.items()},
            "best_epoch": self.best_epoch or None,
        }


def _command(settings: TrainingSettings) -> str:
    options: list[list[Any]] = [["--train", *settings.train]]
    options += [["--ignore-labels", *pair] for pair in settings.ignore_labels]
    options += [["--from", name] for name in settings.start]
    options += [["--similar-to", path] for path in settings.similar_to]
    for option in fields(settings):
        value = getattr(settings, option.name)
        if not isinstance(value, tuple) and value != option.default:
            options.append([f"--{option.name.replace('_', '-')}", *[value] * (value is not True)])
    return " \\\n  ".join(["libner train", *(shlex.join(map(str, words)) for words in options)])


def _table(heads: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    cells = [["" if c is None else str(c).replace("|", "\\|") for c in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *cells])


def _files(data: Data) -> str:
    rows = []
    for path, group in groupby(data.train, lambda each: each.path):
        file = list(group)
        sentences = sum(len(each.document.sentences) for each in file)
        names = sum(len(each.document.spans) for each in file)
        rows.append([f"`{path}`", sentences, names, ", ".join(sorted(file[0].types))])
    return _table(["Learned from", "Sentences", "Names", "Labelled types"], rows)


def _curve(curve: list[CurvePoint], kept: int) -> str:
    rows = [
        [n, f"{loss:.4f}", f1, "█" * round(f1 * _BAR / 100) + " kept" * (n == kept)]
        for n, (loss, f1) in enumerate(curve, start=1)
    ]
    return _table(["Epoch", "Training loss", "Dev F1", ""], rows)


def card(settings: TrainingSettings, config: ModelConfig, data: Data, outcome: Outcome) -> str:
    parents = " and ".join(f"`{name}`" for name in settings.starting_models)
    encoder = f"`{config.encoder}` at `{config.revision}`" if config.revision else "in this folder"
    dev = f"`{settings.dev}`" if settings.dev else "sentences held out of those files"
    heads = ["Type", "Names", "F1 before", "F1 after", "Precision", "Recall"]
    parts = [
        f"# {settings.out.resolve().name}",
        f"A libner model for {', '.join(config.types)}"
        + (f", continued from {parents}," if parents else ",")
        + f" over the encoder {encoder}"
        + (f", with the parser `{config.parser}`." if config.needs_parse else ".")
        + " The licences of these and of the data apply.",
        *[f"It has an output layer for each of {len(config.routes)} clusters."]
        * bool(config.routes),
        "## Data and command",
        _files(data),
        f"```sh\n{_command(settings)}\n```",
        "## Scores",
        f"Strict, in fp32, on {dev}."
        + " The same sentences chose the epoch, which flatters it." * outcome.epoch_was_chosen,
        _table(heads, (row.values() for row in outcome.rows())),
        *outcome.warnings(),
    ]
    for part, curve in outcome.curves.items():
        parts += [f"## Learning curve ({part})", _curve(curve, outcome.best_epoch)]
    return "\n\n".join(parts) + "\n"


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
