"""The card that says how a model was made and how it scores."""

import shlex
from dataclasses import fields

from libner.tagger.config import ModelConfig
from libner.training.corpora import Corpus
from libner.training.metrics import Scores
from libner.training.settings import TrainingSettings


def _command(settings: TrainingSettings) -> str:
    options = [["--train", *settings.train]]
    options += [["--ignore-labels", *pair] for pair in settings.ignore_labels]
    for field in fields(settings):
        value = getattr(settings, field.name)
        if not isinstance(value, tuple) and value != field.default:
            options.append([f"--{field.name.replace('_', '-')}", value])
    return " \\\n  ".join(["libner train", *(shlex.join(map(str, words)) for words in options)])


def write_card(
    settings: TrainingSettings, config: ModelConfig, corpora: list[Corpus], scores: Scores
) -> None:
    strict = scores["strict"]
    lines = [
        f"# {settings.out.resolve().name}",
        "",
        f"A libner model over the encoder `{settings.encoder}`"
        + (f" at `{config.revision}`" if config.revision else "")
        + f", with the parser `{config.parser}`. The licences of these and of the data apply.",
        "",
        "| Training file | Documents | Names | Labelled types |",
        "| --- | ---: | ---: | --- |",
        *(
            f"| `{corpus.path}` | {len(corpus.documents)} "
            f"| {sum(len(document.spans) for document in corpus.documents)} "
            f"| {', '.join(sorted(settings.labelled_types(corpus)))} |"
            for corpus in corpora
        ),
        "",
        f"```sh\n{_command(settings)}\n```",
        "",
        f"Strict scores on `{settings.dev}`, in fp32:",
        "",
        "| Type | Precision | Recall | F1 |",
        "| --- | ---: | ---: | ---: |",
        *(
            f"| {kind} | {row['precision']} | {row['recall']} | {row['f1']} |"
            for kind, row in {**strict["by_type"], "all": strict}.items()
        ),
    ]
    (settings.out / "CARD.md").write_text("\n".join(lines) + "\n", encoding="utf-8")
