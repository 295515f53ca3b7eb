import pytest
from playwright.sync_api import expect

from tests.indexes import marked, write_index
from tests.web.samples import LETTERS, click, fits, heading, loaded

VOYAGES = {
    "e.txt": marked("A voyage to [Nairobi|LOC] and [Oslo|LOC].", title="South"),
    "f.txt": marked("A voyage to [Oslo|LOC].", title="North"),
}


@pytest.fixture
def site(serve, sqlite_db):
    write_index(sqlite_db, LETTERS | VOYAGES, identify=True)
    return serve(sqlite_db)


def test_a_click_on_the_map_narrows_the_search(site, open_page, screen):
    page = open_page(site.origin, "/?q=voyage", **screen)
    page.get_by_role("main").get_by_role("link", name="Map").click()
    expect(page.locator("#map .land")).to_be_visible()
    assert fits(page)
    page.locator("#map [data-name=Nairobi]").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("1 document")
    expect(page.locator(".chip")).to_contain_text(["voyage", "Nairobi"])
    expect(page.locator("#map .chosen")).to_have_attribute("data-name", "Nairobi")


def test_the_map_is_a_list_without_javascript(site, open_page):
    page = open_page(site.origin, "/?view=map", java_script_enabled=False)
    expect(page.locator("#map")).to_be_hidden()
    page.locator("#places").get_by_role("link", name="Oslo").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("2 documents")


def test_a_search_is_narrowed_sorted_and_downloaded(site, open_page, screen):
    page = open_page(site.origin, **screen)
    expect(page.locator("figcaption")).to_contain_text("2 undated documents")
    page.get_by_text("Sort:").click()
    click(page, "Title")
    expect(page.locator(".hits h3").nth(3)).to_have_text("The purchase")
    decade = page.get_by_role("listitem").filter(has_text="1860s")
    expect(decade).to_have_text("1860s 3")
    click(decade, "1860s")
    heading(page).to_have_text("3 documents")
    expect(page.locator(".chip")).to_have_count(1)
    expect(page.get_by_role("link", name="1870s")).to_have_count(0)
    page.get_by_text("Download").click()
    with page.expect_download() as download:
        click(page, "CSV of documents")
    assert len(download.value.path().read_text().splitlines()) == 1 + 3

    until = page.get_by_label("To", exact=True)
    until.fill("soon")
    until.press("Enter")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    expect(until).to_have_value("soon")

    page.goto("/")
    page.get_by_label("Words or a name").fill("thier")
    page.keyboard.press("Enter")
    click(page.get_by_role("region", name="Matching names"), "Adolphe Thiers")
    heading(page).to_have_text("Adolphe Thiers")


def test_suggestions_menus_and_back_do_as_people_expect(site, open_page, screen):
    page = open_page(site.origin, "/?q=blockade", **screen)
    box, chips = page.get_by_label("Words or a name"), page.locator(".chip")
    for address, typed in (("/?q=blockade", "dayt"), ("/", "blockade dayt")):
        page.goto(address)
        box.fill(typed)
        page.get_by_role("option", name="William Dayton").click()
        expect(chips).to_have_count(2)
        expect(box).to_have_value("blockade")
        loaded(page)

    menu = page.locator(".menu").last
    for close in (lambda: page.keyboard.press("Escape"), page.locator("h1").click):
        menu.locator("summary").click()
        expect(menu.locator("ul")).to_be_visible()
        close()
        expect(menu.locator("ul")).to_be_hidden()

    since = page.get_by_label("From", exact=True)
    since.fill("1870")
    since.press("Enter")
    expect(chips).to_have_count(3)
    loaded(page)
    page.go_back()
    expect(chips).to_have_count(2)
    expect(since).to_have_value("")

    page.get_by_text("More filters").click()
    page.get_by_label("Without the name").fill("sewa")
    option = page.get_by_role("option", name="William Seward")
    assert option.locator(".type").bounding_box()["width"] < option.bounding_box()["width"] / 4
