"""The curators' forms, sent as their pages give them."""

import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from starlette.exceptions import HTTPException

from libner.index.database import open_index, write_transaction
from libner.web.site import Curators, Site
from tests.index.test_identities import PRESIDENT, namesakes
from tests.indexes import marked, write_index
from tests.web.samples import SECRET, correct, document_id, names, parsed, restrict

URI = "https://authority.example.org/"
PLAYS = {
    "a.txt": marked("[Tibalt|PER] fought [Romeo|PER] in [Verona|LOC].", title="First"),
    "b.txt": marked(
        "[Tybalt|PER] and [Tybalt|PER] of [Verona|ORG] in [Verona|LOC].", title="Second"
    ),
    "c.txt": marked("[Peter Jones|PER] came, and [Jones|PER] left [Verona|LOC].", title="Third"),
    "d.txt": marked("Nobody knows [Jones|PER].", title="Fourth"),
}


@pytest.fixture
def site(serve, sqlite_db):
    write_index(sqlite_db, PLAYS)
    return serve(sqlite_db, edit=True)


def words(element):
    return " ".join(element.text_content().split())


def said(page, role="status"):
    [notice] = page.xpath(f"//*[@role='{role}']")
    return words(notice)


def opened(site, name, **fields):
    return parsed(site.get("/entity", params={"name": name, **fields}))


def filled(page, button, **typed):
    return dict(page.xpath(f"//form[.//button='{button}']")[0].form_values()) | typed


def press(site, page, button, status=200, **typed):
    return parsed(correct(site, **filled(page, button, **typed)), status)


def follow(site, page, text):
    return parsed(site.get(page.xpath(f"//a[.='{text}']/@href")[0]))


def test_a_name_s_page_says_who_is_meant_and_keeps_its_address(serve, sqlite_db):
    write_index(sqlite_db, namesakes() | {"p": "We left [Paris|LOC], [France|LOC]."}, identify=True)
    site = serve(sqlite_db, edit=True)
    page = follow(site, opened(site, "John Adams"), "John Adams (1735-1826)")
    assert page.xpath(f"//dd//a[@href='{PRESIDENT}']")
    assert "fits 1780" in words(page.find(".//dl"))
    assert "John Adams (1947-)" in words(page.find(".//*[@aria-label='Namesakes']"))
    assert "48.853° N, 2.349° E" in words(opened(site, "LOC:Paris").find(".//dl"))
    [lasting] = page.xpath("//a[@rel='bookmark']/@href")
    press(site, page, "Rename", new_name="The President")
    assert parsed(site.get(lasting)).findtext(".//h1") == "The President"
    unlinked = press(site, opened(site, "LOC:Paris"), "Unlink")
    assert "link to https://sws.geonames.org/2988507/ was dropped" in said(unlinked)
    assert "Position" not in words(unlinked.find(".//dl"))


def test_some_mentions_are_split_moved_or_corrected_alone(serve, db):
    write_index(db, PLAYS)
    write_index(db, {"e.txt": "To [Verona|LOC] and [Verona|LOC], by [Troy|LOC]."}, "jersey")
    site = serve(db, edit=True)
    before, whole = names(site), opened(site, "LOC:Verona")
    ticked = whole.xpath("//input[@name='documents']/@value")[1:3]
    one = follow(site, whole, "Move or split…")
    in_jersey = opened(site, "LOC:Verona", collection="jersey")
    for page, acts_on, button, typed, result in [
        (
            opened(site, "LOC:Verona", documents=ticked),
            "2 mentions in 2",
            "Split",
            {},
            "Verona (2)",
        ),
        (in_jersey, "2 mentions in 1", "Split", {"new_name": "Verona Park"}, "Verona Park"),
        (in_jersey, "2 mentions in 1", "Rename", {"new_name": "Verona, N.J."}, "Verona, N.J."),
        (in_jersey, "2 mentions in 1", "Block", {}, "lost 2 mentions and keeps 3 mentions"),
        (in_jersey, "2 mentions in 1", "Link", {"uri": URI}, "lost 2 mentions"),
        (one, "1 mention in 1", "Move", {"into": "Troy"}, "Troy gained 1 mention"),
        (opened(site, "Peter Jones", spelling="Jones"), "1 mention", "Split", {}, "lost 1 mention"),
    ]:
        assert f"act on {acts_on}" in words(page)
        done = press(site, page, button, **typed)
        assert result in said(done)
        after = names(site)
        undone = press(site, done, "Undo")
        assert "undone: " in said(undone)
        assert names(site) == before != after
        redone = press(site, undone, "Redo")
        assert names(site) == after
        press(site, redone, "Undo")


