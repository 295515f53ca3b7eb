"""What old print and OCR do to text, done to training sentences without moving their labels."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from libner.tagger.windows import Sentence

_NOISY_DOCUMENTS = 0.12
_MISREAD_WORDS = 0.1  # within a noisy document
_SHOUTED_SENTENCES = 0.02
_CONFUSIONS = (
    "s>f e>c e>o c>e h>b h>li b>h n>u u>n m>rn m>in i>l l>i l>1 t>l o>0 o>e a>n a>s r>t y>v"
)
_MISREADINGS = [pair.split(">") for pair in _CONFUSIONS.split()]


def misread(word: str, random: Random) -> str:
    if len(word) < 3:
        return word
    places = [
        (at, wrong)
        for at in range(1, len(word))
        for right, wrong in _MISREADINGS
        if word[at] == right
    ]
    if not places:
        return word
    at, wrong = random.choice(places)
    return word[:at] + wrong + word[at + 1 :]


def augment(sentences: Sequence[Sentence], random: Random) -> list[Sentence]:
    noisy = random.random() < _NOISY_DOCUMENTS
    changed = []
    for sentence in sentences:
        words = sentence.words
        if noisy:
            words = [misread(w, random) if random.random() < _MISREAD_WORDS else w for w in words]
        if random.random() < _SHOUTED_SENTENCES:
            words = [word.upper() for word in words]
        changed.append(replace(sentence, words=words))
    return changed
