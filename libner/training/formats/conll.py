"""CoNLL columns: the word first, its tag last."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, islice

from libner.training.formats.columns import is_tag, spans_of, tabbed_cells
from libner.training.formats.files import LabelledFile, shown
from libner.training.formats.labelled import LabelledDocument, from_tokens

_Sentence = list[tuple[int, list[str]]]  # each line's number and cells

_DOCUMENT_START = "-DOCSTART-"
_COMMENT = re.compile(r"# [\w.: -]+=")  # no more than this, since # may be a word
_LINES_SNIFFED = 50


def recognises(file: LabelledFile) -> bool:
    rows = filter(None, map(_cells, file.lines))
    return any(map(_is_word, islice(rows, _LINES_SNIFFED)))


def read(file: LabelledFile) -> Iterator[LabelledDocument]:
    sentences: list[_Sentence] = [[]]
    for number, line in enumerate([*file.lines, _DOCUMENT_START], start=1):
        cells = _cells(line)
        if line.lstrip(' "').startswith(_DOCUMENT_START):
            yield from _document(file, list(filter(None, sentences)))
            sentences = [[]]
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
