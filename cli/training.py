"""Commands that make a model."""

import sys
from pathlib import Path
from typing import Any

import click

from libner.exports.jsonl import json_line
from libner.exports.tables import format_rows
from libner.training.settings import TrainingSettings as Defaults

from . import options
from .options import COUNT, PATH, say


def _print_scores(scores: dict[str, Any], as_json: bool) -> None:
    from libner.training.metrics import SCORE_COLUMNS, score_rows

    table = format_rows(score_rows(scores), SCORE_COLUMNS, "table")
    sys.stdout.write(json_line(scores) if as_json else table)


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
    "--train", multiple=True, required=True, type=PATH, metavar="FILE...", help="CoNLL files."
)
@click.option("--dev", required=True, type=PATH, metavar="FILE", help="Scored at the end.")
@click.option("--out", required=True, type=PATH, metavar="DIR", help="The new model's folder.")
@click.option(
    "--ignore-labels",
    multiple=True,
    type=(PATH, str),
    metavar="FILE TYPE",
    help="Treat a type as unlabelled in one file.",
)
@click.option("--encoder", default=Defaults.encoder, metavar="NAME|DIR", help="Hub name or folder.")
@click.option(
    "--revision", metavar="COMMIT", help="Of the encoder.  [default: base's, or the newest]"
)
@click.option("--layers", type=COUNT, metavar="N", help="Keep only the encoder's lowest N layers.")
@click.option(
    "--frozen-layers",
    type=click.IntRange(min=0),
    default=Defaults.frozen_layers,
    help="Lowest layers that get no delta.",
)
@click.option(
    "--lora-rank",
    type=click.IntRange(min=0),
    default=Defaults.lora_rank,
    help="Rank of the encoder's delta; 0 trains it whole.",
)
@click.option("--parser", default=Defaults.parser, metavar="NAME|DIR", help="A spaCy pipeline.")
@click.option("--epochs", type=COUNT, default=Defaults.epochs)
@click.option(
    "--learning-rate", type=click.FloatRange(0, min_open=True), default=Defaults.learning_rate
)
@click.option("--batch-subwords", type=COUNT, default=Defaults.batch_subwords)
@click.option("--seed", type=click.IntRange(0, 2**31), default=Defaults.seed)
@options.json_option
def train(as_json: bool, **settings: Any) -> None:
    """Train a model. After a kill, the same command resumes.

    Example: libner train --train letters.conll news.conll --dev dev.conll --out my-model
    """
    from libner.training.train import train as train_model

    _print_scores(train_model(Defaults(**settings), say), as_json)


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