def test_a_stale_form_is_refused(site):
    tibalt, romeo = opened(site, "PER:Tibalt"), opened(site, "PER:Romeo")
    merged = press(site, tibalt, "Merge", into="Tybalt")
    assert "Tybalt gained 1 mention and now has 3 mentions in 2 documents" in said(merged)
    before = names(site)
    refused = press(site, tibalt, "Merge", 409, into="Romeo")
    assert "Tibalt has become part of PER Tybalt" in said(refused, "alert")
    assert filled(refused, "Merge")["into"] == ""
    assert "Tibalt counts under this name" in words(opened(site, "PER:Tibalt"))
    assert names(site) == before
    press(site, merged, "Merge", into="Romeo")
    refused = press(site, romeo, "Rename", 409, new_name="Romeo Montague")
    assert "with 4 mentions" in said(refused, "alert")
    assert "Renamed" in said(press(site, refused, "Rename"))


def test_a_stale_form_comes_back_though_its_name_has_gained_a_namesake(site):
    whole = opened(site, "LOC:Verona")
    press(site, follow(site, whole, "Move or split…"), "Split")
    refused = press(site, whole, "Rename", 409, new_name="Verona, Italy")
    assert "with 2 mentions" in said(refused, "alert")
    assert filled(refused, "Rename")["new_name"] == "Verona, Italy"


def test_a_form_that_is_sent_twice_acts_once(serve, db):
    write_index(db, PLAYS)
    site = serve(db, edit=True)
    correct(site, "block", name="Romeo")
    page = opened(site, "Tibalt")
    for button, notice in (("Block", "Blocked"), ("Undo", "undone"), ("Redo", "redone")):
        with ThreadPoolExecutor() as pool:
            pages = list(pool.map(press, [site] * 2, [page] * 2, [button] * 2))
        assert [notice in said(page) for page in pages] == [True, True]
        assert "PER:Romeo" not in names(site)
        page = pages[0]
    assert len(parsed(site.get("/corrections")).xpath("//button[.='Undo']")) == 2


def test_what_a_form_does_not_say_is_asked_first(site):
    correct(site, "authority", name="Tibalt", uri=f"{URI}1")
    correct(site, "authority", name="Tybalt", uri=f"{URI}2")
    before, listing = names(site), parsed(site.get("/corrections"))
    assert not filled(listing, "Add").get("type")
    for page, button, typed, question in [
        (opened(site, "Romeo"), "Rename", {"new_name": "tybalt"}, "would gain 1 mention"),
        (opened(site, "ORG:Verona"), "Change", {"new_type": "LOC"}, "would merge two names"),
        (opened(site, "Tibalt"), "Merge", {"into": "Tybalt"}, f"{URI}1 would be dropped"),
        (listing, "Add", {"name": "Verona", "type": "PER"}, "LOC Verona would lose 3 mentions"),
    ]:
        asked = press(site, page, button, **typed)
        assert question in said(asked, "alert")
        assert names(site) == before
        done = press(site, asked, "Yes, do that")
        assert names(site) != before
        press(site, done, "Undo")


