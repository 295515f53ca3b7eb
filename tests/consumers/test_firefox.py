"""A reader and a curator in a stock Firefox, which geckodriver drives."""

import shutil
import time

import pytest

from tests.consumers.programs import free_port, installed, serving
from tests.indexes import write_index
from tests.web.conftest import run_app, serve  # noqa: F401 (fixtures)
from tests.web.samples import LETTERS, book, document_id
from tests.web.scanned import write_diary

ENTER, ESCAPE, DOWN = "\ue007", "\ue00c", "\ue015"
SCREENS = {"desktop": {"width": 1280, "height": 900}, "narrow": {"width": 500, "height": 800}}


class Firefox:
    """As much of WebDriver as these tests need."""

    def __init__(self, driver):
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        assert program, "Firefox is not on PATH: install it."
        options = {
            "binary": program,
            "args": ["-headless"],
            "prefs": {"network.dns.disabled": True},
        }
        wanted = {"moz:firefoxOptions": options, "timeouts": {"implicit": 60_000}}
        self._driver, self.session = driver, "/session"
        self.session += "/" + self.do("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def do(self, command, **given):
        reply = self._driver.post(self.session + command, json=given)
        assert reply.is_success, reply.text
        return reply.json()["value"]

    def _element(self, selector):
        [key] = self.do("/element", using="css selector", value=selector).values()
        return f"/element/{key}"

    def click(self, selector):
        self.do(f"{self._element(selector)}/click")

    def type(self, selector, keys):
        self.do(f"{self._element(selector)}/value", text=keys)

    def wait_until(self, selector, condition="true"):
        """The condition is JavaScript about the element `it`."""
        script = f"const it = document.querySelector(arguments[0]); return it && ({condition})"
        deadline = time.monotonic() + 60
        while not self.do("/execute/sync", script=script, args=[selector]):
            assert time.monotonic() < deadline, (selector, condition)
            time.sleep(0.2)

    def sees(self, selector, text=""):
        in_view = "(box => 0 < box.bottom && box.top < innerHeight)(it.getBoundingClientRect())"
        self.wait_until(selector, f"it.textContent.includes({text!r}) && {in_view}")
        self.wait_until("html", "it.scrollWidth <= innerWidth")


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    port, folder = free_port(), tmp_path_factory.mktemp("firefox")
    program = installed("geckodriver") / "bin/geckodriver"
    command = [program, "--port", port, "--websocket-port", 0, "--profile-root", folder]
    with serving(command, {"HOME": folder}, folder, port, "/status") as driver:
        yield (browser := Firefox(driver))
        driver.delete(browser.session)


@pytest.fixture(params=SCREENS)
def site(request, firefox, serve, sqlite_db, tmp_path):  # noqa: F811
    firefox.do("/window/rect", **SCREENS[request.param])
    write_index(sqlite_db, LETTERS | {"book.txt": book()}, identify=True)
    write_diary(sqlite_db, tmp_path / "scans")
    return serve(sqlite_db, edit=True)


def test_a_reader_finds_a_name_on_the_map_and_on_its_page(firefox, site):
    firefox.do("/url", url=f"{site.origin}/?view=map")
    firefox.wait_until("#map .land")
    firefox.click(".menu summary")
    firefox.type(".menu summary", ESCAPE)
    firefox.wait_until(".menu", "!it.open")
    firefox.type("#q", "balac")
    firefox.sees("[role=option]", "Balaclava")
    firefox.type("#q", DOWN + ENTER)
    firefox.sees("h1", "1 document")
    firefox.click(".hits h3 a")
    firefox.sees(".where", "page 2, printed 12")
    firefox.wait_until(".sheet .chosen rect", "it.getAttribute('x') == '40%'")
    firefox.click("article .PER")
    firefox.wait_until(".sheet img", "it.src.includes('/1.jpg') && it.naturalWidth")

    firefox.do("/url", url=f"{site.origin}/documents/{document_id(site, q='walrus')}")
    firefox.type("[name=find]", f"walrus{ENTER}")
    firefox.sees(".counter", "1 of 3")
    firefox.click("[data-step=next]")
    firefox.sees(".where", "page 28, printed f28")
    firefox.sees("mark.chosen", "walrus")


def test_a_curator_works_by_keyboard(firefox, site):
    firefox.do("/url", url=f"{site.origin}/suggestions")
    firefox.type("#here", "a")
    firefox.sees("[role=status]", "Merged")
    firefox.type("[role=status] button", ENTER)
    firefox.sees("[role=status]", "undone")
    firefox.do("/url", url=f"{site.origin}/check?collection=scans")
    firefox.type(".pieces [tabindex='0']", f"{DOWN}3{ENTER}")
    firefox.wait_until("#latest .name.ORG")
