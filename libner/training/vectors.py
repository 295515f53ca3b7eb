"""Static word vectors in GloVe's text form: a word and its numbers on each line."""

import gzip
from itertools import islice
from pathlib import Path

import numpy as np

from libner.errors import LibnerError
from libner.tagger.decoding import Floats

_MOST_WORDS = 400_000  # the files list common words first, and the model folder holds the table


def read_vectors(path: Path) -> dict[str, Floats]:
    vectors: dict[str, Floats] = {}
    width = 0
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        for number, raw in enumerate(islice(file, _MOST_WORDS), start=1):
            line = raw.decode("utf-8-sig", "replace").rstrip()
            if not line or (number == 1 and all(map(str.isdigit, line.split()))):
                continue  # word2vec and fastText open with their sizes
            width = width or line.count(" ")
            word, *numbers = line.rsplit(" ", width)  # a few of GloVe's words hold spaces
            try:
                vector = np.array(numbers, np.float32)
            except ValueError:
                vector = np.empty(0, np.float32)
            if not width or len(vector) != width or not np.isfinite(vector).all():
                raise LibnerError(
                    f"{path}, line {number}: expected a word and its numbers, as in an unzipped "
                    f"GloVe file, but found {line[:40]!r}."
                )
            vectors.setdefault(word, vector)
    if not vectors:
        raise LibnerError(f"{path} holds no word vectors: give a GloVe text file.")
    return vectors
