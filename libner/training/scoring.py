"""Scores on documents from several files, each for the types that its own file labels."""

from collections.abc import Sequence

from tqdm import tqdm

from libner.tagger.tagger import WordTagger
from libner.training.data import Labelled
from libner.training.evaluate import predict
from libner.training.metrics import Scores, score


def dev_scores(tagger: WordTagger, dev: Sequence[Labelled]) -> Scores:
    pairs = [
        (
            [span for span in each.document.spans if span.type in each.types],
            [span for span in predict(tagger, each.document) if span.type in each.types],
        )
        for each in tqdm(dev, "scoring", unit="doc", disable=None, leave=False)
    ]
    return score(pairs, sorted({span.type for gold, _ in pairs for span in gold}))
