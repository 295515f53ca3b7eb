"""The command that scores a model, or compares two."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from libner.exports.jsonl import json_line
from libner.exports.tables import printable
from libner.tagger.config import find_model

from . import options
from .options import PATH, say

if TYPE_CHECKING:
    from libner.tagger.decoding import Span
    from libner.training.corpora import Corpus

_SCREENFUL = 20


def _found_by(model: str, backend: str, corpus: "Corpus") -> "list[list[Span]]":
    from libner.tagger.loading import open_tagger
    from libner.training.evaluate import predict_all

    tagger = open_tagger(model, backend, say)
    if lacking := sorted(corpus.types - set(tagger.config.types)):
        note = (
            f"note: {corpus.path} labels {', '.join(lacking)}, which {model} does not have "
            f"(it has {', '.join(tagger.config.types)}): those names all count as errors."
        )
        say(printable(note))
    return predict_all(tagger, corpus)


def _tables(report: dict[str, Any], model: str, against: str | None) -> str:
    from . import evaluation_tables as tables

    text = tables.scores_table(report) + tables.intervals_table(report)
    text += tables.confusion_table(report["confusion"])
    if "errors" in report:
        text += tables.errors_table(report["errors"])
    if against:
        text += tables.comparison_table(report["comparison"], model, against)
    return text


@click.command()
@click.argument("file", type=PATH)
@options.model_option
@click.option("--against", metavar="NAME|DIR", help="Compare it with this model, by document.")
@click.option("--errors", "with_errors", is_flag=True, help="List its errors in context.")
@click.option(
    "--limit",
    type=options.COUNT,
    metavar="N",
    help=f"List at most N errors.  [default: {_SCREENFUL}, but all in JSON]",
)
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="For the intervals."
)
@options.backend_option
@options.json_option
def evaluate(
    file: Path,
    model: str,
    against: str | None,
    with_errors: bool,
    limit: int | None,
    seed: int,
    backend: str,
    as_json: bool,
) -> None:
    """Score a model on a labelled FILE, or compare two.

    Example: libner evaluate examples/training/dev.conll --errors
    """
    from libner.training.corpora import read_corpus

    # First, so that a bad file or name is refused before seconds of imports and minutes of tagging.
    corpus = read_corpus(file)
    for name in filter(None, (model, against)):
        find_model(name)
    from libner.training.comparison import compare
    from libner.training.evaluate import full_report

    found = _found_by(model, backend, corpus)
    report = full_report(corpus, found, seed)
    errors = report.pop("errors")
    if with_errors or limit:
        report["errors"] = errors[: limit or (None if as_json else _SCREENFUL)]
    if against:
        others = _found_by(against, backend, corpus)
        report["comparison"] = compare(corpus.documents, found, others, sorted(corpus.types), seed)
    sys.stdout.write(json_line(report) if as_json else _tables(report, model, against))
    if (listed := len(report.get("errors", errors))) < len(errors):
        say(f"note: {listed} of {len(errors)} errors are listed; --limit {len(errors)} lists all.")


COMMANDS = [evaluate]
