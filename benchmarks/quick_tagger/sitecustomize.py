"""With this folder on PYTHONPATH, every libner process takes capitalised words for names."""

import sys
from types import SimpleNamespace
from typing import Any


def _tag(passages: Any) -> list[list[SimpleNamespace]]:
    return [
        [
            SimpleNamespace(start=at, end=at + 1, type="PER" if len(word) % 2 else "LOC", score=1.0)
            for at, word in enumerate(w for paragraph in passage for s in paragraph for w in s)
            if word.istitle()
        ]
        for passage in passages
    ]


def _load_tagger(*_: Any) -> SimpleNamespace:
    from libner.tagger.text import english_sentences

    return SimpleNamespace(tag=_tag, cutter=english_sentences)


_loading: Any = SimpleNamespace(load_tagger=_load_tagger)
sys.modules["libner.tagger.loading"] = _loading
