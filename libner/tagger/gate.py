"""Rule out sentences that hold no name, before they cost any parsing or encoding."""

from collections.abc import Collection, Sequence

from libner.tagger.spelling import plain


class Gate:
    """A sentence passes if it has a capital in any word but a `common` one: The, I, Monday."""

    def __init__(self, common: Collection[str]) -> None:
        self._common = frozenset(common)

    def has_telling_capital(self, words: Sequence[str]) -> bool:
        return any(word != word.lower() and plain(word) not in self._common for word in words)

    def passes(self, sentence: Sequence[str]) -> bool:
        # Whoever opens a sentence with a small letter may write names so too.
        opening = next((letter for word in sentence for letter in word if letter.isalpha()), "A")
        return not self._common or not opening.isupper() or self.has_telling_capital(sentence)
