"""The windows that settling is fitted on: an even sample of some files, in varied print."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from pathlib import Path
from random import Random

from benchmarks.steps import extracted
from bundling.graph.material import imitations
from bundling.variation import damaged
from libner.tagger.tagger import WordParser, words_of
from libner.tagger.windows import Window
from libner.training.corpora import read_corpus

Sentences = Sequence[Sequence[str]]

_NOISY, _SMALL_LETTERS, _SHOUTED = 0.25, 0.1, 0.03
_MOST_SENTENCES = 14
_SCRAPS_PER_EXCERPT, _LONGEST_SCRAP = 2, 6  # as short as a catalogue's fields


def _sentences(texts: Iterable[str]) -> Sentences:
    return [words for text in texts for paragraph in words_of(text) for words in paragraph]


def pastiche_sentences() -> Sentences:
    return _sentences(each.text for each in imitations())


def read_sentences(path: Path) -> Sentences:
    if path.suffix == ".conll":
        return [words for each in read_corpus(path).documents for words in each.sentences]
    return _sentences(document["text"] for document in extracted(path))


def _varied(sentences: Sentences, random: Random) -> Sentences:
    rate = random.uniform(0.03, 0.25) * (random.random() < _NOISY)
    changed = [[damaged(w, random) if random.random() < rate else w for w in s] for s in sentences]
    if random.random() < _SMALL_LETTERS:
        return [[word.lower() for word in words] for words in changed]
    return [[w.upper() for w in s] if random.random() < _SHOUTED else s for s in changed]


def _scrap(sentences: Sentences, random: Random) -> Sentences:
    words = random.choice(sentences)
    start = random.choice([0, *(at for at, word in enumerate(words) if word[0].isupper())])
    return [words[start : start + random.randint(1, _LONGEST_SCRAP)]]


def sample_windows(parser: WordParser, files: Sequence[Sentences], pieces: int) -> list[Window]:
    random, windows = Random(0), list[Window]()
    for sentences in cycle(files):
        start = random.randrange(len(sentences))
        excerpt = _varied(sentences[start : start + _MOST_SENTENCES], random)
        scraps = [[_scrap(excerpt, random)] for _ in range(_SCRAPS_PER_EXCERPT)]
        windows += parser.windows([[excerpt]])[:1] + parser.windows(scraps)
        if sum(len(window.pieces) for window in windows) >= pieces:
            break
    return windows
