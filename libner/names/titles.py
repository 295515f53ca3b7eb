"""A person's name and title by the customs of another language: `M. Dupont` is a Mr."""

import re
from functools import lru_cache

from libner.documents import Mention
from libner.names import english
from libner.names.customs import Customs, Title
from libner.names.forenames import sex_by_forename
from libner.names.spellings import PERSON, Name, is_single, key_of, name_of, tidy, titles_before

_REACH = 60  # characters
_OFFICE = "office"
_OPENERS = "\"'“‘„«»([_"
_ELIDED = re.compile(r"^[lL]['’](?=\w{3})")  # l'abbé
_INITIAL = re.compile(r"[^\W\d_a-z]\.")
_UNSPACED_INITIAL = re.compile(r"(?<=\w\.)(?=[^\W\d_a-z])")


def _title(word: str, customs: Customs) -> Title | None:
    """Texts in any language have their Mrs. and their Dr."""
    if own := customs.title(word):
        return own
    is_english = word and titles_before(word, len(word)).strip() == word
    return Title(key_of(word), word, False) if is_english else None


def _words_before(text: str, start: int, customs: Customs) -> list[str]:
    """The titles, and the initials that the tagger left between them and the name."""
    line = text[max(0, start - _REACH) : start].rpartition("\n")[2]
    words = _UNSPACED_INITIAL.sub(" ", line).split()
    particles, initials, titles = list[str](), list[str](), list[str]()
    while words and words[-1] in customs.particle_set:
        particles.insert(0, words.pop())
    while words[1:] and _INITIAL.fullmatch(words[-1]) and not _is_alone(words, customs):
        initials.insert(0, words.pop())
    while words and _title(word := _ELIDED.sub("", words[-1].lstrip(_OPENERS)), customs):
        titles.insert(0, word)
        if words.pop()[0] in _OPENERS:
            break
        if words and words[-1] in customs.articles.split():  # M. le comte
            words.pop()
    if not titles or not (last := _title(titles[-1], customs)):
        return []
    if last.english in ("mrs", "miss", "countess", "lord"):
        return [*titles, *initials, *particles]  # Mme de Staël
    is_possessed = particles and last.english != "mr"  # l'oncle de Paul
    return [] if is_possessed else [*titles, *initials]


def _is_alone(words: list[str], customs: Customs) -> bool:
    """Whether the last is a title, as the `M.` of `à M.` is and that of `J. M.` is not."""
    return bool(customs.title(words[-1])) and not _INITIAL.fullmatch(words[-2])


def _apart(words: list[str], customs: Customs) -> tuple[list[Title], list[str]]:
    titles: list[Title] = []
    at = 0
    while at < len(words) - 1:
        title = _title(_ELIDED.sub("", words[at]), customs)
        if title and not (title.is_initial and titles):  # the second of `M. M. Blanc` is none
            titles.append(title)
        elif not (words[at] in customs.articles.split() and _title(words[at + 1], customs)):
            break
        at += 1
    return titles, words[at:]


def _telling(titles: list[Title]) -> Title:
    """`Frau Dr. Grau` is a Mrs."""

    def rank(title: Title) -> int:
        if title.english in english.OFFICES:
            return 2 + (title.english == "lord")
        return 0 if title.english == _OFFICE else 1 if title.english in english.MISTER else 4

    return max(titles, key=rank)


@lru_cache(maxsize=50_000)
def _person(written: str, customs: Customs) -> Name:
    for title_after in customs.titles_after.split():
        if len(bare := written.removesuffix(title_after).rstrip()) > 1:
            written = bare
    titles, words = _apart(_UNSPACED_INITIAL.sub(" ", tidy(written)).split(" "), customs)
    has_particle = "".join(words[0].partition("'")[:2]) in customs.particle_set
    if not titles or (words[0].islower() and not has_particle and not written.islower()):
        return name_of(written, PERSON)  # le commandant en chef
    title, plain = _telling(titles), name_of(" ".join(words), PERSON)
    if title.english == _OFFICE or not plain.words:
        return plain
    in_english = f"{title.english.title()} {plain.spelling}"
    is_single_name = is_single(plain.words)
    if title.english in english.WIVES and not is_single_name:
        first = plain.words[0]  # mostly her own, as in `Frau Olga Grau`
        is_his = sex_by_forename(first) == "man" or first in customs.mens_forenames.split()
        tells_apart = is_his or len(first) == 1 or " " not in plain.spelling
    elif title.english == "lord":
        tells_apart = has_particle  # Herzog von Alba
    else:
        tells_apart = name_of(in_english, PERSON).key != plain.key
    shown = name_of(f"{title.shown} {plain.spelling}", PERSON)
    is_shown = is_single_name and title.english in english.MISTER and shown.key == plain.key
    if tells_apart or is_shown:
        return Name(PERSON, shown.spelling, shown.key, title.english, plain.words, in_english)
    return plain._replace(title=title.english)


def person_at(text: str, mention: Mention, customs: Customs, written: str) -> Name:
    """`written` stands for the mention's own words."""
    return _person(" ".join([*_words_before(text, mention.start, customs), written]), customs)
