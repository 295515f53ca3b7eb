"""Rule out sentences that hold no name, before they cost any parsing or encoding."""

from collections.abc import Collection, Sequence

from libner.tagger.spelling import plain


class Gate:
    """A sentence passes if it has a capital in any word but a `common` one: The, I, Monday."""

    def __init__(self, common: Collection[str]) -> None:
        self._common = frozenset(common)

    def passes(self, paragraph: Sequence[Sequence[str]]) -> list[bool]:
        if not self._common:
            return [True] * len(paragraph)
        capitalised = [[w for w in words if w != w.lower()] for words in paragraph]
        if not any(capitalised):  # typed in small letters, so capitals tell nothing
            return [any(map(str.isalpha, "".join(words))) for words in paragraph]
        return [not self._common.issuperset(map(plain, words)) for words in capitalised]
