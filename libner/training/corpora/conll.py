"""CoNLL columns: the word first, its tag last. HIPE's files share their cells and tags."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate, islice
from urllib.parse import parse_qsl

from libner.tagger.decoding import Span
from libner.training.corpora.context import in_context
from libner.training.corpora.labelled import (
    LabelledDocument,
    LabelledFile,
    from_tokens,
    shown,
    type_name,
)

_Sentence = list[tuple[int, list[str]]]  # each line's number and cells

_DOCUMENT_START = "-DOCSTART-"
_COMMENT = re.compile(r"# [\w.: -]+=")  # no more than this, since # may be a word
_LINES_SNIFFED = 50

_TAG = re.compile(r"O|[BIESLU]-\W*[^\W_].*")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def recognises(file: LabelledFile) -> bool:
    rows = filter(None, map(_cells, file.lines))
    return any(map(_is_word, islice(rows, _LINES_SNIFFED)))


def read(file: LabelledFile) -> Iterator[LabelledDocument]:
    sentences: list[_Sentence] = [[]]
    remark: dict[str, str] = {}
    for number, line in enumerate([*file.lines, _DOCUMENT_START], start=1):
        cells = _cells(line)
        if line.lstrip(' "').startswith(_DOCUMENT_START):
            yield from in_context(_document(file, list(filter(None, sentences))), remark)
            sentences = [[]]
            remark = dict(parse_qsl("".join(line.split()[1:2]).strip('"'), keep_blank_values=True))
        elif not cells:
            sentences.append([])
        elif _is_word(cells):
            sentences[-1].append((number, cells))
        else:
            cause = f"expected a word and a tag such as B-PER or O, but found {shown(line)}"
            raise file.fault(f"line {number}", cause)


def _cells(line: str) -> list[str]:
    if not line.strip() or _COMMENT.match(line):
        return []
    if "\t" in line.rstrip() and is_tag((cells := tabbed_cells(line))[-1]):
        return [cells[0], *filter(None, cells[1:])]  # more tabs may line the columns up
    # Label Studio parts its four columns with spaces, and leaves those in a label too.
    return line.strip().split(maxsplit=3 if " -X- _ " in line else -1)


def _is_word(cells: list[str]) -> bool:
    return len(cells) > 1 and is_tag(cells[-1])


def _document(file: LabelledFile, sentences: list[_Sentence]) -> Iterator[LabelledDocument]:
    rows = [row for sentence in sentences for row in sentence]
    if not rows:
        return
    # A line of four columns that lost its tag would pass off its chunk, I-NP, as a name.
    [(width, _)] = Counter(len(cells) for _, cells in rows).most_common(1)
    for number, cells in rows:
        if len(cells) != width:
            cause = f"it has {len(cells)} columns, but the lines around it have {width}"
            raise file.fault(f"line {number}", cause)
    is_numbered = width > 2 and all(map(_counts_its_words, sentences))
    breaks = set(accumulate(map(len, sentences)))
    spans = spans_of((cells[-1] for _, cells in rows), breaks)
    yield from from_tokens([cells[1 if is_numbered else 0] for _, cells in rows], breaks, spans)


def _counts_its_words(sentence: _Sentence) -> bool:
    first = 0 if sentence[0][1][0] == "0" else 1
    return all(cells[0] == str(at) for at, (_, cells) in enumerate(sentence, start=first))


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
