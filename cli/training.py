"""Commands that make a model."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from libner.errors import LibnerError
from libner.exports.jsonl import json_line
from libner.exports.tables import format_rows
from libner.tagger.config import ARCS, BRANCHES
from libner.training.settings import CLUSTERINGS, RECIPES, TrainingSettings

from . import options
from .options import COUNT, PATH, say

_NATURAL = click.IntRange(min=0)


def _texts(paths: tuple[Path, ...]) -> Iterator[str]:
    from libner.batch.extract import extract
    from libner.batch.report import Report
    from libner.batch.settings import ReadingSettings

    document = None
    for document in extract(paths, ReadingSettings(), Report()):
        yield document["text"]
    if document is None:
        raise LibnerError(f"--similar-to: {paths[0]} holds no document that libner can read.")


class _TakesTrainingFiles(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Spell `--train a b` as `--train a --train b`: click has no option of many values."""
        spelt: list[str] = []
        for word in args:
            if spelt[-2:-1] == ["--train"] and not word.startswith("-"):
                spelt.append("--train")
            spelt.append(word)
        return super().parse_args(ctx, spelt)


@click.command(cls=_TakesTrainingFiles)
@click.option(
    "--train", multiple=True, required=True, type=PATH, metavar="FILE...", help="Labelled files."
)
@click.option("--dev", type=PATH, metavar="FILE", help="To score on.  [default: some of --train]")
@click.option("--out", required=True, type=PATH, metavar="DIR", help="The new model's folder.")
@click.option("--replace", is_flag=True, help="Replace a model that is in --out.")
@click.option(
    "--from",
    "start",
    multiple=True,
    metavar="NAME|DIR",
    help="The model to continue; or, twice, two branches to join.  [default: base]",
)
@click.option(
    "--ignore-labels",
    multiple=True,
    type=(PATH, str),
    metavar="FILE TYPE",
    help="Treat a type as unlabelled in one file.",
)
@click.option("--epochs", type=COUNT, metavar="N", help="At most.  [default: 8 when continuing]")
@click.option(
    "--patience",
    type=COUNT,
    default=TrainingSettings.patience,
    help="Stop after this many epochs without a gain.",
)
@click.option("--learning-rate", type=click.FloatRange(0, min_open=True), metavar="RATE")
@click.option("--batch-subwords", type=COUNT, metavar="N")
@click.option("--seed", type=click.IntRange(0, 2**31), default=TrainingSettings.seed)
@click.option(
    "--recipe",
    type=click.Choice(RECIPES),
    default=TrainingSettings.recipe,
    help="paper is the setting of Hanh et al. (2021).",
)
@click.option("--encoder", metavar="NAME|DIR", help="New model: a hub name or folder.")
@click.option("--revision", metavar="COMMIT", help="New model: the encoder's commit.")
@click.option("--layers", type=COUNT, metavar="N", help="New model: keep the lowest N layers.")
@click.option("--frozen-layers", type=_NATURAL, metavar="N", help="New model: layers left as is.")
@click.option("--lora-rank", type=_NATURAL, metavar="N", help="New model: 0 trains the whole.")
@click.option("--branches", type=click.Choice(BRANCHES), help="New model: both, or one alone.")
@click.option("--arcs", type=click.Choice(ARCS), help="New model: the graph's edges.")
@click.option("--vectors", type=PATH, metavar="FILE", help="New model: GloVe vectors.")
@click.option("--parser", metavar="NAME|DIR", help="New model: a spaCy pipeline.")
@click.option("--only-output", is_flag=True, help="Fit only the output layer, which is quick.")
@click.option(
    "--similar-to", multiple=True, type=PATH, metavar="PATH", help="A document or a collection."
)
@click.option("--top-k", type=COUNT, metavar="K", help="Learn from the K documents most like it.")
@click.option("--clusters", type=click.IntRange(2, 100), help="Fit an output layer per cluster.")
@click.option("--clustering", type=click.Choice(CLUSTERINGS), default=TrainingSettings.clustering)
@options.json_option
def train(as_json: bool, **given: Any) -> None:
    """Fit a model to labelled text. After a kill, the same command resumes.

    It continues from base, or from --from. An option marked "New model" starts from a plain encoder
    instead, which takes thousands of sentences.

    Example: libner train --train letters.conll --out my-model
    """
    try:
        settings = TrainingSettings(**given)
    except LibnerError as error:
        raise click.UsageError(str(error)) from None
    from libner.training.outcome import CHANGE_COLUMNS
    from libner.training.train import train as train_model

    outcome = train_model(settings, _texts(settings.similar_to), say)
    table = format_rows(outcome.rows(), CHANGE_COLUMNS, "table")
    sys.stdout.write(json_line(outcome.as_json()) if as_json else table)
    for warning in outcome.warnings():
        say(warning)
    folder = shlex.quote(str(settings.out.resolve()))
    say(f"Saved. Use it with: libner annotate ... --model {folder}")


@click.command("train-parser")
@click.option("--train", required=True, type=PATH, metavar="FILE", help="A CoNLL-U treebank.")
@click.option("--dev", required=True, type=PATH, metavar="FILE", help="Scored after each epoch.")
@click.option("--test", type=PATH, metavar="FILE", help="Scored at the end, instead of --dev.")
@click.option("--out", required=True, type=PATH, metavar="DIR", help="The new parser's folder.")
@click.option("--epochs", type=COUNT, default=8)
@click.option("--seed", type=click.IntRange(0, 2**31), default=0)
def train_parser(
    train: Path, dev: Path, test: Path | None, out: Path, epochs: int, seed: int
) -> None:
    """Train a compact dependency parser, and print its UAS and LAS.

    Example: libner train-parser --train train.conllu --dev dev.conllu --out my-parser
    """
    from libner.training.parser import score_parser, train_parser

    train_parser(train, dev, out, epochs, seed, say)
    sys.stdout.write(json_line(score_parser(str(out), test or dev)))


COMMANDS = [train, train_parser]
