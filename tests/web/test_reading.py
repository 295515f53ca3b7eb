from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from libner.documents import Page
from libner.web.page_numbers import page_called
from libner.web.reading import paragraphs
from tests.indexes import marked, write_index
from tests.web.samples import book, document_id, parsed


def stepped(site, path, sought, steps, link="Next match"):
    page = parsed(site.get(path, params=sought))
    for _ in range(steps):
        mark = page.xpath("//*[@id='here']/following::mark")[0]
        day = mark.xpath("ancestor::p")[0].text_content().split(".")[0]
        count = page.find_class("counter")[0].text_content()
        yield SimpleNamespace(count=count, marked=mark.text, day=day)
        page = parsed(site.get(page.xpath(f"//a[@aria-label='{link}']/@href")[0]))


def test_the_parts_make_up_the_book_and_cut_no_name(serve, db):
    crowded = marked("[Sir John Franklin of Spilsby in Lincolnshire|PER], " * 1200)
    write_index(db, {"crowded.txt": crowded})
    site = serve(db)
    path = f"/api/documents/{document_id(site)}"
    count = site.get(path).json()["parts"]
    parts = [site.get(path, params={"part": n + 1}).json()["part"] for n in range(count)]
    assert count == 4
    assert "".join(part["text"] for part in parts) == crowded.text
    shown = [
        part["text"][mention["start"] - part["start"] : mention["end"] - part["start"]]
        for part in parts
        for mention in part["mentions"]
    ]
    assert shown == ["Sir John Franklin of Spilsby in Lincolnshire"] * 1200
    for part in parts:
        for at in (part["start"], part["start"] + len(part["text"]) - 1):
            assert site.get(path, params={"at": at}).json()["part"]["number"] == part["number"]
    assert site.get(path, params={"part": count + 1}).status_code == 404


def test_a_page_or_a_match_opens_its_part(serve, db):
    write_index(db, {"book.txt": book()})
    site = serve(db)
    path = f"/documents/{document_id(site)}"
    [here] = parsed(site.get(path, params={"page": 40})).xpath("//*[@id='here']")
    assert here.getnext().get("data-page") == "page 40, printed f40"
    assert here.getnext().tail.startswith("Day 79.")
    assert site.get(path, params={"page": 61}).status_code == 404
    for sought, text in [({"q": "WALRUS"}, "walrus"), ({"entity": "James Ross"}, "James Ross")]:
        assert len(site.get(f"/api{path}", params=sought).json()["matching_parts"]) == 3
        seen = [(shown.count, shown.marked, shown.day) for shown in stepped(site, path, sought, 4)]
        days = [(1, 5), (2, 55), (3, 105), (1, 5)]
        assert seen == [(f"{n} of 3 matches", text, f"Day {day}") for n, day in days]


def test_every_match_is_a_step_in_a_short_document_too(serve, sqlite_db):
    write_index(sqlite_db, {"a.txt": "Weena ran. [Weena|PER] slept.\n\nThen Weena’s flowers."})
    site = serve(sqlite_db)
    path, sought = f"/documents/{document_id(site)}", {"q": "weena", "entity": "PER:Weena"}
    counts = [shown.count for shown in stepped(site, path, sought, 4, "Previous match")]
    assert counts == [f"{n} of 3 matches" for n in (1, 3, 2, 1)]


def test_find_takes_words_in_a_row_and_lands_on_them(serve, db):
    filler = "Tales of the queen and of the court were told. " * 250
    text = f"{filler}The Queen of Sheba came. {filler}Sheba left. {filler}"
    write_index(db, {"a.txt": text})
    site = serve(db)
    path = f"/api/documents/{document_id(site)}"
    for key in ("find", "q"):
        found = site.get(path, params={key: "queen of sheba"}).json()
        start = text.index("Queen of Sheba")
        assert found["part"]["highlights"] == [[start, start + 14]]
        assert (found["matches"]["total"], len(found["matching_parts"])) == (1, 1)
    assert site.get(path, params={"find": "left of Sheba"}).json()["matches"]["total"] == 0
    assert site.get(path, params={"q": "left of Sheba"}).json()["matches"]["total"] == 3


def test_a_match_counts_for_the_part_that_has_it(serve, sqlite_db):
    text = " ".join(f"w{number}" for number in range(6000))
    write_index(sqlite_db, {"a.txt": text})
    site = serve(sqlite_db)
    path = f"/api/documents/{document_id(site)}"
    edge = site.get(path, params={"part": 2}).json()["part"]["text"].split()[1]
    found = site.get(path, params={"find": edge}).json()
    assert (found["matching_parts"], found["part"]["number"]) == ([2], 2)


