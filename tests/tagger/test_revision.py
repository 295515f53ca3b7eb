import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import libner
from libner.documents import Mention
from libner.tagger.respelling import respelt_sentences
from libner.tagger.revision import revised
from libner.tagger.text import english_sentences, join_passages
from tests.indexes import marked


def after_revision(found):
    """In the test's own notation, without scores."""
    document = marked(found)
    text = document.text
    for one in reversed(join_passages(text, [(0, revised(text, document.mentions))])):
        text = f"{text[: one.start]}[{text[one.start : one.end]}|{one.type}]{text[one.end :]}"
    return text


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ("with the [Labour Party (Ind|ORG]) at last", "with the [Labour Party (Ind)|ORG] at last"),
        ("[Pellow|LOC], [Enid M.|PER]", "[Pellow, Enid M.|PER]"),
        ("Author: [Pellow|PER], Mrs. [Ann|PER]", "Author: [Pellow, Mrs. Ann|PER]"),
        ("[Mill|PER], [John Stuart|PER]. On Liberty.", "[Mill, John Stuart|PER]. On Liberty."),
        (
            "[Orr|PER], J., & [Van Dam|PER], K. L. (1990)",
            "[Orr, J.|PER], & [Van Dam, K. L.|PER] (1990)",
        ),
        ("[Orr|PER], [Ann|PER], and [Jo Day|PER].", "[Orr, Ann|PER], and [Jo Day|PER]."),
        ("[Orr|PER], [John|PER], Jr., 14", "[Orr, John, Jr.|PER], 14"),
        (
            "papers of [Lloyd George|PER], [David|PER], 1863-1945",
            "papers of [Lloyd George, David|PER], 1863-1945",
        ),
        (
            "[Orr|PER], [Ann|PER]\n\n[Day|PER], [Tom|PER]\n\n[Eze|PER], [Obiageli|LOC]",
            "[Orr, Ann|PER]\n\n[Day, Tom|PER]\n\n[Eze, Obiageli|PER]",
        ),
        (
            "[Orr|PER], [Ann Day|PER], [Tom J. Oke|PER], [Enid|PER]",
            "[Orr, Ann|PER] [Day, Tom J.|PER] [Oke, Enid|PER]",
        ),
        (
            "[Orr|PER], [Ann|PER]\n\n[Day|PER], [Tom|PER]\n\n[Troy|LOC], N. Y.",
            "[Orr, Ann|PER]\n\n[Day, Tom|PER]\n\n[Troy|LOC], N. Y.",
        ),
        ("the Duke of [Rutland|LOC|0.4] rode", "the [Duke of Rutland|PER] rode"),
        ("[Oke|LOC|0.4] and [Co.|LOC|0.3] sell", "[Oke and Co.|ORG] sell"),
        ("[Oke|PER|0.5] & [Pardew|PER|0.5], drapers", "[Oke & Pardew|ORG], drapers"),
        ("in [St. Olave|LOC]’s-lane", "in [St. Olave’s-lane|LOC]"),
        ("a cooper, Fore-street.", "a cooper, [Fore-street|LOC]."),
        ("Miss [Sutton|LOC|0.4] sang", "Miss [Sutton|PER] sang"),
        ("the [Plough Inn|ORG|0.4]", "the [Plough Inn|LOC]"),
        ("the parish of [Ermington|PER|0.4]", "the parish of [Ermington|LOC]"),
        ("the [Town of Fowey|LOC]", "the Town of [Fowey|LOC]"),
        ("from [Plym|LOC|0.4];uth to", "from [Plym;uth|LOC] to"),
        ("[MODBURY|PER|0.4], MAY 3.—Rain fell.", "[MODBURY|LOC], MAY 3.—Rain fell."),
        ("MODBURY:—Monday. Rain fell.", "[MODBURY|LOC]:—Monday. Rain fell."),
        ("FOWEY. A gale hit [Fowey|LOC].", "[FOWEY|LOC]. A gale hit [Fowey|LOC]."),
        ("the [University|ORG] told the [Court|ORG]", "the University told the Court"),
        ("[Jo Day|PER], [Esq|LOC|0.3].", "[Jo Day|PER], Esq."),
        (
            "The brig [Ann|PER] sank. The [Ann|PER] was old, said [Ann|PER|0.5].",
            "The brig [Ann|MISC] sank. The [Ann|MISC] was old, said [Ann|PER].",
        ),
        ("the [Hebe|PER], 32 guns, left", "the [Hebe|MISC], 32 guns, left"),
        ("on board the Lady [Ann|PER]", "on board the [Lady Ann|MISC]"),
        (
            "I haue sent [Loue|PER|0.5] my loue and the [Moone|LOC|0.5] to [Browne|PER|0.5]",
            "I haue sent Loue my loue and the Moone to [Browne|PER]",
        ),
    ],
)
def test_what_the_rules_change(found, expected):
    assert after_revision(found) == expected


