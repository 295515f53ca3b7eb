import re
import shutil

from playwright.sync_api import expect
from starlette.responses import HTMLResponse

from tests.indexes import marked, write_index
from tests.web.samples import (
    AWKWARD_NAMES,
    PHONE,
    book,
    click,
    correct,
    document_id,
    fits,
    heading,
    loaded,
    names,
)


def test_find_narrow_read_and_correct_then_refresh(serve, open_page, libner, db, root, tmp_path):
    examples = shutil.copytree(root / "examples/collection", tmp_path / "collection")
    libner.annotate(db, examples)
    site = serve(db, edit=True)
    page = open_page(site.origin)
    page.get_by_label("Words or a name").press_sequentially("seaco")
    page.get_by_role("option", name="Mary Seacole").first.click()
    expect(page.get_by_role("list", name="Your search")).to_contain_text("Mary Seacole")
    click(page.get_by_role("region", name="Places"), "Jamaica")
    expect(page.get_by_role("list", name="Your search")).to_contain_text("Jamaica")
    click(page, "1850s")
    expect(page.get_by_role("list", name="Your search")).to_contain_text("1850s")
    page.locator(".hits h3 a").first.click()
    expect(page.locator("article .LOC mark").first).to_have_text("Jamaica")

    before = names(site)
    page.goto("/entity?name=LOC:Britain")
    page.get_by_label("Merge into").press_sequentially("engl")
    page.get_by_role("option", name="LOC England").click()
    click(page, "Merge", "button")
    click(page, "Yes, do that", "button")  # each is linked to a place of its own
    heading(page).to_have_text("England")
    page.goto("/entity?name=LOC:Panama")
    click(page, "Block", "button")
    expect(page.get_by_role("status")).to_contain_text("Blocked")

    life = examples / "mary-seacole.txt"
    life.write_text(f"A life in brief\n\n{life.read_text()}")
    assert libner.annotate(db, examples, "--refresh")["updated"] == 1
    after = names(site)
    assert after["LOC:England"] == before["LOC:England"] + before["LOC:Britain"]
    assert not {"LOC:Britain", "LOC:Panama"} & set(after)


def test_the_keyboard_is_enough_and_an_address_can_be_kept(serve, open_page, sqlite_letters):
    site = serve(sqlite_letters)
    page = open_page(site.origin, "/?to=1869")
    keys = page.keyboard
    keys.press("Tab")
    expect(page.get_by_text("Skip to content")).to_be_focused()
    keys.press("Tab")
    keys.press("Tab")
    keys.type("willi")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(3)
    keys.press("Escape")
    expect(page.get_by_role("listbox")).to_have_count(0)
    keys.type("am sewa")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(1)
    keys.press("ArrowDown")
    keys.press("Enter")
    heading(page).to_have_text("2 documents")
    heading(open_page(site.origin, page.url)).to_have_text("2 documents")


def test_all_but_completion_works_without_javascript(serve, open_page, sqlite_letters):
    site = serve(sqlite_letters, edit=True)
    page = open_page(site.origin, java_script_enabled=False)
    page.get_by_label("Words or a name").fill("paris")
    click(page, "Search", "button")
    heading(page).to_have_text("3 documents")
    click(page, "Without John Bigelow")
    click(page, "1871: 1 document")
    heading(page).to_have_text("1 document")
    page.get_by_text("Download").click()
    with page.expect_download() as download:
        click(page, "CSV")
    assert "Adolphe Thiers" in download.value.path().read_text()
    click(page, "Round the world")
    click(page.get_by_role("article"), re.compile("^Ever Yours"))
    click(page.get_by_label("The mention that you chose"), "Reject this mention", "button")
    expect(page.get_by_role("status")).to_contain_text("Rejected")
    assert "PER:Ever Yours" not in names(site)
    click(page, "Undo", "button")
    expect(page.get_by_role("status")).to_contain_text("undone")
    assert "PER:Ever Yours" in names(site)


def test_every_page_fits_a_phone_and_a_hit_is_in_view(serve, open_page, sqlite_letters):
    long = marked(f"[{'Llanfair' * 20}|LOC]", title="x" * 400, creator="y" * 200, date="0079")
    write_index(sqlite_letters, {"book.txt": book(), "long.txt": long})
    site = serve(sqlite_letters, edit=True)
    correct(site, "authority", name="LOC:Paris", uri="https://example.org/" + "z" * 200)
    page = open_page(site.origin, **PHONE)
    reading = f"/documents/{document_id(site, q='ice')}?q=ice"
    others = "entities", "entity?name=LOC:Paris", "status", "corrections", "suggestions", "none"
    for path in ("/", f"/?entity=LOC:{'Llanfair' * 20}", reading, *(f"/{p}" for p in others)):
        page.goto(path)
        assert fits(page), path
    page.goto('/?q="day 105"')
    click(page, "A winter in the ice")
    expect(page.locator("article mark").first).to_be_in_viewport()


def test_awkward_names_are_completed_as_text(serve, open_page, sqlite_db):
    write_index(sqlite_db, {"a.txt": " ".join(f"[Odd {name}|ODD]" for name in AWKWARD_NAMES[:6])})
    page = open_page(serve(sqlite_db).origin)
    for name in AWKWARD_NAMES[:6]:
        page.get_by_label("Words or a name").fill("odd")
        page.get_by_role("listbox").get_by_text(f"Odd {name}").click()
        expect(page.get_by_role("list", name="Your search")).to_contain_text(name)
        heading(page).to_have_text("1 document")
        loaded(page)


def test_a_form_on_another_site_changes_nothing(serve, run_app, open_page, sqlite_letters):
    site = serve(sqlite_letters, edit=True)
    form = f"""<form method=post action="{site.origin}/corrections">
        <input name=action value=block><input name=name value=LOC:Paris><button>Go</button>"""
    page = open_page("http://127.0.0.1", run_app(HTMLResponse(form)).origin)
    click(page, "Go", "button")
    heading(page).to_have_text("Forbidden")
    assert "LOC:Paris" in names(site)
