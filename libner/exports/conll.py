"""CoNLL columns as `libner train` reads them: a word and its IOB2 tag."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from libner.exports.formats import ExportSettings
from libner.index import routes
from libner.index.exported import WholeDocument
from libner.languages import may_be_english
from libner.tagger.multilingual import multilingual_sentences
from libner.tagger.text import Cutter, Word, english_sentences, split_paragraphs


class TaggedWord(NamedTuple):
    text: str
    start: int
    end: int
    mention: dict[str, Any] | None  # that it is a part of


def write(documents: Iterable[WholeDocument], settings: ExportSettings) -> Iterator[str]:
    for document in fit_for_training(documents, settings.note):
        yield columns(tagged_sentences(document))


def is_untagged(model: str | None, stored_routes: str | None, language: str | None) -> bool:
    """Its words would all be O, and teach a model that it holds no names."""
    return not model and bool(stored_routes or not may_be_english(language))


def note_untagged(count: int, note: Callable[[str], None]) -> None:
    if count:
        note(f"Documents left out, since their language was not tagged: {count}.")


def fit_for_training(
    documents: Iterable[WholeDocument], note: Callable[[str], None]
) -> Iterator[WholeDocument]:
    untagged = 0
    for document in documents:
        if is_untagged(document.model, document.routes, document.fields["language"]):
            untagged += 1
        elif not document.restricted:
            yield document
    note_untagged(untagged, note)


def cutter_of(route: routes.Route) -> Cutter:
    return multilingual_sentences if route.multilingual_words else english_sentences


def _sentences(document: WholeDocument) -> Iterator[list[Word]]:
    """Cut as their model cut them. Those of a part that was left untagged are left out."""
    parts = {route.start: route for route in routes.of_document(document.routes, document.model)}
    for (start, route), end in zip(parts.items(), [*list(parts)[1:], None], strict=True):
        text = "" if route.is_left_out else document.text[start:end]
        for paragraph in split_paragraphs(text, cutter_of(route)):
            for sentence in paragraph:
                yield [Word(word.text, start + word.start, start + word.end) for word in sentence]


def tagged_sentences(document: WholeDocument) -> Iterator[list[TaggedWord]]:
    return with_mentions(document.text, document.mentions, _sentences(document))


def with_mentions(
    text: str, mentions: Sequence[dict[str, Any]], sentences: Iterable[Sequence[Word]]
) -> Iterator[list[TaggedWord]]:
    """No sentence ends inside a mention."""
    edges = [edge for mention in mentions for edge in (mention["start"], mention["end"])]
    words: list[TaggedWord] = []
    for sentence in sentences:
        for word in sentence:
            # A catalogue's or a curator's name may be a part of what is one word to us.
            for start, end in word.cut_at(edges):
                place = bisect_right(edges, start)  # odd inside a mention
                mention = mentions[place // 2] if place % 2 else None
                opens = words and start == sentence[0].start
                if opens and not (mention and mention is words[-1].mention):
                    yield words
                    words = []
                is_whole = (start, end) == (word.start, word.end)
                if spelling := word.text if is_whole else "".join(text[start:end].split()):
                    words.append(TaggedWord(spelling, start, end, mention))
    if words:
        yield words


def columns(sentences: Iterable[Sequence[TaggedWord]], remark: str = "") -> str:
    """One document. Readers pass over the rest of its first line, so `remark` goes there."""
    lines = [f"-DOCSTART-{remark and ' '}{remark}\tO", ""]
    for sentence in sentences:
        last = None
        for text, _, _, mention in sentence:
            tag = "O"
            if mention:
                tag = ("I-" if mention is last else "B-") + re.sub(r"\s", "_", mention["type"])
            lines.append(f"{text}\t{tag}")
            last = mention
        lines.append("")
    return "\n".join(lines) + "\n"