def test_an_action_says_what_it_did_and_stays_with_its_own_name(site):
    added = press(site, parsed(site.get("/corrections")), "Add", name="Mercutio", type="PER")
    assert said(added).startswith("Found 0 new mentions of PER Mercutio")
    merged = press(site, opened(site, "ORG:Verona"), "Merge", into="Verona")
    assert "LOC Verona gained 1 mention" in said(merged)
    blocked = press(site, opened(site, "PER:Jones"), "Block")
    assert blocked.findtext(".//h1") == "Corrections"
    assert "Jones lost 1 mention, all that it had" in said(blocked)


def test_an_error_stands_beside_its_form_with_the_input_and_names_no_command(site):
    correct(site, "block", name="Jones")
    correct(site, "block", name="Tibalt")
    page = opened(site, "Romeo")
    for button, field, typed, message in [
        ("Merge", "into", "Nobody", "The index has no name 'Nobody'. Nothing"),
        ("Merge", "into", "Tibalt", "is blocked: undo that first. Nothing"),
        ("Merge", "into", "Romeo", "this very name"),
        ("Rename", "new_name", "", "Type the name"),
        ("Rename", "new_name", "\u200b", "invisible"),
        ("Link", "uri", "Q90", "no authority URI"),
    ]:
        again = press(site, page, button, 400, **{field: typed})
        [form] = again.xpath("//*[@role='alert']/preceding-sibling::form")
        assert (again.findtext(".//h1"), form.findtext("button")) == ("Romeo", button)
        assert form.inputs[field].value == typed
        assert message in said(again, "alert")
    again = press(site, parsed(site.get("/corrections")), "Add", 400, name="Mab")
    assert (filled(again, "Add")["name"], said(again, "alert")[:13]) == ("Mab", "Choose a type")
    for fields in ({"action": "undo", "id": 9}, {"action": "reject", "document": "x", "start": 1}):
        assert "`" not in said(parsed(correct(site, **fields), 400), "alert")


def misspelt(count):
    letters = "bcdfghjklmnp"
    full = [f"Anna {a.upper()}or{a}{b}e{b}ington" for a in letters for b in letters][:count]
    return {
        name: f"[{name}|PER], [{name}|PER]. [{name.replace('ton', 'fon')}|PER]." for name in full
    }


def test_the_queue_has_no_end_at_a_hundred_and_keeps_its_place(serve, sqlite_db):
    write_index(sqlite_db, misspelt(125))
    site = serve(sqlite_db, edit=True)

    def current(page):
        [row] = page.xpath("//li[@id='here']")
        assert int(words(row.find("span")).split()[1]) > 100
        return row.xpath(".//a/bdi/text()")

    def judge(page, button):
        [form] = page.xpath(f"//li[@id='here']//form[button='{button}']")
        return parsed(correct(site, **dict(form.form_values())))

    page = parsed(site.get("/suggestions?at=115"))
    for button in ("Accept", "Turn round", "Turn down"):
        [skip] = page.xpath("//li[@id='here']//a[.='Skip']/@href")
        pair, following = current(page), current(parsed(site.get(skip)))
        page = judge(page, button)
        assert current(page) == following
        left = [f"PER:{name}" in names(site, prefix=name) for name in pair]
        assert left == [button != "Accept", button != "Turn round"]
    assert current(press(site, page, "Undo")) == pair
    assert "last suggestion" in words(parsed(site.get("/suggestions?at=99999")))


def test_a_doubtful_link_comes_with_its_candidates(serve, sqlite_db):
    write_index(sqlite_db, {"a": "The quokka went to [Springfield|LOC]."}, identify=True)
    site = serve(sqlite_db, edit=True)
    page = parsed(site.get("/suggestions?only=links"))
    offered = page.xpath("//*[@class='candidates']//input[@name='uri']/@value")
    assert len(offered) > 1
    assert "quokka" in words(page)
    linked = press(site, page, "Link")
    assert site.get("/api/entity?name=Springfield").json()["authority"] == offered[0]
    declined = press(site, press(site, linked, "Undo"), f"Turn down all {len(offered)}")
    assert not set(offered) & set(declined.xpath("//input[@name='uri']/@value"))
    press(site, declined, "Undo")
    restrict(sqlite_db, "letters")
    for path in ("/suggestions?only=links", "/entity?name=Springfield"):
        assert offered[0] in site.get(path).text
        assert "quokka" not in site.get(path).text


