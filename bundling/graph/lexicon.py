"""Write the passage graph's lexicon: the gazetteer's likelier names, and ordinary words."""

import re
from collections.abc import Iterator

from marisa_trie import BytesTrie

from libner.names.gazetteer import FOLDER, Form, Kind, countries_speaking, place_with_id
from libner.tagger.config import find_model
from libner.tagger.folder import tokenizer_of
from libner.tagger.known_names import LEXICON, Entry

_SMALLEST_ABROAD, _SMALLEST_WITH_OTHER_NAMES = 5_000, 100_000
_AS_PRINTED = ("^saint>st", "^mount>mt", "^fort>ft", "burg$>burgh", "boro$>borough")
_ORDINARY = re.compile("Ġ([a-z]{2,})")  # a whole word, in RoBERTa's vocabulary


def _entries() -> Iterator[tuple[str, Entry]]:
    english = set(countries_speaking("en"))
    for word in tokenizer_of(find_model("base")).get_vocab():
        if whole := _ORDINARY.fullmatch(word):
            yield whole[1], Entry(is_ordinary=1)
    for key, row in BytesTrie().mmap(str(FOLDER / "names.marisa")).iteritems():
        if not (key.isascii() and key.isalpha() and (place := place_with_id(row[1:].decode()))):
            continue
        is_usual = row[0] == Form.USUAL
        at_home = any(area.id in english for area in (place, *place.areas))
        if row[0] == Form.OTHER and place.kind == Kind.TOWN:
            is_likely = place.population >= _SMALLEST_WITH_OTHER_NAMES
        else:
            is_likely = at_home or place.population >= _SMALLEST_ABROAD
        if is_likely and row[0] != Form.FORGOTTEN and len(key) > 2:
            size = len(str(place.population))
            spellings = {key, *(re.sub(*rule.split(">"), key) for rule in _AS_PRINTED)}
            for spelling in spellings:
                yield spelling, Entry(0, 1, is_usual, place.is_area, at_home, size)


def main() -> None:
    merged: dict[str, bytes] = {}
    for key, entry in _entries():
        merged[key] = bytes(map(max, entry, merged.get(key, Entry())))
    BytesTrie(sorted(merged.items())).save(str(LEXICON))
    print(f"{len(merged):,} keys")


if __name__ == "__main__":
    main()
