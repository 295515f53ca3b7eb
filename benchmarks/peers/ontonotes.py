"""OntoNotes spans, as spaCy gives them, in CoNLL's types and conventions."""

import re
from collections.abc import Iterable

from benchmarks.peers.scorer import Span

# Dates, amounts and other numbers are not names. PER, PRS and MISC are of other languages' models.
_TYPES = {
    **dict.fromkeys(("PERSON", "PER", "PRS"), "PER"),
    "ORG": "ORG",
    **dict.fromkeys(("GPE", "LOC", "FAC"), "LOC"),
    **dict.fromkeys(("NORP", "LANGUAGE", "EVENT", "PRODUCT", "WORK_OF_ART", "LAW"), "MISC"),
    "MISC": "MISC",
}
_NAME = re.compile(r"\s*(?:the\s+)?(.+?)(?:\s*['’]s?)?\s*", re.IGNORECASE | re.DOTALL)


def as_conll(text: str, spans: Iterable[Span]) -> list[Span]:
    """OntoNotes counts a leading article and a possessive as part of the name; CoNLL does not."""
    return [
        (*name.span(1), _TYPES[label])
        for start, end, label in spans
        if label in _TYPES and (name := _NAME.fullmatch(text, start, end))
    ]
