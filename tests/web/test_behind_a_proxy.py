"""The site behind nginx with HTTPS, set up as the manual says."""

import re
import ssl

import httpx
import pytest
from playwright.sync_api import expect

from tests.conftest import ROOT
from tests.consumers.programs import free_port
from tests.web.proxy import nginx
from tests.web.samples import SECRET, document_id, names
from tests.web.scanned import picture, write_diary

[LOCATION] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/site.md").read_text(), re.DOTALL)


@pytest.fixture
def public(request, serve, db, tmp_path):
    """A client of the public address."""
    prefix, is_taken_off = request.param
    write_diary(db, tmp_path / "scans")
    url = f"https://127.0.0.1:{(port := free_port())}{prefix}"
    site = serve(db, edit=True, secret=SECRET, public_url=url)
    location = LOCATION.replace("/names", prefix)
    location = location.replace("http://127.0.0.1:8000", site.origin + "/" * is_taken_off)
    with nginx(tmp_path / "nginx", port, location) as certificate:
        trusted = ssl.create_default_context(cafile=certificate)
        with httpx.Client(base_url=url, verify=trusted, trust_env=False, timeout=60) as client:
            client.url, client.prefix = url, prefix
            yield client


@pytest.mark.parametrize(
    ("public", "db"),
    [(("/names", False), "postgres"), (("/documents", True), "sqlite")],
    ids=["prefix passed on", "prefix taken off"],
    indirect=True,
)
def test_a_reader_finds_a_page_and_a_curator_signs_in_and_corrects_it(public, open_page):
    home, failed = f"{public.url}/", []
    page = open_page(home, public.url + "/status", ignore_https_errors=True)
    page.on("response", lambda reply: reply.status < 400 or failed.append(reply.url))
    page.get_by_label("Words or a name").fill("jama")
    page.get_by_role("option", name="Jamaica").click()
    assert page.locator(".clipping img").evaluate("one => one.decode().then(() => true)")
    page.get_by_role("link", name="A diary").click()
    expect(page.locator(".sheet .chosen rect")).to_be_visible()
    reading = page.url.removesuffix("#here")
    expect(page.locator(".citation")).to_contain_text(reading.partition("?")[0] + "?page=1")

    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("secret").fill(SECRET)
    page.keyboard.press("Enter")
    expect(page).to_have_url(reading)
    [cookie] = page.context.cookies()
    flags = [cookie[flag] for flag in ("secure", "httpOnly", "sameSite", "path")]
    assert flags == [True, True, "Lax", f"{public.prefix}/"]

    page.get_by_role("region", name="Places").get_by_role("link", name="Jamaica").first.click()
    page.get_by_label("Show it as").fill("Balaclava")
    page.get_by_role("button", name="Rename").click()
    page.get_by_role("link", name="Cancel").click()
    page.get_by_label("Show it as").fill("Jamaica Island")
    page.get_by_role("button", name="Rename").click()
    expect(page.get_by_role("status")).to_contain_text("Renamed")
    assert "LOC:Jamaica Island" in names(public)
    page.get_by_role("button", name="Sign out").click()
    expect(page).to_have_url(home)
    assert (page.context.cookies(), failed) == ([], [])
    assert public.get("/corrections").status_code == 403

    manifest = public.get(f"/iiif/{document_id(public)}/manifest")
    assert manifest.headers["access-control-allow-origin"] == "*"
    addresses = set(re.findall(r'"id":"([^"#]+)', manifest.text))
    assert len(addresses) == 10
    for address in addresses:
        assert address.startswith(home)
        assert public.get(address).status_code == 200, address
    canvas = manifest.json()["items"][0]
    assert picture(public.get(f"{canvas['id']}/image.jpg")).width == canvas["width"]
    assert "Jamaica Island" in public.get(canvas["annotations"][0]["id"]).text
    assert public.get("/api/reconcile").json()["view"]["url"].startswith(home)
