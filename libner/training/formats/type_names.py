"""One name for an entity type, however a file spells it."""

import unicodedata
from functools import lru_cache

import regex

_SYNONYMS = {
    "PER": "PERS PERSON PERSONS PEOPLE PERSNAME PERSON_NAME PERSONAL_NAME",
    "LOC": "LOCATION LOCATIONS GPE PLACE PLACES PLACENAME PLACE_NAME",
    "ORG": "ORGANIZATION ORGANIZATIONS ORGANISATION ORGANISATIONS ORGNAME CORPORATE_NAME",
    "MISC": "MISCELLANEOUS",
}
_OURS = {word: ours for ours, words in _SYNONYMS.items() for word in words.split()}


@lru_cache(maxsize=1024)
def type_name(label: str) -> str:
    """`Person` is PER and `Ship name` is SHIP_NAME. Empty if the label has no letter or digit."""
    spelt = unicodedata.normalize("NFC", label.upper())
    name = "_".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", spelt))
    return _OURS.get(name, name)
