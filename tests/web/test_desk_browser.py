"""A curator's work in Chromium, on a desktop and on a phone."""

from playwright.sync_api import expect

from tests.indexes import write_index
from tests.web.samples import SECRET, click, correct, fits, names
from tests.web.test_desk import PLAYS, URI, misspelt


def press(page, name):
    click(page, name, "button")


def test_the_queue_is_worked_through_by_keyboard(serve, open_page, sqlite_db, screen):
    write_index(sqlite_db, misspelt(14))
    page = open_page(serve(sqlite_db, edit=True).origin, "/suggestions", **screen)
    current = page.locator("li:focus")
    expect(current).to_contain_text("No. 1")
    page.keyboard.type("s" * 10)
    expect(current).to_contain_text("No. 11")
    for key, said in [("a", "Merged"), ("u", "undone"), ("d", "Turned down"), ("r", "Merged")]:
        page.keyboard.press(key)
        expect(page.get_by_role("status")).to_contain_text(said)
        expect(current.get_by_role("button", name="Accept")).to_be_in_viewport()
        expect(page.get_by_role("status")).to_be_in_viewport()
    assert fits(page)


def test_splitting_asking_and_going_back_need_no_javascript(serve, open_page, sqlite_db, screen):
    write_index(sqlite_db, PLAYS)
    site = serve(sqlite_db, edit=True)
    page = open_page(site.origin, "/entity?name=LOC:Verona", java_script_enabled=False, **screen)
    page.get_by_text("Choose some mentions").click()
    page.get_by_role("checkbox", name="Second").check()
    press(page, "Choose these")
    page.get_by_label("Split off").fill("Verona, New Jersey")
    press(page, "Split")
    expect(page.get_by_role("status")).to_contain_text("now has 1 mention in 1 document")

    page.goto("/entity?name=PER:Tibalt")
    page.get_by_label("Show it as").fill("Tybalt")
    press(page, "Rename")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    assert fits(page)
    press(page, "Yes, do that")
    expect(page.get_by_role("heading", level=1)).to_have_text("Tybalt")
    page.go_back()
    page.get_by_label("Merge into").fill("Romeo")
    press(page, "Merge")
    expect(page.get_by_role("alert")).to_contain_text("Tibalt has become part of PER Tybalt")
    assert names(site)["PER:Tybalt"] == 3


def test_a_form_tells_what_is_wrong_beside_it_and_what_it_did(serve, open_page, sqlite_db, screen):
    write_index(sqlite_db, PLAYS)
    site = serve(sqlite_db, edit=True)
    correct(site, "authority", name="LOC:Verona", uri=f"{URI}1")
    page = open_page(site.origin, "/entity?name=ORG:Verona", **screen)
    done, wrong, into = (
        page.get_by_role("status"),
        page.get_by_role("alert"),
        page.get_by_label("Merge into"),
    )
    into.fill("Nobody")
    into.press("Enter")
    expect(wrong).to_be_in_viewport(ratio=1)
    expect(into).to_have_value("Nobody")
    into.fill("Verona")
    into.press("Enter")
    expect(done).to_contain_text("LOC Verona gained 1 mention")
    press(page, "Unlink")
    expect(done).to_contain_text(f"{URI}1 was dropped")

    click(page, "Corrections")
    page.get_by_role("button", name="Undo").first.dblclick()
    expect(done).to_contain_text("undone: Unlinked")
    expect(page.get_by_role("button", name="Undo")).to_have_count(2)
    page.get_by_label("Name", exact=True).fill("Verona")
    page.get_by_label("Type").select_option("PER")
    press(page, "Add")
    expect(wrong).to_contain_text("LOC Verona would lose 4 mentions")
    expect(page.get_by_role("button", name="Yes, do that")).to_be_in_viewport()
    assert fits(page)


def test_a_second_click_that_lands_on_the_next_page_does_nothing(serve, open_page, sqlite_db):
    write_index(sqlite_db, PLAYS)
    site = serve(sqlite_db, edit=True)
    correct(site, "block", name="Romeo")
    page = open_page(site.origin, "/corrections")
    press(page, "Undo")
    redo = page.get_by_role("status").get_by_role("button", name="Redo")
    at_once = """button => {
        button.closest("main").style.animationName = "none";
        button.offsetTop;
        button.closest("main").style.animationName = "";
        const { x, y } = button.getBoundingClientRect();
        return document.elementFromPoint(x + 9, y + 9).tagName;
    }"""
    assert redo.evaluate(at_once) == "BODY"
    redo.click()
    expect(page.get_by_role("status")).to_contain_text("redone")


def test_back_shows_no_forms_after_signing_out(serve, open_page, sqlite_db, screen):
    write_index(sqlite_db, PLAYS)
    one, other = (serve(sqlite_db, edit=True, secret=SECRET) for _ in range(2))
    page = open_page("http://127.0.0.1", one.origin, **screen)
    for site in (other, one):
        page.goto(f"{site.origin}/entity?name=PER:Romeo")
        page.get_by_role("link", name="Sign in").click()
        page.get_by_label("secret").fill(SECRET)
        page.keyboard.press("Enter")
        expect(page.get_by_label("Show it as")).to_have_value("Romeo")
    press(page, "Sign out")
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Romeo")
    expect(page.get_by_label("Show it as")).to_have_count(0)
    assert page.goto(f"{other.origin}/corrections").status == 200