def test_a_locked_index_is_told_beside_the_form(serve, db, monkeypatch):
    monkeypatch.setattr("libner.web.visit._SECONDS_FOR_LOCK", 1)
    write_index(db, PLAYS)
    site = serve(db, edit=True)
    with open_index(db) as other, write_transaction(other):
        busy = press(site, opened(site, "Romeo"), "Rename", 503, new_name="Montague")
    assert "busy" in said(busy, "alert")
    assert "Renamed PER Romeo to PER Montague" in said(press(site, busy, "Rename"))


def test_an_index_that_cannot_even_be_read_is_busy(site, sqlite_db, monkeypatch):
    monkeypatch.setattr("libner.web.visit._SECONDS_FOR_LOCK", 0.1)
    with closing(sqlite3.connect(sqlite_db)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        assert "busy" in said(parsed(site.get("/"), 503), "alert")


def test_signing_in_returns_to_the_page_and_each_site_has_its_own_cookie(serve, sqlite_letters):
    one, other = (serve(sqlite_letters, edit=True, secret=SECRET) for _ in range(2))

    def sign_in(site, **fields):
        sent = {"secret": SECRET, **fields}
        return site.post("/sign-in", data=sent, headers={"Origin": site.origin})

    asking = follow(one, opened(one, "LOC:Paris", page=2), "Sign in")
    onward = filled(asking, "Sign in")["next"]
    assert filled(parsed(sign_in(one, secret="no", next=onward), 403), "Sign in")["next"] == onward
    assert sign_in(one, next=onward).headers["location"] == "/entity?name=LOC:Paris&page=2"
    first = dict(one.cookies)
    for outside in ("//other.example", "https://other.example/", "/\\other.example", "/../x"):
        assert sign_in(one, next=outside).headers["location"] == "/corrections"
    assert not sign_in(other).cookies.keys() & first.keys()
    last = dict(one.cookies)
    one.post("/sign-out", headers={"Origin": one.origin})
    assert not one.cookies
    for cookies in (first, last):
        one.cookies = cookies
        assert one.get("/corrections").status_code == 403


@pytest.mark.parametrize("prefix", ["/documents", "/entities", "/status"])
def test_signing_in_finds_its_way_back_with_or_without_the_prefix(serve, sqlite_letters, prefix):
    site = serve(sqlite_letters, edit=True, secret=SECRET, public_url=f"http://x.example{prefix}")
    for own in ("/", "/status", "/entities?type=PER", f"/documents/{document_id(site)}"):
        for path in (own, prefix + own):
            assert filled(follow(site, parsed(site.get(path)), "Sign in"), "Sign in")["next"] == own


def test_wrong_secrets_take_turns_and_wait_ever_longer(monkeypatch):
    curators, pauses, sleep = Curators(Site("index", edit=True, secret=SECRET)), [], asyncio.sleep
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: pauses.append(seconds) or sleep(0))

    async def attempt(typed):
        try:
            await curators.check(typed)
        except HTTPException as error:
            return error.status_code

    async def attempts():
        together = await asyncio.gather(*map(attempt, "abcdef"))
        return together, await attempt("g"), await attempt(SECRET)

    with ThreadPoolExecutor() as pool:  # Playwright may have a loop in this thread
        assert pool.submit(asyncio.run, attempts()).result() == ([403] * 5 + [429], 403, None)
    assert pauses == [0.25, 0.5, 1, 2, 4, 4]
