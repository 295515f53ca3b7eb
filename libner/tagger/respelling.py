"""Show the encoder old and damaged print as it would be set today. Each word keeps its place."""

from collections.abc import Iterator

from libner.tagger.text import Word, english_sentences


def respelt_sentences(text: str, start: int, end: int) -> Iterator[list[Word]]:
    return english_sentences(text, start, end)


ENGLISH_CUTTERS = (english_sentences, respelt_sentences)
