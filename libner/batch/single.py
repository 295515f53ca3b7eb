"""Tag one text as it stands, with no reader and no index."""

from collections.abc import Callable
from functools import cache
from typing import Any

from libner.names.spellings import spelling_of
from libner.tagger.availability import AvailableModels
from libner.tagger.choice import Model, Part, passages_of
from libner.tagger.stretches import find_languages
from libner.tagger.tagger import WordTagger, tag_passages
from libner.tagger.text import join_passages


def tag_one_text(
    text: str, models: AvailableModels, load: Callable[[Model], WordTagger], by_language: bool
) -> list[dict[str, Any]]:
    """`by_language`, each part goes to the model that a run would give it; else to the named."""
    parts = models.parts(find_languages(text), None) if by_language else [Part(0, (), models.named)]
    passages, load = passages_of(text, parts), cache(load)
    found = ((at, tag_passages(load(model), [text[at:end]])[0]) for at, end, model in passages)
    multilingual = {start for start, _, model in passages if model.multilingual_words}
    return [
        {
            "start": mention.start,
            "end": mention.end,
            "text": (words := text[mention.start : mention.end]),
            "type": mention.type,
            "name": spelling_of(words, mention.type),
            "score": mention.score,
        }
        for mention in join_passages(text, found, multilingual)
    ]
