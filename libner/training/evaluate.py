"""Score a tagger on a labelled corpus's own words and sentences."""

from collections.abc import Sequence
from typing import Any

from tqdm import tqdm

from libner.tagger.agreement import agreed_types
from libner.tagger.decoding import Span
from libner.tagger.tagger import WordTagger
from libner.training.corpora import Corpus, LabelledDocument
from libner.training.intervals import intervals
from libner.training.metrics import Scores, score
from libner.training.mistakes import confusion, errors_in_context, outcomes
from libner.training.tallies import corpus_tallies


def predict(tagger: WordTagger, document: LabelledDocument) -> list[Span]:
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
        errors += [{"document": number, **error} for error in errors_in_context(document, own)]
    return {
        **_scores(corpus, found),
        "intervals": intervals(corpus_tallies(corpus.documents, found, types), seed=seed),
        "confusion": confusion(results, types),
        "errors": errors,
    }
