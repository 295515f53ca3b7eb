"""Text folded and cut into the words by which names are keyed and documents are sought."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

from anyascii import anyascii

_UNSEEN = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff]")
_IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
# Thai, Lao, Burmese, Khmer, Korean syllables and rare ideographs, whose words are not marked
# either. Korean has spaces, but none before a word's particles.
OTHER_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\uac00-\ud7a3\U00020000-\U000323af"
_OTHER_UNSPACED = re.compile(f"[{OTHER_UNSPACED}]")
_FIRST_SYLLABLE = "\uac00"  # from here on, what a letter folds to stays together
_UNSPLIT_LETTERS = {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ʼ": "'"}
_UNSPLIT_LETTER = re.compile(f"[{''.join(_UNSPLIT_LETTERS)}]")
_RARE_ACCENT = re.compile("[\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f]")  # with ligature ties
_APOSTROPHE = re.compile("[’´＇]")
# Ayn, hamza, ʻokina, soft and hard signs, stress marks, clicks, and what is typed in their place.
_SIGN = re.compile("[\u02b9-\u02c1\u02c6-\u02d1\u02ec\u02ee\u0374\u01c0-\u01c3‘‛′″‵᾽᾿῾΄՚׳·]")

# These read `_plain` text, in which a sign is `. English endings stay apart: we'll is not well.
_LETTER, _LONGEST_WORD = r"[^\W_]", 60
_LINK = rf"(?:'(?!(?:s|ll|re|(?<=[ei]')d)(?!{_LETTER}))|`)['`]*"
WORD_PART = re.compile(rf"({_LETTER}{{1,{_LONGEST_WORD}}}){_LETTER}*")
WHOLE_WORD = re.compile(rf"{_LETTER}+(?:{_LINK}{_LETTER}+)*")
_READINGS = (
    re.compile(rf"{_LETTER}+"),  # d hawai i
    WHOLE_WORD,  # dhawaii
    re.compile(rf"(?<={_LETTER}['`]){WHOLE_WORD.pattern}|{_LETTER}+"),  # d hawaii
    re.compile(rf"{_LETTER}+(?:{_LINK}{_LETTER}+(?={_LINK}{_LETTER}))*"),  # dhawai i
)
INNER_SIGN = re.compile(rf"['`](?<={_LETTER}.)")


def fold(text: str) -> str:
    """Without case, accents, ligatures or long s. Names' keys rest on it."""
    if text.isascii():
        return text.lower()
    plain = _UNSEEN.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _UNSPLIT_LETTER.sub(lambda letter: _UNSPLIT_LETTERS[letter[0]], plain)


@lru_cache(maxsize=20_000)
def _plain_letter(letter: str) -> str:
    if _APOSTROPHE.match(letter):
        return "'"
    plain = ""
    for part in _RARE_ACCENT.sub("", fold(_SIGN.sub("`", letter))):
        is_latin = unicodedata.name(part, "").startswith("LATIN ")
        plain += re.sub(r"[^a-z'`]", "", anyascii(part).lower()) or part if is_latin else part
    return plain


@lru_cache(maxsize=20_000)
def _sought_letter(letter: str) -> str:
    """Where a script does not mark its words, each letter is one, and a word is a phrase."""
    plain = _plain_letter(letter)
    if not _OTHER_UNSPACED.match(letter):
        return _IDEOGRAPH.sub(r" \g<0> ", plain)
    # A vowel or tone mark would pass for punctuation, so it goes by its number.
    parts = [f"0{ord(c):x}" if unicodedata.category(c)[0] == "M" else c for c in plain]
    return f" {' '.join(parts) if letter < _FIRST_SYLLABLE else plain} "


def _respelt(text: str, respell: Callable[[str], str]) -> str:
    if text.isascii():
        return text.lower()
    return text.translate({ord(letter): respell(letter) for letter in set(text)})


def plain_text(text: str) -> str:
    """Folded, with Latin letters as a to z. Other scripts keep their own."""
    return _respelt(text, _sought_letter)


def _unsigned(plain: str) -> str:
    return plain.replace("'", "").replace("`", "")


def plain_letters(text: str) -> str:
    """As someone types it who knows no accents and no apostrophes."""
    return _unsigned(_respelt(text, _plain_letter))


def search_words(text: str) -> list[str]:
    """In the first reading, where every sign ends a word."""
    return WORD_PART.findall(plain_text(text))


def whole_words(text: str) -> list[str]:
    """With the signs inside them, for `readings`."""
    return WHOLE_WORD.findall(plain_text(text))


def readings(words: Sequence[str]) -> list[tuple[str, ...]]:
    """The different ways in which a row of `whole_words` is indexed or sought."""
    row = " ".join(words)
    found = (tuple(_unsigned(w)[:_LONGEST_WORD] for w in way.findall(row)) for way in _READINGS)
    return list(dict.fromkeys(found))


def every_word(text: str) -> list[str]:
    """Those of all readings, once each, and `lloyds` for Lloyd's."""
    found = [word for reading in readings(whole_words(text)) for word in reading]
    return list(dict.fromkeys(found + WORD_PART.findall(plain_letters(text))))


def word_spans(text: str) -> list[list[tuple[str, int, int]]]:
    """For each reading, its words with their start and end in `text`."""
    plain = plain_text(text)
    origins = [at for at, letter in enumerate(text) for _ in _sought_letter(letter)] + [len(text)]

    def located(word: re.Match[str]) -> tuple[str, int, int]:
        end = max(origins[word.end()], origins[word.end() - 1] + 1)
        return _unsigned(word[0])[:_LONGEST_WORD], origins[word.start()], end

    ways = _READINGS if INNER_SIGN.search(plain) else _READINGS[:1]
    return [list(map(located, way.finditer(plain))) for way in ways]
