"""Universal Viewer shows a document's pages, and marks the annotations that its page hands it."""

from playwright.sync_api import expect
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from tests.consumers.programs import installed
from tests.web.conftest import browser, run_app, serve  # noqa: F401 (fixtures)
from tests.web.samples import document_id
from tests.web.scanned import write_diary

PAGE = """<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="uv.css">
<div id="uv" class="uv" style="width: 1200px; height: 700px"></div><script src="umd/UV.js"></script>
<script>viewer = UV.init("uv", {manifest: "%s"})</script>"""


def test_it_shows_the_image_and_takes_the_targets(browser, serve, run_app, sqlite_db, tmp_path):  # noqa: F811
    write_diary(sqlite_db, tmp_path / "scans")
    site = serve(sqlite_db)
    iiif = f"{site.origin}/iiif/{document_id(site)}"
    files = StaticFiles(directory=installed("universalviewer") / "package/dist")
    routes = [Route("/", HTMLResponse(PAGE % f"{iiif}/manifest")), Mount("/", files)]
    page = browser.new_page()
    with page.expect_response("**/1/image.jpg", timeout=120_000):
        page.goto(run_app(Starlette(routes=routes)).origin)
    expect(page.get_by_role("heading", name="A diary")).to_be_visible()
    annotations = site.get(f"{iiif}/1/annotations").json()["items"]
    page.evaluate("annotations => viewer.set({annotations})", annotations)
    expect(page.locator(".annotationRect")).to_have_count(2)
