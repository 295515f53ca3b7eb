"""Commands that use, show, score or make a model, with no index."""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from libner.errors import LibnerError
from libner.exports.jsonl import json_line
from libner.printing import TABLE_FORMATS, format_rows, printable
from libner.tagger.config import ARCS, BRANCHES, DEFAULT_MODEL, find_model
from libner.training.settings import CLUSTERINGS, RECIPES, TrainingSettings

from . import options
from .options import COUNT, PATH, say

if TYPE_CHECKING:
    from libner.tagger.decoding import Span
    from libner.tagger.tagger import WordTagger
    from libner.training.corpora import Corpus

_MENTION_COLUMNS = ("start", "end", "type", "name", "score")

_SCREENFUL = 20

_NATURAL = click.IntRange(min=0)


@click.command()
@click.argument("text", required=False)
@click.option(
    "--model", metavar="NAME|DIR", help="A bundled model, or a folder.  [default: by language]"
)
@options.backend_option
@click.option("--format", "form", type=click.Choice(TABLE_FORMATS), default="table")
def tag(text: str | None, model: str | None, backend: str, form: str) -> None:
    """Show the names in TEXT, or in standard input.

    Example: libner tag "Mary Seacole sailed from Jamaica to London."
    """
    from libner.batch.single import tag_one_text
    from libner.tagger.availability import AvailableModels
    from libner.tagger.loading import open_tagger
    from libner.text_files import decode

    if text and os.path.isfile(text):  # noqa: PTH113 (Path raises on a long text)
        say(f"note: this tags the words as typed; for the file, use `libner tag < {text}`.")
    if text is None and (text := decode(sys.stdin.buffer.read())) is None:
        raise LibnerError("Standard input is not plain text: use `libner annotate` for files.")
    chosen = AvailableModels(model or DEFAULT_MODEL, backend, say)
    found = tag_one_text(
        text, chosen, lambda one: open_tagger(str(one.folder), backend, say), by_language=not model
    )
    sys.stdout.write(format_rows(found, _MENTION_COLUMNS, form))


@click.group(invoke_without_command=True)
@click.option("--format", "form", type=click.Choice(TABLE_FORMATS), default="table")
@click.pass_context
def models(context: click.Context, form: str) -> None:
    """List the bundled models; or show or download one.

    Example: libner models
    """
    if context.invoked_subcommand:
        return
    from libner.tagger.catalogue import MODEL_COLUMNS, list_models

    rows = list_models()
    if form != "json":
        rows = [{column: _in_words(cell) for column, cell in row.items()} for row in rows]
    sys.stdout.write(format_rows(rows, MODEL_COLUMNS, form))


def _in_words(cell: object) -> object:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return " ".join(cell) if isinstance(cell, list) else cell


@models.command()
@click.argument("model", metavar="NAME|DIR")
def show(model: str) -> None:
    """Print a model's card: its data, licences and scores.

    Example: libner models show base
    """
    from libner.tagger.catalogue import read_card

    sys.stdout.writelines(printable(line) + "\n" for line in read_card(model).splitlines())


@models.command()
@click.argument("names", nargs=-1, metavar="[NAME|DIR]...")
def download(names: tuple[str, ...]) -> None:
    """Fetch and prepare models (base, if none is named), so that no later run needs a network.

    For holdings in other languages than English, name multi too.

    Example: libner models download base multi
    """
    from libner.tagger.catalogue import download_models

    download_models(names or [DEFAULT_MODEL], say)


def _found_by(model: str, tagger: "WordTagger", corpus: "Corpus") -> "list[list[Span]]":
    from libner.training.evaluate import predict_all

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
@click.argument("file")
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
    file: str,
    model: str,
    against: str | None,
    with_errors: bool,
    limit: int | None,
    seed: int,
    backend: str,
    as_json: bool,
) -> None:
    """Score a model on a labelled FILE or an index's checked sentences, or compare two.

    Example: libner evaluate examples/training/dev.conll --errors
    """
    from libner.exports.checked import Indexes
    from libner.training.corpora import read_corpus

    indexes = Indexes()
    # First, so that a bad file or name is refused before seconds of imports and minutes of tagging.
    corpus = read_corpus(indexes.path_for(file), indexes.read)
    folders = {name: find_model(name) for name in filter(None, (model, against))}
    from libner.tagger.loading import open_tagger
    from libner.training.evaluate import full_report
    from libner.training.metrics import compare

    taggers = {name: open_tagger(name, backend, say) for name in folders}
    # Two models are compared on the same words, and only a multilingual one has words of its own.
    corpus = corpus.cut_by(max(taggers.values(), key=lambda t: t.config.multilingual_words).cutter)
    found = _found_by(model, taggers[model], corpus)
    report = full_report(corpus, found, seed)
    errors = report.pop("errors")
    if with_errors or limit:
        report["errors"] = errors[: limit or (None if as_json else _SCREENFUL)]
    if against:
        others = _found_by(against, taggers[against], corpus)
        report["comparison"] = compare(corpus.documents, found, others, sorted(corpus.types), seed)
    sys.stdout.write(json_line(report) if as_json else _tables(report, model, against))
    if (listed := len(report.get("errors", errors))) < len(errors):
        say(f"note: {listed} of {len(errors)} errors are listed; --limit {len(errors)} lists all.")


def _texts(paths: tuple[Path, ...]) -> Iterator[str]:
    from libner.batch.reading.extract import extract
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
    "--train", multiple=True, required=True, metavar="FILE...", help="Labelled files, or indexes."
)
@click.option("--dev", metavar="FILE", help="To score on.  [default: some of --train]")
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
    type=(str, str),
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
    from libner.exports.checked import Indexes

    indexes = Indexes()
    given["train"] = tuple(map(indexes.path_for, given["train"]))
    given["dev"] = indexes.path_for(given["dev"]) if given["dev"] else None
    given["ignore_labels"] = tuple(
        (indexes.path_for(f), kind) for f, kind in given["ignore_labels"]
    )
    try:
        settings = TrainingSettings(**given)
    except LibnerError as error:
        raise click.UsageError(str(error)) from None
    from libner.training.outcome import CHANGE_COLUMNS
    from libner.training.train import train as train_model

    outcome = train_model(settings, _texts(settings.similar_to), say, indexes.read)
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


COMMANDS = [tag, models, evaluate, train, train_parser]
