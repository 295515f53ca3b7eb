import pytest

from tests.readers.checks import page_of

HEADER = """The Project Gutenberg EBook of Adventures, by Mary Seacole

Title: Wonderful Adventures
       in Many Lands

Author: Mary Seacole
Release Date: October 14, 2007 [EBook #23031]
Language: English

*** START OF THIS PROJECT GUTENBERG EBOOK WONDERFUL
ADVENTURES ***

Produced by volunteers
on the Internet

"""
FOOTER = """

End of Project Gutenberg's Adventures

*** END OF THIS PROJECT GUTENBERG EBOOK ***
Terms"""


@pytest.mark.parametrize(
    ("raw", "paragraphs"),
    [
        ("Mary\nSeacole", ["Mary Seacole"]),
        (
            "The nurse Mary\r\nSeacole sailed to the Crimea.",
            ["The nurse Mary Seacole sailed to the Crimea."],
        ),
        ("One.\n \t\nTwo.", ["One.", "Two."]),
        ("Mary Seacole\nFlorence Nightingale", ["Mary Seacole", "Florence Nightingale"]),
        ("London\nParis\nRome", ["London", "Paris", "Rome"]),
        ("- met Ada Lovelace\n- Babbage too", ["- met Ada Lovelace", "- Babbage too"]),
        (
            "Ada Lovelace\tLondon\nMarie Curie\tParis",
            ["Ada Lovelace", "London", "Marie Curie", "Paris"],
        ),
        ("The _Beagle_ and a_b_c.", ["The Beagle and a_b_c."]),
        ("Boſton and Shefﬁeld", ["Boston and Sheffield"]),
        ("Zoe\u0308 in Lon\u200bdon\x00.", ["Zoë in London."]),
        ("<illegible> came home", ["<illegible> came home"]),
    ],
)
def test_paragraphs(shelf, raw, paragraphs):
    assert shelf.paragraphs("a.txt", raw) == paragraphs


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("to Wash-\n   ington", "to Washington"),
        ("to Wash¬\nington", "to Washington"),
        ("to Wash\xad\nington", "to Washington"),
        ("to Wash∣ington", "to Washington"),
        ("to New-\nYork", "to New-York"),
        ("to WASH-\nINGTON", "to WASHINGTON"),
        ("to Mc-\nClellan", "to McClellan"),
        ("in 1914-\n1918", "in 1914-1918"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("a well-\nknown and well-known", "a well-known and well-known"),
        ("John and his son met John-\nson", "John and his son met Johnson"),
        ("he went--\nand came", "he went-- and came"),
    ],
)
def test_line_end_hyphens(shelf, raw, text):
    assert shelf.one("a.txt", raw).text == text


def test_gutenberg_boilerplate_becomes_metadata(shelf):
    document = shelf.one("a.txt", f"{HEADER}She was born in Kingston.{FOOTER}")
    assert document.text == "She was born in Kingston."
    metadata = document.metadata
    assert (metadata.title, metadata.creator) == (
        "Wonderful Adventures in Many Lands",
        "Mary Seacole",
    )
    assert (metadata.date, metadata.language, metadata.identifier) == (
        None,
        "en",
        "gutenberg:23031",
    )


def test_gutenberg_small_print(shelf):
    document = shelf.one(
        "a.txt",
        "Project Gutenberg Etext of Emma\nby Jane Austen\n\nTerms.\n"
        "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.1*END*\n\nIn Highbury.\n\n"
        "End of Project Gutenberg Etext of Emma\n",
    )
    assert (document.text, document.metadata.title) == ("In Highbury.", "Emma")


def test_gutenberg_boilerplate_in_html(shelf):
    page = f"<html><body><pre>{HEADER}</pre><p>In Kingston.</p><pre>{FOOTER}</pre></body></html>"
    document = shelf.one("a.html", page)
    assert (document.text, document.metadata.creator) == ("In Kingston.", "Mary Seacole")


def test_a_sentence_runs_past_footnote_and_running_head(shelf):
    document = shelf.one(
        "a.txt",
        "THE CRIMEAN WAR   41\n\nThe hotel was kept by Mary\n————\n1 Near Balaclava.\n"
        "\f42   THE CRIMEAN WAR\n\nSeacole, who came from King-\n"
        "\fTHE CRIMEAN WAR   43\n\nston in Jamaica.\n\f",
    )
    assert document.text.split("\n\n") == [
        "The hotel was kept by Mary Seacole, who came from Kingston in Jamaica.",
        "1 Near Balaclava.",
    ]
    pages = [page_of(document, word) for word in ("Mary", "Seacole", "Jamaica", "Balaclava")]
    assert pages == [(1, "41"), (2, "42"), (3, "43"), (1, "41")]


def test_pages_that_are_alike_are_not_running_heads(shelf):
    text = "\f".join(f"Darwin wrote letter {number}." for number in range(1, 5))
    assert shelf.one("a.txt", text).text.count("Darwin") == 4


def test_two_million_characters_are_read_to_the_end(shelf):
    text = "It rained all day and the road was very long indeed, as before.\n" * 32_000
    assert shelf.one("a.txt", text + "Mary\nSeacole came.").text.endswith("Mary Seacole came.")


@pytest.mark.parametrize("mark", ".-_*<&\"'[ \t\xad")
def test_a_long_run_of_one_mark_is_read(shelf, mark):
    assert shelf.one("a.txt", f"From {mark * 100_000} London").text.endswith("London")


@pytest.mark.parametrize(
    "credit",
    [
        "This etext was typed by volunteers.",
        "E-text prepared by volunteers\n\n\nNote: Project Gutenberg has it in HTML too.",
    ],
)
def test_gutenberg_credits_and_joint_authors(shelf, credit):
    document = shelf.one(
        "a.txt",
        "Title: Poems\nAuthor: Emily Brontë\n        Anne Brontë\n\n"
        f"*** START OF THE PROJECT GUTENBERG EBOOK POEMS ***\n\n{credit}\n\nAt Haworth.\n\n"
        "The end of Project Gutenberg Etext of Poems\n",
    )
    assert document.text == "At Haworth."
    assert document.metadata.creator == "Emily Brontë; Anne Brontë"
