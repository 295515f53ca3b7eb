"""CoNLL columns as `libner train` reads them: a word and its IOB2 tag."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from libner.exports.settings import ExportSettings
from libner.index.exported import WholeDocument
from libner.readers.languages import may_be_english
from libner.tagger.words import split_paragraphs


def write(documents: Iterable[WholeDocument], settings: ExportSettings) -> Iterator[str]:
    untagged = 0
    for document in documents:
        # Its words would all be O, and teach a model that it holds no names.
        if not (document.model or may_be_english(document.fields["language"])):
            untagged += 1
        elif not document.restricted:
            yield "".join(["-DOCSTART-\tO\n", *_lines(document), "\n"])
    if untagged:
        settings.note(f"Documents left out, since their language was not tagged: {untagged}.")


def _lines(document: WholeDocument) -> Iterator[str]:
    text, mentions = document.text, document.mentions
    edges = [edge for mention in mentions for edge in (mention["start"], mention["end"])]
    last_place = None  # of the word before, among the edges: odd inside a mention
    for paragraph in split_paragraphs(text):
        for sentence in paragraph:
            for word in sentence:
                # A catalogue's or a curator's name may be a part of what is one word to us.
                cuts = edges[bisect_right(edges, word.start) : bisect_left(edges, word.end)]
                for start, end in pairwise(sorted({word.start, *cuts, word.end})):
                    place, tag = bisect_right(edges, start), "O"
                    if place % 2:
                        kind = re.sub(r"\s", "_", mentions[place // 2]["type"])
                        tag = f"{'I' if place == last_place else 'B'}-{kind}"
                    if start == sentence[0].start and tag[0] != "I":  # no end inside a name
                        yield "\n"
                    yield f"{text[start:end]}\t{tag}\n"
                    last_place = place
