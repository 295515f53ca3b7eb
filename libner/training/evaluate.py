"""Score a tagger on a labelled corpus's own words and sentences."""

from tqdm import tqdm

from libner.tagger.agreement import agreed_types
from libner.tagger.decoding import Span
from libner.tagger.tagger import WordTagger
from libner.training.corpora import Corpus, LabelledDocument
from libner.training.metrics import Scores, score


def predict(tagger: WordTagger, document: LabelledDocument) -> list[Span]:
    [spans] = tagger.tag([[[sentence] for sentence in document.sentences]])
    words = [word for sentence in document.sentences for word in sentence]
    types = agreed_types([(" ".join(words[s.start : s.end]), s.type, s.score) for s in spans])
    return [span._replace(type=kind) for span, kind in zip(spans, types, strict=True)]


def evaluate(tagger: WordTagger, corpus: Corpus) -> Scores:
    documents = tqdm(corpus.documents, unit="doc", disable=None, leave=False)
    return score(((d.spans, predict(tagger, d)) for d in documents), sorted(corpus.types))
