"""The words whose capital says nothing of a name, for the gate."""

from collections import Counter
from collections.abc import Iterable

from bundling.material import Text
from libner.tagger.decoding import Span

_FEWEST_USES = 8
_MOST_NAMES = 0.005  # as a share of a word's uses
_ALSO_NAMES = {"April", "August", "MAY", "KING", "PRICE"}  # though hardly ever in our material


def common_words(labelled: Iterable[tuple[Text, list[Span]]]) -> tuple[str, ...]:
    """A name needs one word to pass by, so only its last capital counts: Hague, and not The."""
    uses, as_name, in_small_letters = Counter[str](), Counter[str](), Counter[str]()
    for text, spans in labelled:
        words = text.words
        named = {at for span in spans for at in range(span.start, span.end)}
        for at, word in enumerate(words):
            if word == word.lower():
                in_small_letters[word] += 1
            elif at not in named:
                uses[word] += 1
        for span in spans:
            as_name.update([w for w in words[span.start : span.end] if w != w.lower()][-1:])
    return tuple(
        word
        for word, count in sorted(uses.items())
        if count >= _FEWEST_USES
        and word not in _ALSO_NAMES
        and as_name[word] <= _MOST_NAMES * count
        and (in_small_letters[word.lower()] >= count or count >= 10 * _FEWEST_USES)
    )
