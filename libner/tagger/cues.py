"""Rules that give a mention another type or other bounds, by the words beside it.

Each returns the mention as it should be, or None if it has nothing to say.
"""

from dataclasses import replace

import regex

from libner.documents import Mention
from libner.tagger.lexicon import is_forename, is_known
from libner.tagger.text import RULED, SURE

DOUBTFUL = 0.6  # below this score, even a weak cue outweighs the model


def any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


def _after(pattern: str) -> regex.Pattern[str]:
    """It is matched at a mention's start."""
    return regex.compile(rf"(?<=\b{pattern})")


MONTHS = any_of(
    """January February March April May June July August September October November December
    Jan Feb Aug Sept Oct Nov Dec"""
)
DAYS = any_of("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
_PEERS = any_of(
    """Duke Duchess Earl Countess Marquis Marquess Marchioness Viscount Viscountess Baron Baroness
    Prince Princess"""
)
_VESSELS = any_of(
    """ship steamer steamship steamboat schooner brig brigantine barque frigate sloop yacht yawl
    cruiser battleship warship gunboat privateer corvette liner tanker trawler submarine whaler"""
)
_SHIP_PREFIXES = r"(?:H\. ?M\. ?S\.|U\. ?S\. ?S\.|R\.M\.S\.|S\.S\.|HMS|USS|RMS)"
WAYS = any_of("street lane square road row terrace parade crescent place court")
_HOUSES = any_of("Inn Hotel Arms Tavern Rooms Grange")
_BUILDINGS = any_of("Hall Chapel Church Cathedral Abbey Castle Farm Lodge Manor Theatre Station")
_DIVISIONS = any_of("parish county town borough port city township village island")

# In `John Ponsonby, 4th Earl of Bessborough` the man has been named already.
_AFTER_A_PEER = _after(rf"(?<!\d\w\w )(?P<title>(?=\p{{Lu}})(?i:{_PEERS} o[ftl])) ")
AFTER_A_TITLE = _after(
    r"(?i:(?:Mrs?|Messrs|Rev|Dr|Capt|Lieut|Col|Gen)\.?|Miss|Sir|Lord|Captain|Colonel) "
)
_AFTER_A_VESSEL = _after(
    rf"(?:(?<!\bto )(?i:{_VESSELS}|aircraft carriers?)(?: called(?: the)?| named)?|{_SHIP_PREFIXES}"
    r"|(?:on board(?: of)?|aboard) the) [“\"]?"
    r"(?P<title>(?:(?:Lady|Lord|Sir|King|Queen|Prince|Princess|General|Admiral) )?)"
)
_OPENS_WITH_A_VESSEL = regex.compile(rf"(?:(?i:brig|schooner|sloop|steamer)|{_SHIP_PREFIXES}) ")
_SHIPS_DETAILS = regex.compile(
    rf", (?:(?:an? (?:\w+ )?)?{_VESSELS}[,.]|(?:of )?\d+ (?:guns|tons)\b|Capt(?:\.|ain) )"
)
AFTER_THE = _after(r"[Tt]he [“\"]?")
_PARTNERS = regex.compile(
    r",? (?:and|AND|&) (?:C[Oo]\b\.?|(?:Sons?|SONS?)\b(?! of))| Bros\b\.?| Co\.(?! \p{Lu})"
    r"| & (?P<partner>\p{Lu}\p{Ll}++)(?! \p{Lu}|,? \(?\d{4}|\))"  # not a citation
)
_STREETS_END = regex.compile(rf"(?:['’]s)?(?:-{WAYS}| (?:street|lane|square))\b")
_AFTER_A = _after(r"[Aa]n? ")  # a Dallas street
_HOUSE = regex.compile(rf"(?i). {_HOUSES}$")
_BUILDING = regex.compile(rf"(?i). {_BUILDINGS}$")
_AFTER_AT_THE = _after(r"(?:[Aa]t|near|opposite) the ")
_AFTER_A_PLACE_WORD = _after(rf"(?i:{_DIVISIONS} of|(?:born|died|held|married|arrived) at) ")
_OPENS_WITH_A_DIVISION = regex.compile(r"(?i)(?:parish|town|borough|counties|islands) of ")
_SHORT_WORDS = ("in", "of", "on", "to", "at", "by", "is", "as", "or", "he", "it")
_DEBRIS = regex.compile(r"(?:[.,;:*<>»«!^|]{1,2}(\p{Ll}{2,}+))++(?![@/])")


def peer(text: str, mention: Mention) -> Mention | None:
    title = mention.score < SURE and _AFTER_A_PEER.match(text, mention.start)
    return replace(mention, start=title.start("title"), type="PER") if title else None


def ship(text: str, mention: Mention) -> Mention | None:
    """MISC, as in CoNLL."""
    start, end = mention.start, mention.end
    if vessel := _AFTER_A_VESSEL.match(text, start):
        return Mention(vessel.start("title"), end, "MISC", RULED)
    is_described = _SHIPS_DETAILS.match(text, end) and AFTER_THE.match(text, start)
    if _OPENS_WITH_A_VESSEL.match(text, start, end) or (is_described and mention.type != "ORG"):
        return Mention(start, end, "MISC", RULED)
    return None


def _are_partners(text: str, mention: Mention, other: str) -> bool:
    """Letters and diaries have `&` for every `and`."""
    one = text[mention.start : mention.end]
    return (
        mention.type == "PER"
        and mention.score < SURE
        and not (" " in one or is_forename(one) or is_forename(other))
        and text.count(" & ") <= text.count(" and ") + 1
    )


def firm(text: str, mention: Mention) -> Mention | None:
    rest = mention.type != "MISC" and _PARTNERS.match(text, mention.end)
    if not rest or (rest["partner"] and not _are_partners(text, mention, rest["partner"])):
        return None
    return replace(mention, end=rest.end(), type="ORG")


def street(text: str, mention: Mention) -> Mention | None:
    rest = mention.type != "MISC" and _STREETS_END.match(text, mention.end)
    if not rest or _AFTER_A.match(text, mention.start):
        return None
    return replace(mention, end=rest.end(), type="LOC")


def titled(text: str, mention: Mention) -> Mention | None:
    is_doubtful = mention.type == "LOC" and mention.score < DOUBTFUL
    if is_doubtful and AFTER_A_TITLE.match(text, mention.start):
        return replace(mention, type="PER")
    return None


def place(text: str, mention: Mention) -> Mention | None:
    start, end = mention.start, mention.end
    if mention.type not in ("PER", "ORG") or mention.score >= DOUBTFUL:
        return None
    if mention.type == "PER":
        is_at = _AFTER_A_PLACE_WORD.match(text, start) and not text.startswith(("'", "’"), end)
    else:
        is_at = bool(_BUILDING.search(text, start, end) and _AFTER_AT_THE.match(text, start))
    return replace(mention, type="LOC") if is_at or _HOUSE.search(text, start, end) else None


def division(text: str, mention: Mention) -> Mention | None:
    """`Town of Poole` is Poole. A `County of York` or a `City of London` is another place."""
    words = mention.type == "LOC" and _OPENS_WITH_A_DIVISION.match(text, mention.start, mention.end)
    return replace(mention, start=words.end()) if words else None


def bracket(text: str, mention: Mention) -> Mention | None:
    """One that opens in a name closes in it."""
    name = text[mention.start : mention.end]
    is_open = name.rfind("(") > name.rfind(")") and text.startswith(")", mention.end)
    return replace(mention, end=mention.end + 1) if is_open else None


def _is_word(letters: str) -> bool:
    return is_known(letters) if len(letters) > 2 else letters in _SHORT_WORDS


def garbled(text: str, mention: Mention) -> Mention | None:
    """OCR has put a mark for a letter, as in `Livcr;ool`."""
    rest = mention.score < DOUBTFUL and _DEBRIS.match(text, mention.end)
    if not rest or any(map(_is_word, rest.captures(1))):
        return None
    return replace(mention, end=rest.end())


# The first to speak wins.
RULES = (peer, ship, firm, street, titled, place, division, bracket, garbled)
