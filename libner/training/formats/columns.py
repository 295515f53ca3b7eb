"""What the formats with a token on each line share: their cells and their tags."""

import re
from collections.abc import Container, Iterable

from libner.tagger.decoding import Span
from libner.training.formats.type_names import type_name

_TAG = re.compile(r"O|[BIESLU]-\W*[^\W_].*")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def is_tag(cell: str) -> bool:
    return bool(_TAG.fullmatch(cell))


def tabbed_cells(line: str) -> list[str]:
    """Not by the csv module, to which a token that is one quotation mark opens a long cell."""
    cells = [cell.strip() for cell in line.rstrip().split("\t")]
    return list(map(_unquoted, cells)) if '"' in line else cells


def _unquoted(cell: str) -> str:
    """A spreadsheet saves the token " as four of them, and a comma between two."""
    match = _QUOTED.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell


def spans_of(tags: Iterable[str], barriers: Container[int]) -> list[Span]:
    """IOB1, IOB2, BIOES and BILOU agree on this much: I, E and L continue an open span."""
    spans: list[Span] = []
    open_label = None
    for at, tag in enumerate(tags):
        edge, _, label = tag.partition("-")
        # By the file's own labels, so that I-GPE I-LOC stays two names.
        if edge in "IEL" and label.upper() == open_label and at not in barriers:
            spans[-1] = spans[-1]._replace(end=at + 1)
        elif label:
            spans.append(Span(at, at + 1, type_name(label)))
        open_label = label.upper() if edge in "BI" else None
    return spans
