"""Score a tagger on labelled documents' own words, and say what became of each name."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

from tqdm import tqdm

from libner.tagger.decoding import Span
from libner.tagger.tagger import Passage, WordTagger
from libner.tagger.text import agreed_types
from libner.tagger.windows import Window
from libner.training.corpora import Corpus
from libner.training.corpora.labelled import LabelledDocument
from libner.training.data import Labelled
from libner.training.in_context import found_in_context
from libner.training.metrics import Scores, corpus_tallies, intervals, score

_CONTEXT_WORDS = 6


def predict(tagger: WordTagger, document: LabelledDocument) -> list[Span]:
    if document.context:
        return found_in_context(tagger, document.words, document.context)
    [spans] = tagger.tag([[[sentence] for sentence in document.sentences]])
    return with_agreed_types(document, spans)


def with_agreed_types(document: LabelledDocument, spans: Sequence[Span]) -> list[Span]:
    words = [word for sentence in document.sentences for word in sentence]
    types = agreed_types([(" ".join(words[s.start : s.end]), s.type, s.score) for s in spans])
    return [span._replace(type=kind) for span, kind in zip(spans, types, strict=True)]


def predict_all(tagger: WordTagger, corpus: Corpus) -> list[list[Span]]:
    documents = tqdm(corpus.documents, unit="doc", disable=None, leave=False)
    return [predict(tagger, document) for document in documents]


def _scores(corpus: Corpus, found: Sequence[Sequence[Span]]) -> Scores:
    gold = (document.spans for document in corpus.documents)
    return score(zip(gold, found, strict=True), sorted(corpus.types))


def full_report(corpus: Corpus, found: Sequence[Sequence[Span]], seed: int = 0) -> dict[str, Any]:
    """The scores, with `intervals`, `confusion` and `errors` beside them."""
    types = sorted(corpus.types)
    results, errors = [], []
    for number, (document, spans) in enumerate(zip(corpus.documents, found, strict=True), start=1):
        own = outcomes(document.spans, spans, types)
        results += own
        errors += [{"document": number, **error} for error in _errors_in_context(document, own)]
    return {
        **_scores(corpus, found),
        "intervals": intervals(corpus_tallies(corpus.documents, found, types), seed=seed),
        "confusion": _confusion(results, types),
        "errors": errors,
    }


class RepeatingTagger(WordTagger):
    """For text that is tagged after every epoch: it is parsed and cut into windows once."""

    @cached_property
    def _known(self) -> dict[str, list[Window]]:
        return {}

    def windows(self, passages: Sequence[Passage]) -> list[Window]:
        if (key := repr(passages)) not in self._known:
            self._known[key] = super().windows(passages)
        return self._known[key]


def dev_scores(tagger: WordTagger, dev: Sequence[Labelled]) -> Scores:
    pairs = [
        (
            [span for span in each.document.spans if span.type in each.types],
            [span for span in predict(tagger, each.document) if span.type in each.types],
        )
        for each in tqdm(dev, "scoring", unit="doc", disable=None, leave=False)
    ]
    return score(pairs, sorted({span.type for gold, _ in pairs for span in gold}))


class Outcome(NamedTuple):
    kind: str  # right, type, boundary, type+boundary, missed or spurious
    gold: Span | None
    found: list[Span]  # all that overlap the labelled name, its nearest match first


def _shared_words(one: Span, other: Span) -> int:
    return min(one.end, other.end) - max(one.start, other.start)


def _outcome(gold: Span, overlapping: list[Span]) -> Outcome:
    found = sorted(overlapping, key=lambda s: (s.type != gold.type, -_shared_words(s, gold)))
    if not found:
        return Outcome("missed", gold, [])
    faults = {"type": found[0].type != gold.type, "boundary": found[0][:2] != gold[:2]}
    return Outcome("+".join(fault for fault in faults if faults[fault]) or "right", gold, found)


def outcomes(gold: Sequence[Span], found: Sequence[Span], types: Sequence[str]) -> list[Outcome]:
    """One for each labelled name, and one for each found name that touches none, in text order.

    A name of a type outside `types` is never spurious, but it can be what a labelled one became.
    """
    found_at = {at: span for span in found for at in range(span.start, span.end)}
    results = []
    for span in gold:
        if span.type in types:
            overlapping = (found_at[at] for at in range(span.start, span.end) if at in found_at)
            results.append(_outcome(span, list(dict.fromkeys(overlapping))))
    touching = {span for result in results for span in result.found}
    results += [Outcome("spurious", None, [s]) for s in set(found) - touching if s.type in types]
    return sorted(results, key=lambda result: (result.gold or result.found[0]).start)


def _confusion(results: Sequence[Outcome], types: Sequence[str]) -> dict[str, Any]:
    """Counts by labelled type and then by found type."""
    columns = sorted({*types, *(result.found[0].type for result in results if result.found)})
    counts = Counter(
        ("boundary" in kind, gold.type if gold else None, found[0].type if found else None)
        for kind, gold, found in results
    )
    tables = {
        name: {gold: {found: counts[moved, gold, found] for found in columns} for gold in types}
        for name, moved in (("same_boundary", False), ("other_boundary", True))
    }
    return {
        **tables,
        "missed": {gold: counts[False, gold, None] for gold in types},
        "spurious": {found: counts[False, None, found] for found in columns},
    }


def _errors_in_context(
    document: LabelledDocument, results: Sequence[Outcome]
) -> Iterator[dict[str, Any]]:
    """Sentences count from 1; `start` and `end` count the words of that sentence from 0."""
    words = [word for sentence in document.sentences for word in sentence]
    sentence_at = [at for at, sentence in enumerate(document.sentences) for _ in sentence]
    edges = [0, *accumulate(map(len, document.sentences))]

    def text(start: int, end: int) -> str:
        return " ".join(words[start:end])

    def name(span: Span, origin: int) -> dict[str, Any]:
        place = {"start": span.start - origin, "end": span.end - origin}
        return {"type": span.type, "text": text(span.start, span.end), **place}

    for kind, gold, found in results:
        if kind == "right":
            continue
        spans = [gold, *found] if gold else found
        start, end = min(span.start for span in spans), max(span.end for span in spans)
        first, last = edges[sentence_at[start]], edges[sentence_at[end - 1] + 1]
        yield {
            "sentence": sentence_at[start] + 1,
            "kind": kind,
            "gold": name(gold, first) if gold else None,
            "found": [{**name(s, first), "score": round(s.score, 3)} for s in sorted(found)],
            "before": text(max(first, start - _CONTEXT_WORDS), start),
            "text": text(start, end),
            "after": text(end, min(last, end + _CONTEXT_WORDS)),
        }
