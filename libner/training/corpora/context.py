"""A labelled sentence with the unlabelled passage that it stood in."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from unicodedata import normalize

from libner.tagger.text import PASSAGE_CHARACTERS
from libner.training.corpora.labelled import Context, LabelledDocument


def _letters(pieces: Iterable[str]) -> str:
    return "".join(filter(str.isalnum, "".join(pieces)))


def in_context(
    parts: Iterable[LabelledDocument], fields: Mapping[str, object]
) -> Iterator[LabelledDocument]:
    """`fields` may have the `text` with what came `before` and `after`, as `to-label` writes."""
    given = [fields.get(name) for name in ("before", "text", "after")]
    before, text, after = (normalize("NFC", one) if isinstance(one, str) else "" for one in given)
    # A passage may be one sentence, and then nothing stands round it.
    is_given = {"before", "after"} <= fields.keys() and len(text) <= PASSAGE_CHARACTERS
    context = Context(before[-PASSAGE_CHARACTERS:], text, after[:PASSAGE_CHARACTERS])
    for part in parts:
        fits = is_given and _letters(part.words) == _letters(text)  # unless its words were edited
        yield replace(part, context=context) if fits else part
