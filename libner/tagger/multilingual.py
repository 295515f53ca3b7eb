"""Cut text of any language into sentences and words, without being told which language it is.

One set of rules serves all, since a page may change language in the middle of a sentence.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

import regex
from tokenizers import Tokenizer

from libner.tagger.text import MOST_MARKS_IN_A_ROW, Cutter, Word

# Their stop ends no sentence. None may be a common word or a name in another language.
_ABBREVIATIONS = """
    Mr Mrs Ms Messrs Dr Prof Rev St Ste Mt Jr Sr Gen Capt Lt Co Corp Inc Ltd Wm Thos Chas
    Hr Hrn Frl Fr Frhr Nr Str Geh Kgl kgl Joh Friedr Wilh Heinr Chr Th Ph bzw vgl geb sog ca
    MM Mme Mlle Mgr Cie Sra Srta Dra Dña Sres Sig Dott dott Avv avv Mons prof dr
    Dhr dhr Mevr mevr Jhr jhr mr hr hrr frih Hra hra
    ул им гр проф св тов акад ген кн губ
"""
_ELIDED = """
    c d j l m n s t qu jusqu lorsqu puisqu quoiqu
    all dall dell nell sull coll un quest quell anch com dov
"""
_SYLLABLES = r"\p{Han}々〆"
_KATAKANA = r"\p{Katakana}ーｰ"
_RUN_ON = r"\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED = rf"{_SYLLABLES}{_KATAKANA}{_RUN_ON}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
_CLITIC = rf"['’][sS](?!{_LETTER})"
_LOST_SPACE = r"(?<=\p{Ll}{3})\p{Lu}\p{Ll}{2}"
_STEM = rf"{_LETTER}(?:(?!{_LOST_SPACE}){_LETTER})*+"
_LINE_END = r"[^\S\r\n]*+\r?\n[^\S\r\n]*+"
_BREAK = rf"[¬\u00ad]\s*+|[-‐⸗=]{_LINE_END}(?=\p{{Ll}})"
_HYPHEN = rf"[-‐‑⸗=](?:{_LINE_END})?"
_JOINER = (
    rf"(?:{_BREAK}|{_HYPHEN}|\p{{Cf}}++|(?!{_CLITIC})[&'’]|(?<=\d)[.,:/](?=\d)"
    r"|(?<=\p{L}):(?=\p{Ll}))"  # the Finnish EU:n and the Swedish S:t
)
_WORD = regex.compile(
    rf"""[{_SYLLABLES}]\p{{M}}*+
    | [{_KATAKANA}][{_KATAKANA}\p{{M}}]*+
    | (?P<run_on>(?:[[{_RUN_ON}]&&[\p{{L}}\p{{N}}]]\p{{M}}*+)++)
    | (?<={_LETTER}|\.){_CLITIC}
    | (?i:{"|".join(_ELIDED.split())})['’](?=\s?\p{{L}})
    | (?:[\p{{Lu}}\p{{Ll}}]\.){{2,}}+(?!{_LETTER})
    | (?:[\p{{Lu}}vг]|\L<abbreviations>)\.(?!\.)
    | \d{{1,2}}\.(?=\s+\p{{L}})
    | (?=[\p{{L}}\p{{N}}]){_STEM}(?:{_JOINER}{_STEM})*+
    | (?P<mark>[^\s_\p{{C}}\p{{M}}])(?:(?<=[-.*])(?P=mark))*+""",
    regex.VERBOSE | regex.VERSION1,
    abbreviations=(_ABBREVIATIONS + _ABBREVIATIONS.upper()).split(),
)
_BREAKS, _HYPHENS = regex.compile(_BREAK), regex.compile(_HYPHEN)
_OPENS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")

_WIDE_STOPS = frozenset("。！？｡")  # no space follows them
_STOPS = _WIDE_STOPS | frozenset(".!?।؟۔։።")
_AFTER_A_STOP = frozenset("\"'”’“»«)]」』）")
_HONORIFICS = ("さん", "さま", "くん", "ちゃん")
_CLOSERS = {
    marks[0]: frozenset(marks[1:])
    for marks in ("()", "（）", "«»", "»«", "„“”", "“”", '""', "「」", "『』", "《》")
}


def is_unspaced(word: str) -> bool:
    return bool(_OPENS_UNSPACED.match(word))


def _spelling(written: str) -> str:
    """A word that the printer broke is read whole."""
    return written if written.isalnum() else _HYPHENS.sub("-", _BREAKS.sub("", written))


def _in_subwords(run: str, start: int, tokenizer: Tokenizer) -> Iterator[Word]:
    """Only a dictionary can cut Thai or hiragana, and the encoder's vocabulary is one."""
    starts = {first for first, _ in tokenizer.encode(run, add_special_tokens=False).offsets}
    letters = {letter.end() for letter in regex.finditer(r"\X", run)}
    for first, end in pairwise(sorted({0, len(run), *(starts & letters)})):
        yield Word(run[first:end], start + first, start + end)


def _words(text: str, start: int, end: int, tokenizer: Tokenizer | None) -> Iterator[Word]:
    marks = 0
    for match in _WORD.finditer(text, start, end):
        marks = marks + 1 if match["mark"] else 0
        if match["run_on"] and tokenizer:
            yield from _in_subwords(match[0], match.start(), tokenizer)
        elif marks <= MOST_MARKS_IN_A_ROW:
            yield Word(match[0] if marks else _spelling(match[0]), *match.span())


def _opens_sentence(word: Word, stop: str, last: Word, text: str) -> bool:
    is_french_quote = word.text == "»" and not text[word.end : word.end + 1].isalnum()
    if word.text in _STOPS or is_french_quote:
        return False
    if stop in _WIDE_STOPS:
        return word.text not in _AFTER_A_STOP or word.text == "“"
    return word.start > last.end and not word.text.islower()


def multilingual_sentences(
    text: str, start: int, end: int, tokenizer: Tokenizer | None = None
) -> Iterator[list[Word]]:
    sentence: list[Word] = []
    stop = ""
    for word in _words(text, start, end, tokenizer):
        if stop and _opens_sentence(word, stop, sentence[-1], text):
            yield sentence
            sentence, stop = [], ""
        sentence.append(word)
        if word.text not in _AFTER_A_STOP:
            stop = word.text if word.text in _STOPS else ""
    if sentence:
        yield sentence


def multilingual_cutter(tokenizer: Tokenizer) -> Cutter:
    return partial(multilingual_sentences, tokenizer=tokenizer)


def last_word_of_name(words: Sequence[Word], first: int, last: int) -> int:
    """A name closes its quotation, as in `завод «Серп»`, and has no Japanese honorific."""
    for at in range(first + 1, last + 1):
        if words[at].text.startswith(_HONORIFICS):
            return at - 1
    following = words[last + 1].text if last + 1 < len(words) else ""
    inside = [word.text for word in words[first : last + 1]]
    marks = [text for text in inside if text == following or following in _CLOSERS.get(text, ())]
    is_open = len(marks) % 2 and following in _CLOSERS.get(marks[-1], ())
    return last + 1 if is_open else last
