"""Score a tagger on a labelled corpus's own words and sentences."""

from tqdm import tqdm

from libner.tagger.tagger import WordTagger
from libner.training.corpora import Corpus
from libner.training.metrics import Scores, score


def evaluate(tagger: WordTagger, corpus: Corpus) -> Scores:
    pairs = (
        (document.spans, tagger.tag([[[sentence] for sentence in document.sentences]])[0])
        for document in tqdm(corpus.documents, unit="doc", disable=None, leave=False)
    )
    return score(pairs, sorted(corpus.types))
