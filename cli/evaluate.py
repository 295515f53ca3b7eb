"""The command that scores a model."""

import sys
from pathlib import Path
from typing import Any

import click

from libner.exports.jsonl import json_line
from libner.exports.tables import format_rows

from . import options
from .options import PATH, say


def _print_scores(scores: dict[str, Any], as_json: bool) -> None:
    from libner.training.metrics import SCORE_COLUMNS, score_rows

    table = format_rows(score_rows(scores), SCORE_COLUMNS, "table")
    sys.stdout.write(json_line(scores) if as_json else table)


@click.command()
@click.argument("file", type=PATH)
@options.model_option
@options.backend_option
@options.json_option
def evaluate(file: Path, model: str, backend: str, as_json: bool) -> None:
    """Score a model on a labelled CoNLL FILE.

    Example: libner evaluate examples/training/dev.conll
    """
    from libner.training.corpora import read_corpus

    corpus = read_corpus(file)  # first, so that a bad file is refused before seconds of imports
    from libner.tagger.loading import open_tagger
    from libner.training.evaluate import evaluate

    _print_scores(evaluate(open_tagger(model, backend, say), corpus), as_json)


COMMANDS = [evaluate]
