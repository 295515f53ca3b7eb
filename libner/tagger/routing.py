"""Send a passage to the output layer that was fitted to the documents most like it."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

Route = Mapping[str, float]  # the weight of each term in a cluster's centre
_TERM = re.compile(r"[^\W\d_]{2,}")


def terms(text: str) -> list[str]:
    return _TERM.findall(text.lower())


def nearest(routes: Sequence[Route], text: str) -> int:
    """By cosine, but for the length of the text's own vector, which is the same for all."""
    counts = {term: 1 + math.log(count) for term, count in Counter(terms(text)).items()}
    likeness = [sum(n * route.get(term, 0) for term, n in counts.items()) for route in routes]
    return likeness.index(max(likeness))
