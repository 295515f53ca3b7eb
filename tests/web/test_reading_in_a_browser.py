import re

import pytest
from playwright.sync_api import expect

from tests.indexes import write_index
from tests.web.samples import PHONE, book, click, document_id, fits, loaded
from tests.web.scanned import LEAVES, box_of, write_diary

IS_UNCOVERED = """one => {
    const { x, y, width, height } = one.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === one;
}"""


@pytest.fixture
def open_diary(serve, open_page, sqlite_db, tmp_path):
    def opened(query, leaves=(f"𝔄 {LEAVES[0]}", LEAVES[1]), **options):
        write_diary(sqlite_db, tmp_path / "scans", leaves=leaves)
        site = serve(sqlite_db)
        return open_page(site.origin, f"/documents/{document_id(site)}{query}", **options)

    return opened


def click_on_image(page, box):
    size = page.locator(".sheet").bounding_box()
    middle = {"x": (box.x + 0.1) * size["width"], "y": (box.y + 0.01) * size["height"]}
    page.locator(".sheet svg").click(position=middle)


def test_a_click_on_either_side_finds_the_other(open_diary, screen):
    page = open_diary("?q=remedies#here", **screen)
    chosen = page.locator(".sheet .chosen rect")
    expect(page.locator(".sheet .match rect")).to_have_count(1)
    click_on_image(page, box_of(1, 5))
    expect(page.locator("article .chosen")).to_have_text("Jamaica")
    click_on_image(page, box_of(1, 8))
    assert page.evaluate("getSelection().toString()") == "chest"

    name = page.locator("article").get_by_role("link", name="Balaclava")
    name.click()
    expect(page.locator(".sheet img")).to_have_attribute("src", re.compile(r"/2\.jpg"))
    expect(chosen).to_have_attribute("x", "40%")
    expect(page.locator(".where")).to_have_text("page 2, printed 12")
    width = page.locator(".sheet").bounding_box()["width"]
    page.get_by_role("group", name="The page's image").press("+")
    assert page.locator(".sheet").bounding_box()["width"] == pytest.approx(1.5 * width, abs=30)
    name.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Balaclava")


def test_a_match_at_the_end_of_the_text_is_in_view_with_its_image(open_diary, screen):
    page = open_diary("?q=army#here", leaves=[f"{'So on. ' * 200}{LEAVES[0]}", LEAVES[1]], **screen)
    expect(page.locator(".sheet .chosen rect")).to_have_count(1)
    for part in (page.locator("mark.chosen"), page.get_by_role("button", name="Zoom in")):
        page.wait_for_function(IS_UNCOVERED, arg=part.element_handle())


def test_without_a_script_the_image_and_the_matches_still_show(open_diary):
    page = open_diary("?q=remedies#here", java_script_enabled=False, **PHONE)
    page.get_by_role("link", name="Next match").click()
    expect(page.locator(".counter")).to_have_text("2 of 2 matches")
    expect(page.get_by_role("img", name="The image of page 2, printed 12")).to_be_in_viewport()


def test_find_and_the_page_stay_at_hand(serve, open_page, sqlite_db, screen):
    write_index(sqlite_db, {"book.txt": book()})
    site = serve(sqlite_db)
    page = open_page(site.origin, f"/documents/{document_id(site)}?page=22#here", **screen)
    find, where = page.get_by_label("Find in this document"), page.locator(".where")
    page.get_by_text("Day 47.").evaluate("p => scrollBy(0, p.getBoundingClientRect().top - 150)")
    expect(where).to_have_text("page 24, printed f24")
    expect(find).to_be_in_viewport()
    find.fill("zebra")
    find.press("Enter")
    expect(page.locator(".counter")).to_have_text("zebra is not in the text")
    loaded(page)
    expect(page.get_by_text("Day 47.")).to_be_in_viewport()

    find.fill("walrus")
    find.press("Enter")
    expect(page.locator(".counter")).to_have_text("1 of 3 matches")
    loaded(page)
    step = page.get_by_role("link", name="Next match")
    step.focus()
    for number, leaf in [(2, 28), (3, 53)]:
        page.keyboard.press("Enter")
        expect(page.locator(".counter")).to_have_text(f"{number} of 3 matches")
        expect(page.locator("mark.chosen")).to_be_in_viewport()
        expect(where).to_have_text(f"page {leaf}, printed f{leaf}")
        expect(step).to_be_focused()
    assert fits(page)

    find.fill("saw the ice")
    find.press("Enter")
    expect(page.locator(".counter")).to_have_text("saw the ice is not in the text")
    loaded(page)
    page.get_by_label("Go to page").fill("f40")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Day 79.").locator(".leaf")).to_be_in_viewport()


def test_a_citation_is_copied(serve, open_page, sqlite_db, screen):
    write_index(sqlite_db, {"book.txt": book()})
    site = serve(sqlite_db)
    page = open_page(site.origin, f"/documents/{document_id(site)}?go=f40#here", **screen)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_text("Cite", exact=True).click()
    click(page, "Copy", "button")
    expect(page.get_by_text("Copied.")).to_be_in_viewport()
    cited = f"A winter in the ice, p. f40. {page.url.partition('?')[0]}?page=40#here"
    assert page.evaluate("navigator.clipboard.readText()") == cited
