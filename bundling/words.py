"""Make the word lists in libner/models/words. Its card has the command."""

import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from marisa_trie import Trie

from libner.tagger.lexicon import FOLDER

_LOCALES = "en_US en_GB en_IE en_IN de_DE fr_FR es_ES it_IT nl_NL pl_PL pt_PT sv_SE"


def _people(locale: str) -> Any:
    return import_module(f"faker.providers.person.{locale}").Provider


def _forenames() -> set[str]:
    """The long list has the old ones, but also every surname that was ever given to a child."""
    rare = set(_people("en").first_names) - set(_people("en_US").last_names)
    return rare.union(*(_people(locale).first_names for locale in _LOCALES.split()))


def _save(name: str, words: Iterable[str]) -> None:
    kept = {word.lower() for word in words if word.isalpha() and len(word) > 1}
    Trie(sorted(kept)).save(str(FOLDER / f"{name}.marisa"))


def main(dictionaries: Path) -> None:
    files = (dictionaries / f"{kind}-english" for kind in ("american", "british"))
    words = {word for file in files for word in file.read_text("utf-8").split()}
    _save("ordinary", filter(str.islower, words))
    _save("proper", filter(str.istitle, words))
    _save("forenames", _forenames())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
