"""Mirador, on a site of its own, shows a document's pages with their names."""

import io

import pytest
from PIL import Image, ImageChops
from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.responses import FileResponse, HTMLResponse
from starlette.routing import Route

from libner.web.server import create_app
from libner.web.site import Site
from tests.consumers.programs import installed
from tests.web.conftest import browser, running  # noqa: F401 (a fixture)
from tests.web.samples import document_id
from tests.web.scanned import write_diary

expect.set_options(timeout=120_000)
PAGE = """<!doctype html><meta charset="utf-8"><div id="viewer"></div>
<script src="/mirador.js"></script>
<script>viewer = Mirador.viewer({
  id: "viewer",
  window: {sideBarOpen: true, defaultSideBarPanel: "annotations", highlightAllAnnotations: true},
  windows: [{manifestId: "%s"}],
})</script>"""


def outlined(red, green, blue):
    """Mirador draws in blue, and in purple where the focus is."""
    lead = ImageChops.subtract(blue, ImageChops.darker(red, green))
    return lead.point(lambda shades: 255 * (shades > 60))


def inked(red, *_):
    return red.point(lambda shade: 255 * (shade < 5))


def test_mirador_lists_the_names_and_draws_them_on_their_words(browser, sqlite_db, tmp_path):  # noqa: F811
    write_diary(sqlite_db, tmp_path / "scans")
    script = installed("mirador") / "package/dist/mirador.min.js"
    with running(create_app(Site(str(sqlite_db)))) as site:
        html = PAGE % f"{site.origin}/iiif/{document_id(site)}/manifest"
        routes = [Route("/", HTMLResponse(html)), Route("/mirador.js", FileResponse(script))]
        with running(Starlette(routes=routes)) as other:
            page = browser.new_page(viewport={"width": 1300, "height": 1000})
            page.set_default_timeout(120_000)
            with page.expect_response("**/1/image.jpg"):
                page.goto(other.origin)
            expect(page.get_by_role("heading", name="A diary")).to_be_visible()
            expect(page.get_by_role("menuitem")).to_contain_text(["Mary Seacole", "Jamaica"])

            canvas = page.locator(".openseadragon-canvas")
            for _ in range(60):  # until it is painted
                area = canvas.bounding_box() | {"height": 400}
                screen = Image.open(io.BytesIO(page.screenshot(clip=area))).convert("RGB")
                names, words = (mask(*screen.split()).getbbox() for mask in (outlined, inked))
                if names and words:
                    break
                page.wait_for_timeout(500)
            # The names take the first two of three words in a line.
            left, top, right, _ = words
            assert names[:3] == pytest.approx((left, top, left + (right - left) * 5 / 8), abs=5)

            page.get_by_role("button", name="Next item").click()
            expect(page.get_by_role("menuitem")).to_contain_text(["Balaclava"])
