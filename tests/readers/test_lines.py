"""Which line ends are wraps, and which part two things."""

import pytest

from tests.readers.checks import page_of
from tests.readers.samples import alto, alto_line, docx, tei

ROLL = [
    "People named in the letters",
    "Mary Seacole",
    "Florence Nightingale",
    "Arthur Wellesley, first Duke of Wellington",
    "Sidney Herbert",
    "Isambard Kingdom Brunel",
    "Alexis Soyer",
]


@pytest.mark.parametrize(
    "lines",
    [
        ROLL,
        ["MARY SEACOLE", "SIDNEY HERBERT", "ALEXIS SOYER"],
        ["Herbert, Sidney, see War Office", "Raglan, Lord, 9", "Seacole, Mary, at Scutari, 12"],
        ["HAMLET", "Horatio, come here and see the thing.", "HORATIO", "Hamlet, I am coming now."],
        [
            "A Visit to Balaclava",
            "Mary Seacole opened her hotel in the spring, a mile from the harbour at Balaclava",
            "Florence Nightingale came in May.",
            "The Return",
            "London received them both.",
        ],
    ],
)
def test_lines_that_stand_alone(shelf, lines):
    assert shelf.paragraphs("a.txt", "\n".join(lines)) == lines


@pytest.mark.parametrize(
    "text",
    [
        "We met Mary\nSeacole in Kingston and then Florence\nNightingale at the Bank of\nEngland.",
        "Mary Seacole, Sidney Herbert, Florence\nNightingale, Alexis Soyer, Roger\nFenton",
        "The Right Honourable Sir Sidney\nHerbert was then the Secretary at War, and he wrote.",
        "It was reported on the same day by the\nBBC\nand by all of the morning papers as well.",
        "Mary\nSeacole sailed to the Crimea in the first month of that year.",
    ],
)
def test_lines_that_are_wrapped(shelf, text):
    assert shelf.one("a.txt", text).text == text.replace("\n", " ")


def test_a_printed_list_under_a_heading(shelf):
    lines = (alto_line(line.split(), 300 + 30 * at) for at, line in enumerate(ROLL))
    assert shelf.paragraphs("a.xml", alto("".join(lines))) == ROLL


def test_a_marked_line_end_parts_two_names(shelf):
    apart = ["Signed by Mary Seacole", "Thomas Day was away."]
    assert shelf.paragraphs("a.html", f"<p>{'<br>'.join(apart)}</p>") == apart
    runs = "<w:br/>".join(f"<w:t>{line}</w:t>" for line in apart)
    assert shelf.paragraphs("a.docx", docx(f"<w:p><w:r>{runs}</w:r></w:p>")) == apart
    signed = tei("<signed>Mary Seacole<lb/>Thomas Day</signed>")
    assert shelf.paragraphs("a.xml", signed) == ["Mary Seacole", "Thomas Day"]


LEFT = [
    "The army landed in autumn and was met",
    "at the Alma by the forces of Prince",
    "Menshikov, who held the heights. Mary",
    "Seacole was then in London, and ask-",
    "ing to be sent out, as was Florence",
]
RIGHT = [
    "Nightingale, who reached the hospital",
    "at Scutari with a party sent by Sidney",
    "Herbert, and found all of the wards",
    "without any beds or bandages.",
    "",
]


def test_columns_that_spaces_hold_side_by_side(shelf):
    rows = "\n".join(f"  {left:44}{right}" for left, right in zip(LEFT, RIGHT, strict=True))
    document = shelf.one("a.txt", f"{'7':46}THE WAR\n\n{rows}\n\f")
    assert document.text == " ".join(LEFT + RIGHT).replace("- ", "").strip()
    assert page_of(document, "Scutari") == (1, "7")


def test_a_table_is_read_row_by_row(shelf):
    row = f"{'Letters sent to York':36}Kept in the strong room\n"
    assert shelf.paragraphs("a.txt", row * 4 + "\f")[:2] == [
        "Letters sent to York",
        "Kept in the strong room",
    ]


@pytest.mark.parametrize("line", ["-\n", ".\n\n", "* \r\n"])
def test_many_lines_of_marks_are_one_paragraph(shelf, line):
    paragraphs = shelf.paragraphs("a.txt", f"York\n{line * 50_000}London\n")
    assert (paragraphs[0], len(paragraphs), paragraphs[2]) == ("York", 3, "London")
