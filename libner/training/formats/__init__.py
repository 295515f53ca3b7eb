"""The table of labelled formats. Each module in it has `recognises(file)` and `read(file)`."""

from collections.abc import Iterator

from libner.training.formats import conll, docbin, hipe, jsonl, label_studio, tei
from libner.training.formats.files import LabelledFile
from libner.training.formats.labelled import LabelledDocument

# The first that recognises the content is taken. The file's name is never asked.
_FORMATS = (
    ("spaCy's .spacy", docbin),
    ("TEI", tei),
    ("HIPE TSV", hipe),
    ("Label Studio's JSON", label_studio),
    ("JSON Lines with spans", jsonl),
    ("CoNLL columns (the word first, its tag last)", conll),
)


def documents_in(file: LabelledFile) -> Iterator[LabelledDocument]:
    for _, module in _FORMATS:
        if module.recognises(file):
            yield from module.read(file)
            return
    *names, last = (name for name, _ in reversed(_FORMATS))
    raise file.error(
        f"is in no labelled format that libner knows: give {', '.join(names)} or {last}"
    )
