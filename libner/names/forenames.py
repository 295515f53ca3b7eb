"""What a forename tells: that it is one, whose sex it suggests, and what it may be short for."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal

from libner.names import english
from libner.names.forms import Form

if TYPE_CHECKING:
    from nicknames import NickNamer

Sex = Literal["woman", "man"]

_MENS = english.word_set(
    """aaron abraham adam adolf adolph alan albert alexander alfred allan andre andrew anthony anton
    antonio archibald arnold arthur august augustus benjamin bernard bill bob brian bruce carl
    carlos charles christian christopher clarence daniel david dennis dick donald douglas edgar
    edmund edward edwin elijah emil eric ernest ernst eugene ezra felix ferdinand francis francisco
    francois frank franz fred frederic frederick friedrich fritz gary georg george georges gerald
    gilbert giovanni giuseppe gordon gregory gustav guy hans harold harry heinrich henri henry
    herbert herman hermann hiram homer horace howard hugh hugo ian isaac ivan jack jacob jacques
    jakob james jason jeffrey jeremiah jesse jim joe johann johannes john jonathan jose josef joseph
    joshua josiah juan julius karl keith kenneth kevin larry lawrence leo leon leonard leopold lewis
    louis ludwig luis luke mark martin matthew maurice max michael mike moritz moses nathan
    nathaniel nicholas noah norman oliver orville oscar oskar otto patrick paul pedro peter philip
    pierre ralph raymond reginald reuben richard robert roger ronald roy rudolf samuel silas simon
    solomon stanley stefan stephen steve steven theodor theodore thomas timothy tom victor vincent
    walter wilbur wilhelm will william wolfgang"""
)
_WOMENS = english.WOMENS_FORENAMES | english.word_set(
    """adele alison anita audrey berta betsey beverly brenda carolyn cathy charity cheryl clarissa
    connie cynthia debbie diane donna eileen elaine elisabeth elise eloise else emilie emmy eunice
    faith felicity gail gloria gwen harriett heather hedwig ingrid isabelle jacqueline jessica jill
    johanna juliana julie june kathy kay kimberly lavinia letitia lili liz lorraine lucille lucinda
    lynn madeleine margarete marguerite marilyn mathilde maureen may melissa michelle muriel myrtle
    nan naomi nicole norma olga pamela patty paula prudence rita rosemary sandra sharon sheila
    shirley stella stephanie sue suzanne teresa therese valerie vera wendy"""
)

_PET_FORMS = english.word_set(
    """annie becky bess bessie beth betsy betty bill bob carrie cathy connie debbie dick dolly dora
    eliza fanny frank fred fritz harry hattie jack jenny jim joe judy kate kathy larry liz lizzie
    lizzy maggie meg mike molly nan nancy nell nellie patty peggy polly sally steve sue tom will"""
)
_FALSE_PAIRS = ({"bill", "robert"}, {"bill", "fred"}, {"will", "fred"}, {"eliza", "louisa"})


@cache
def _nicknames() -> "NickNamer":
    from nicknames import NickNamer

    return NickNamer()


def is_forename(word: str) -> bool:
    """Whether it is a common one."""
    return word in _MENS or word in _WOMENS


def _is_one_name(forename: str, other: str) -> bool:
    """The list also pairs distinct names, such as Peter and Patrick."""
    sexes = {sex_by_forename(forename), sex_by_forename(other)}
    if sexes == {"woman", "man"} or {forename, other} in _FALSE_PAIRS:
        return False
    if not (is_forename(forename) and is_forename(other)) or {forename, other} & _PET_FORMS:
        return True
    return forename[:3] == other[:3] and abs(len(forename) - len(other)) < 2


@lru_cache(maxsize=10_000)
def other_forms(forename: str) -> frozenset[str]:
    """William for Bill, and Bill and Will for William."""
    others = _nicknames().canonicals_of(forename) | _nicknames().nicknames_of(forename)
    return frozenset(other for other in others if _is_one_name(forename, other))


def sex_by_title(titles: frozenset[str]) -> Sex | None:
    if titles & english.WOMENS_TITLES:
        return "woman"
    return "man" if titles & english.MENS_TITLES else None


def sex_by_forename(forename: str) -> Sex | None:
    if forename in _MENS:
        return "man"
    return "woman" if forename in _WOMENS or english.may_be_a_womans(forename) else None


def sex_of(form: Form) -> Sex | None:
    first = form.given[:1] if form.has_surname else form.last[:1]
    return sex_by_title(form.titles) or (sex_by_forename(first[0]) if first else None)
