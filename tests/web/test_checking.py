import json
from random import Random

import pytest
from playwright.sync_api import expect

from libner.web.accuracy import share
from tests.indexes import write_index
from tests.web.samples import PHONE, correct, fits, parsed, restrict

SENTENCE = "Then Ann Lee rode to Kelby Wick with Tom."
RIDE = {"ride.txt": "Then [Ann Lee|PER] rode to [Kelby|ORG] Wick with Tom."}
RIGHT = "5-12:PER,21-31:LOC,37-40:PER"


def form(site, **parameters):
    [found] = parsed(site.get("/check", params=parameters)).xpath("//form[@id='sentence']")
    return dict(found.fields)


def send(site, fields, action="keep", status=200, **changes):
    return parsed(correct(site, action, "/check", **fields | changes), status)


def scores(page):
    return [" ".join(row.text_content().split()) for row in page.xpath("//tbody/tr")]


def kept(site):
    return [json.loads(line) for line in site.get("/check/download").text.splitlines()]


def test_a_checked_sentence_is_scored_and_outlives_its_document(serve, libner, db, tmp_path):
    write_index(db, RIDE)
    site = serve(db, edit=True)
    fields = form(site)
    assert fields["names"] == "5-12:PER,21-26:ORG"
    page = send(site, fields, names=RIGHT)
    assert scores(page) == [
        "PER 100% 21 to 100 1 of 1 50% 5 to 95 1 of 2",
        "LOC none yet 0% 0 to 79 0 of 1",
        "ORG 0% 0 to 79 0 of 1 none yet",
        "All 50% 5 to 95 1 of 2 33% 3 to 91 1 of 3",
    ]
    assert "No sentence is left" in page.text_content()
    [line] = kept(site)
    assert line["text"] == SENTENCE
    assert line["label"] == [[5, 12, "PER"], [21, 31, "LOC"], [37, 40, "PER"]]

    write_index(db, {"ride.txt": SENTENCE})
    assert scores(parsed(site.get("/check"))) == scores(page) and kept(site) == [line]
    write_index(db, {"ride.txt": "It is all different now."})
    libner("copy", db, copy := tmp_path / "copy.sqlite")
    exported = libner("to-label", "--db", copy, "--checked", "--format", "doccano").stdout
    assert json.loads(exported) == line


def test_an_index_stands_for_a_labelled_file(serve, libner, db):
    write_index(db, RIDE)
    assert "has no checked sentences" in libner("evaluate", db, status=1).stderr
    site = serve(db, edit=True)
    send(site, form(site), names=RIGHT)
    assert libner.json("to-label", "--db", db, "--skip", db) == []
    [task] = libner.json("to-label", "--db", db, "--checked")
    assert len(task["annotations"][0]["result"]) == 3


def test_a_form_acts_once_and_only_on_what_it_saw(serve, sqlite_db):
    write_index(sqlite_db, RIDE)
    site = serve(sqlite_db, edit=True)
    stale = form(site)
    write_index(sqlite_db, {"ride.txt": SENTENCE})
    assert "other names" in send(site, stale, status=409).text_content()
    fields = form(site)
    for names in ("5-12:SHIP", "5-99:PER", "5-12:PER,9-14:LOC", "4-5:PER", "<b>"):
        assert send(site, fields, status=400, names=names).xpath("//*[@role='alert']")
    for _ in range(2):
        assert "1 sentence checked" in send(site, fields, names=RIGHT).text_content()
    assert "checked already" in send(site, fields, status=409, names="").text_content()
    again = form(site, sentence=fields["sentence"])
    assert again["names"] == RIGHT
    assert "leave out 1 sentence" in send(site, again, "pass").text_content()
    assert kept(site) == []
    send(site, again, "forget")
    assert form(site) == fields


def test_restricted_text_stays_out_even_if_it_was_checked_before(serve, libner, sqlite_db):
    write_index(sqlite_db, RIDE | {"other.txt": "Nobody <b>else</b> rode there."})
    site = serve(sqlite_db, edit=True)
    send(site, first := form(site))
    second = form(site)
    assert form(site) == second and "<b>" not in site.get("/check").text
    restrict(sqlite_db, "letters")
    asked = site.get("/check", params={"collection": "letters", "sentence": first["sentence"]})
    for page in (parsed(asked), send(site, second, status=409)):
        assert "rode" not in page.text_content() and "1 sentence checked" in page.text_content()
    assert kept(site) == libner.json("to-label", "--db", sqlite_db, "--checked", "--public") == []


def test_only_curators_check(serve, sqlite_db):
    write_index(sqlite_db, RIDE)
    site = serve(sqlite_db, edit=True, secret="a long enough secret")
    answers = site.get("/check"), site.get("/check/download"), correct(site, "keep", "/check")
    assert {answer.status_code for answer in answers} == {403}
    assert serve(sqlite_db).get("/check").status_code == 404


def test_intervals_hold_though_the_names_of_a_sentence_go_wrong_together():
    assert share([(1, 1)] * 80 + [(0, 1)] * 20)[2:] == pytest.approx((0.711, 0.867), abs=0.002)
    random, held = Random(0), 0
    for _ in range(400):
        sizes = random.choices([0, 1, 2, 8], k=80)
        found = share([(size * (random.random() < 0.8), size) for size in sizes])
        held += found.low <= 0.8 <= found.high
    assert 0.92 <= held / 400 <= 0.99


def test_names_are_fixed_by_keyboard_and_by_mouse(serve, open_page, sqlite_db):
    write_index(sqlite_db, RIDE)
    page = open_page(serve(sqlite_db, edit=True).origin, "/check")
    names = page.locator("[name=names]")
    expect(page.get_by_role("button", name="Then")).to_be_focused()
    for key in ("ArrowDown", "ArrowDown", "Shift+ArrowRight", "2", "End", "ArrowLeft", "1"):
        page.keyboard.press(key)
    expect(names).to_have_value(RIGHT)
    page.keyboard.press("Enter")
    expect(page.locator("#scores")).to_contain_text("1 of 3")

    page.get_by_role("link", name="Change").click()
    page.get_by_role("button", name="Lee, PER").click()
    page.get_by_role("button", name="No name").click()
    expect(names).to_have_value("21-31:LOC,37-40:PER")
    page.get_by_role("button", name="Lee").drag_to(page.get_by_role("button", name="Then"))
    page.get_by_role("button", name="Organisations").click()
    expect(names).to_have_value("0-12:ORG,21-31:LOC,37-40:PER")


def test_names_are_fixed_on_a_phone(serve, open_page, sqlite_db):
    write_index(sqlite_db, {"ride.txt": "🙂 " + SENTENCE})
    page = open_page(serve(sqlite_db, edit=True).origin, "/check", **PHONE)
    for name in ("Kelby", "Wick", "LOC", "These are right"):
        page.get_by_role("button", name=name).tap()
    expect(page.locator("#latest .name")).to_have_text("Kelby Wick")
    assert fits(page)