@pytest.mark.parametrize(
    "found",
    [
        "[Paul|PER], [John|PER] and [George|PER]",
        "[Smith|PER], [Jones|PER] and [Brown|PER]",
        "[Matthew|PER], [Mark|PER], [Luke|PER], [John|PER].",
        "[Orr|PER], [Ann Day|PER], [Tom Oke|PER], [Enid Pardew|PER]",
        "[Jo Eze|PER], [Tom|PER]\n\n[Orr|PER], [Ann Day|PER], [Enid|PER]\n\n[Oke|PER]",
        "Present: [Ann Orr|PER], [Tom Day|PER].",
        "Mr. [Orr|PER], [Ann|PER].",
        "When she met [Orr|PER], [Ann|PER] smiled.",
        "[Orr|PER], [Ann|PER] said, was late.",
        "[LEEDS|LOC], January 16. Snow fell.\n\n[YORK|LOC], Tuesday.",
        "[Jo Eze|PER], [Tom|PER]\n\n[Orr|PER], [Ann Day|PER] (Wales)",
        "It was contested by [Orr|PER], [Ann Day|PER], [Tom J. Oke|PER], and others",
        "[ORR|PER], J., dissenting.",
        "as shown ([Oke|PER|0.5] & [Pardew|PER|0.5], 1990) to [Ann|PER|0.5] & [Tom|PER|0.5]",
        "First-place [Leeds|ORG] beat [Wednesday|ORG]",
        "Thanks, [Ann|PER].",
        "[Richmond|LOC], [Virginia|LOC]",
        "[Albany|LOC], [N. Y.|LOC], 14",
        "[London|LOC], [John Murray|PER], 1859.",
        "the [University of Exeter|ORG] and Justice [Court|PER]",
        "a [Leeds|LOC] street vendor",
        "to ship [Brazil|LOC] nuts",
        "the brig [Ann|SHIP], Dr. [Love|PER|0.5] and [Hope|PER|0.5]",
        "from [Leeds|LOC|0.4],and back",
    ],
)
def test_what_the_rules_leave(found):
    assert after_revision(found) == re.sub(r"\|[\d.]+]", "]", found)


PIECES = "Orr|Ann|J.|,|, | | |.|\n\n|Duke of | and Co.|-street|brig |FOWEY|, May 3|the | & |;x|’s"


@given(st.lists(st.tuples(st.sampled_from(PIECES.split("|")), st.sampled_from("  PLO"))))
def test_mentions_stay_in_order_and_apart(pieces):
    text, found = "", []
    for piece, letter in pieces:
        if kind := piece[0].isupper() and {"P": "PER", "L": "LOC", "O": "ORG"}.get(letter):
            found.append(Mention(len(text), len(text + piece.strip()), kind, 0.4))
        text += piece
    mentions = revised(text, found)
    assert all(0 <= one.start < one.end <= len(text) for one in mentions)
    assert all(one.end <= other.start for one, other in pairwise(mentions))


def test_old_letters_are_shown_as_new_ones_in_their_places():
    text = "Vpon my Loue, Iohn has left Douer for Louvain and Ufford"
    [shown], [written] = (cut(text, 0, len(text)) for cut in (respelt_sentences, english_sentences))
    assert " ".join(word.text for word in shown) == (
        "Upon my Love , John has left Dover for Louvain and Ufford"
    )
    assert [word[1:] for word in shown] == [word[1:] for word in written]


def test_a_roll_is_indexed_under_the_running_names(tmp_path):
    (tmp_path / "roll.txt").write_text(
        "Members\nPellow, Arthur\nTrevail, Enid M.\n\nThe University thanked Arthur Pellow."
    )
    db = tmp_path / "index.sqlite"
    libner.annotate(tmp_path / "roll.txt", db=db, model="fast", workers=0)
    counts = {entity["name"]: entity["mentions"] for entity in libner.entities(db)}
    assert counts == {"Arthur Pellow": 2, "Enid M. Trevail": 1}
