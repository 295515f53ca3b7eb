import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from libner.web.server import create_app
from libner.web.site import Site
from tests.indexes import write_index
from tests.web.samples import DESKTOP, LETTERS, PHONE

expect.set_options(timeout=30_000)
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def running(app):
    """A client of a real server."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, timeout=60, trust_env=False, verify=False) as client:
                client.origin = url
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def run_app():
    with ExitStack() as stack:
        yield lambda app: stack.enter_context(running(app))


@pytest.fixture
def serve(run_app):
    return lambda db, **settings: run_app(create_app(Site(str(db), **settings)))


@pytest.fixture
def letters(db):
    write_index(db, LETTERS)
    return db


@pytest.fixture
def sqlite_letters(sqlite_db):
    write_index(sqlite_db, LETTERS)
    return sqlite_db


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is not on PATH: install it."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def screen(request):
    return request.param


@pytest.fixture
def open_page(browser):
    """A page that may raise no error, break no policy, and ask nothing of another host."""
    contexts, faults = [], []

    def opened(origin, path="/", **options):
        context = browser.new_context(base_url=origin, **options)
        contexts.append(context)
        page = context.new_page()
        page.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))
        page.on("console", lambda said: "Policy" in said.text and faults.append(said.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(path)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []
