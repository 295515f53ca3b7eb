"""The card that says how a model was made and how it scores."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import fields
from itertools import groupby
from typing import Any

from libner.tagger.config import ModelConfig
from libner.training.data import Data
from libner.training.outcome import CurvePoint, Outcome
from libner.training.settings import TrainingSettings

_BAR = 40  # characters for an F1 of 100


def _command(settings: TrainingSettings) -> str:
    options: list[list[Any]] = [["--train", *settings.train]]
    options += [["--ignore-labels", *pair] for pair in settings.ignore_labels]
    options += [["--from", name] for name in settings.start]
    options += [["--similar-to", path] for path in settings.similar_to]
    for field in fields(settings):
        value = getattr(settings, field.name)
        if not isinstance(value, tuple) and value != field.default:
            options.append([f"--{field.name.replace('_', '-')}", *[value] * (value is not True)])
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
        + f" over the encoder {encoder}, with the parser `{config.parser}`."
        + " The licences of these and of the data apply.",
        *[f"It has an output layer for each of {len(config.routes)} clusters."]
        * bool(config.routes),
        "## Data and command",
        _files(data),
        f"```sh\n{_command(settings)}\n```",
        "## Scores",
        f"Strict, in fp32, on {dev}."
        + " The same sentences chose the epoch, which flatters it a little." * bool(outcome.curves),
        _table(heads, (row.values() for row in outcome.rows())),
        *outcome.warnings(),
    ]
    for part, curve in outcome.curves.items():
        parts += [f"## Learning curve ({part})", _curve(curve, outcome.best_epoch)]
    return "\n\n".join(parts) + "\n"
