"""axe-core finds no fault by WCAG 2.1, levels A and AA, on any kind of page."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.indexes import marked, write_index
from tests.web.samples import DESKTOP, LETTERS, PHONE, SECRET, book, click, document_id, restrict
from tests.web.scanned import write_diary

WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]
# Each of these types of a library's own has another colour.
OWN_TYPES = " ".join(f"[Petrel {kind}|SHIP{kind}]" for kind in "ABCDE")
VOYAGE = f"The [Royal Navy|ORG] took [Danes|MISC] to [Springfield|LOC] in the {OWN_TYPES}."


def faults(page):
    """A script that is already there is not loaded again."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = page.evaluate("runOnly => axe.run({runOnly, resultTypes: ['violations']})", WCAG_AA)
    assert found["passes"]
    return [
        (page.url, rule["id"], node["html"], node["failureSummary"])
        for rule in found["violations"]
        for node in rule["nodes"]
    ]


def readers_pages(page, site):
    page.goto("/?q=paris&not_entity=LOC:Alaska&from=soon")
    page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
    yield
    page.goto("/?entity=LOC:Jamaica&view=map")
    expect(page.locator("#map .land")).to_be_visible()
    page.get_by_label("Words or a name").fill("petrel")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(5)
    page.keyboard.press("ArrowDown")
    yield
    page.goto(f"/documents/{document_id(site, q='remedies')}?q=seacole#here")
    expect(page.locator(".sheet .chosen rect")).to_be_visible()
    page.get_by_text("Cite", exact=True).click()
    yield
    for path in (
        "/?q=thier",
        "/entities",
        "/entity?name=PER:William Seward",
        "/entity?name=Royal Navy",
        f"/documents/{document_id(site, q='danes')}?find=walrus",
        f"/documents/{document_id(site, collection='sealed')}",
        "/status",
        "/api/reconcile/preview?id=LOC:Paris",
        "/corrections",
    ):
        page.goto(path)
        yield


def curators_pages(page):
    click(page, "Sign in")
    for secret in ("wrong", SECRET):
        page.get_by_label("secret").fill(secret)
        click(page, "Sign in", "button")
        yield
    page.goto("/entity?name=PER:William Seward")
    page.get_by_label("Show it as").fill("John Bigelow")
    click(page, "Rename", "button")
    page.get_by_text("Choose some mentions").click()
    yield
    page.goto("/suggestions")
    yield
    click(page, "Accept", "button")
    click(page, "Undo", "button")
    click(page, "Doubtful links")
    yield
    click(page, "Check")
    yield
    click(page, "letters")
    click(page, "These are right", "button")
    expect(page.locator("#latest")).to_be_visible()
    page.keyboard.press("Space")
    yield


def test_no_kind_of_page_has_a_fault_in_light_or_dark(serve, open_page, sqlite_db, tmp_path):
    voyages = {"e.txt": marked(VOYAGE, language="en"), "f.txt": "The [Royal Navy|MISC] sailed."}
    write_diary(sqlite_db, tmp_path / "scans")
    write_index(sqlite_db, LETTERS | voyages | {"book.txt": book(2)}, identify=True)
    write_index(
        sqlite_db, {"s.txt": "[William Seward|PER] saw [Jamaica|LOC]."}, "sealed", identify=True
    )
    restrict(sqlite_db, "sealed")
    site = serve(sqlite_db, edit=True, secret=SECRET)
    page, found = open_page(site.origin), []
    for pages in (readers_pages(page, site), curators_pages(page)):
        for _ in pages:
            page.wait_for_load_state()
            for screen, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
                page.set_viewport_size(screen["viewport"])
                page.emulate_media(color_scheme=scheme)
                found += faults(page)
    assert found == []
