"""From all the candidates, a few that are doubtful and unlike each other."""

from collections import Counter
from collections.abc import Collection, Iterable
from heapq import heapify, heappop, heappush, nlargest

from libner.exports.labelling.candidates import Candidate

_SHORTLIST = 10  # candidates kept for each that is wanted
_WEIGHTS = (1, 0.5, 0.25)  # of a sentence's greatest doubts; a list of names earns no more
_CROWDING = 0.25  # what each further sentence of a document loses
_PHRASE = 4  # words


def _worth(candidate: Candidate, covered: Collection[str] = (), neighbours: int = 0) -> float:
    fresh = (doubt.size for doubt in candidate.doubts if doubt.key not in covered)
    total = sum(weight * size for weight, size in zip(_WEIGHTS, fresh, strict=False))
    return total * candidate.ease / (1 + _CROWDING * neighbours)


def _shortlist(documents: Iterable[Iterable[Candidate]], size: int) -> list[Candidate]:
    """The best sentence for each of the most doubtful names. No long book can fill it."""
    best: dict[str, tuple[float, Candidate]] = {}
    for document in documents:
        seen: set[str] = set()
        for candidate in sorted(document, key=_worth, reverse=True):
            name, worth = candidate.doubts[0].key, _worth(candidate, neighbours=len(seen))
            seen.add(name)
            if name not in best or worth > best[name][0]:
                best[name] = worth, candidate
            if len(best) > 2 * size:
                best = dict(nlargest(size, best.items(), key=lambda item: item[1][0]))
    return [candidate for _, candidate in nlargest(size, best.values(), key=lambda pair: pair[0])]


def _phrases(candidate: Candidate) -> set[tuple[str, ...]]:
    words = [word.text.casefold() for word in candidate.words if word.text[0].isalnum()]
    return {tuple(words[at : at + _PHRASE]) for at in range(max(1, len(words) - _PHRASE + 1))}


def choose(documents: Iterable[Iterable[Candidate]], count: int) -> list[Candidate]:
    """The most useful first. Each is judged by what it adds to those before it."""
    shortlist = _shortlist(documents, _SHORTLIST * count)
    waiting = [(-_worth(candidate), at) for at, candidate in enumerate(shortlist)]
    heapify(waiting)
    chosen: list[Candidate] = []
    covered: set[str] = set()
    said: set[tuple[str, ...]] = set()
    taken: Counter[str] = Counter()
    while waiting and len(chosen) < count:
        promised, at = heappop(waiting)
        candidate = shortlist[at]
        document, phrases = candidate.source["document"], _phrases(candidate)
        # A notice that is printed every week is misread in a new way every week.
        if candidate.doubts[0].key in covered or 2 * len(phrases & said) > len(phrases):
            continue
        worth = _worth(candidate, covered, taken[document])
        if worth < -promised:  # worth only falls, so the rest need no second look yet
            heappush(waiting, (-worth, at))
            continue
        chosen.append(candidate)
        covered.update(doubt.key for doubt in candidate.doubts)
        said |= phrases
        taken[document] += 1
    return chosen