def test_matches_far_from_the_reader_are_reached_but_not_counted(serve, sqlite_db, monkeypatch):
    monkeypatch.setattr("libner.index.matches._MOST_PASSAGES", 4)
    write_index(sqlite_db, {"book.txt": (winter := book())})
    site = serve(sqlite_db)
    path, last = f"/api/documents/{document_id(site)}", winter.text.rindex("Baffin")
    found = site.get(path, params={"find": "Baffin", "at": last}).json()
    assert not found["matches"]["is_whole"]
    assert found["matches"]["previous"] == winter.text.rindex("Baffin", 0, last)
    assert len(found["matching_parts"]) == found["parts"]


def test_what_is_not_found_leaves_the_reader_in_place(serve, sqlite_db):
    write_index(sqlite_db, {"book.txt": (winter := book())})
    site = serve(sqlite_db)
    path, near = f"/documents/{document_id(site)}", winter.text.index("Day 79.")
    for key, said in [("find", "Zebra is not in the text"), ("go", "has no page “Zebra”")]:
        page = parsed(site.get(path, params={key: "Zebra", "near": near}))
        assert said in page.find_class("bar")[0].text_content()
        assert page.get_element_by_id("here").getnext().tail.startswith("Day 79.")


def test_the_page_is_named_and_can_be_cited(serve, sqlite_db):
    write_index(sqlite_db, {"book.txt": book()})
    site = serve(sqlite_db, public_url="https://library.example.org/names")
    path = f"/documents/{document_id(site)}"
    page = parsed(site.get(path, params={"q": "day 55"}))
    assert page.find_class("where")[0].text == "page 28, printed f28"
    link = f"https://library.example.org/names{path}?page=28#here"
    assert page.find_class("citation")[0].text == f"A winter in the ice, p. f28. {link}"


@pytest.mark.parametrize(
    ("typed", "near", "number"),
    [
        *[(typed, None, 3) for typed in ("60", "p. 60", "Page 60", "[60]")],
        *[("IV", None, 1), ("2", None, 5), ("4", None, 4), ("61", None, 4), ("99", None, None)],
        *[("60", 35, 6), ("60", 60, 3), ("60", 45, 3)],
    ],
)
def test_a_printed_number_comes_before_a_place_in_the_file(typed, near, number):
    labels = ["iv", None, "60", "Pg61", "[2]", "60"]
    pages = [{"start": 10 * n, "page": n, "label": label} for n, label in enumerate(labels, 1)]
    assert (page_called(typed, pages, near) or {}).get("page") == number


def test_a_transcript_shows_a_time_a_minute_and_goes_to_any(serve, sqlite_db):
    talk = marked("and so we went on " * 30)
    talk.layout.pages = [Page(18 * n, n + 1, f"00:{n // 12:02}:{n % 12 * 5:02}") for n in range(30)]
    write_index(sqlite_db, {"talk.vtt": talk})
    site = serve(sqlite_db)
    page = parsed(site.get(f"/documents/{document_id(site)}", params={"go": "1:07"}))
    assert page.find_class("where")[0].text == "at 00:01:05"
    shown = page.xpath("//*[@class='leaf cue']/@data-page")
    assert shown == ["at 00:00:00", "at 00:01:00", "at 00:02:00"]


@given(st.data(), st.lists(st.text("ab𝔄<", min_size=1), min_size=1))
def test_marking_up_loses_and_adds_no_text(data, texts):
    text, start = "\n\n".join(texts), 7
    places = st.lists(st.integers(start, start + len(text)), unique=True).map(sorted)

    def spans():
        edges = data.draw(places)
        return list(zip(edges[::2], edges[1::2], strict=False))

    part = {"start": start, "text": text, "highlights": spans(), "offset": start}
    part["mentions"] = [{"start": first, "end": last} for first, last in spans()]
    part["pages"] = [{"start": at} for at in data.draw(places)]
    found = [[piece for run in runs for piece in run.pieces] for runs in paragraphs(part)]
    assert ["".join(piece.text for piece in pieces) for pieces in found] == texts
    highlighted = "".join(text[a - start : b - start] for a, b in part["highlights"])
    marks = "".join(piece.text for pieces in found for piece in pieces if piece.match is not None)
    assert marks == highlighted.replace("\n", "")
