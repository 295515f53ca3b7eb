"""Tag a labelled sentence, or learn from it, in the passage that it stood in."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from libner.documents import Mention
from libner.tagger.decoding import Span
from libner.tagger.tagger import WordParser, WordTagger, tag_passages
from libner.tagger.text import SURE, Word, join_passages, split_paragraphs
from libner.tagger.windows import Sentence, plain
from libner.training.batches import Flags, TrainingDocument
from libner.training.corpora.labelled import Context, LabelledDocument

_WORDS_LEARNED_BESIDE = 20  # on each side; they cost as much time as labelled ones


def _read_sentences(tagger: WordParser, text: str) -> list[list[Word]]:
    every = (one for paragraph in split_paragraphs(text, tagger.cutter) for one in paragraph)
    return [one for one in every if tagger.gate.passes([word.text for word in one])]


def _windows(tagger: WordParser, text: str) -> list[tuple[int, int]]:
    """Their bounds in the text, as `annotate` has them."""
    sentences = _read_sentences(tagger, text)
    unparsed = [Sentence([plain(word.text) for word in one], range(len(one))) for one in sentences]
    sizes = (len(one.shapes) for one in tagger.window_maker.windows(unparsed, tagger.config.window))
    words = [word for one in sentences for word in one]
    return [(words[a].start, words[b - 1].end) for a, b in pairwise(accumulate(sizes, initial=0))]


def _mentions(tagger: WordTagger, context: Context) -> list[Mention]:
    """Only those windows are tagged that hold the sentence, or have a say in its names' types."""
    text, first = "".join(context), len(context.before)
    last, windows = first + len(context.text), _windows(tagger, text)
    found: dict[int, Sequence[Mention]] = {}

    def tag(chosen: Sequence[tuple[int, int]]) -> list[Mention]:
        for start, end in chosen:
            if start not in found:
                [found[start]] = tag_passages(tagger, [text[start:end]])
        multilingual = found if tagger.config.multilingual_words else ()
        joined = join_passages(text, sorted(found.items()), multilingual)
        return [one for one in joined if one.start < last and one.end > first]

    own = tag([(start, end) for start, end in windows if start < last and end > first])
    unsure = {text[one.start : one.end].casefold() for one in own if one.score < SURE}
    return tag([(a, b) for a, b in windows if any(name in text[a:b].casefold() for name in unsure)])


def found_in_context(tagger: WordTagger, words: Sequence[str], context: Context) -> list[Span]:
    bounds, shift = context.bounds_of(words), len(context.before)
    starts, ends = [start for start, _ in bounds], [end for _, end in bounds]
    spans: list[Span] = []
    for one in _mentions(tagger, context):
        start = max(bisect_right(ends, one.start - shift), spans[-1].end if spans else 0)
        if start < (end := bisect_left(starts, one.end - shift)):
            spans.append(Span(start, end, one.type, one.score))
    return spans


def _nearest(tagger: WordParser, text: str, step: int) -> list[list[str]]:
    """The first words of the text, or with a `step` of -1 its last, in their sentences."""
    kept, room = [], _WORDS_LEARNED_BESIDE
    for sentence in _read_sentences(tagger, text)[::step]:
        if words := [word.text for word in sentence[::step][:room]]:
            kept.append(words[::step])
            room -= len(words)
    return kept[::step]


def to_learn(tagger: WordParser, document: LabelledDocument, allowed: Flags) -> TrainingDocument:
    """A word of the context may have any tag, and so teaches nothing itself."""
    context = document.context or Context("", "", "")
    before, after = _nearest(tagger, context.before, -1), _nearest(tagger, context.after, 1)
    margins = sum(map(len, before)), sum(map(len, after))
    return TrainingDocument(
        tagger.parsed([*before, *document.sentences, *after]),
        np.pad(allowed, (margins, (0, 0)), constant_values=True),
    )
