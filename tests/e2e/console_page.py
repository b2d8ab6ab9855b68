"""The console in Chromium, and what must hold of every page."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or "chromium"
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def open_console(browser):
    """Its pages may ask nothing of another host, and no script may fail."""
    faults, contexts = [], []

    def open_at(client, place="", **options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1280, "height": 800}} | options)
        )
        page = contexts[-1].new_page()
        own = (client.url, f"blob:{client.url}")
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda one: one.url.startswith(own) or faults.append(one.url))
        page.goto(f"{client.url}/#token={client.token}" if client.token else client.url)
        if client.token:
            expect(page.get_by_role("button", name="Sign out")).to_be_visible()
            go(page, place or "asks")
        return page

    yield open_at
    for context in contexts:
        context.close()
    assert faults == []


def go(page, place):
    page.evaluate("place => { location.hash = place }", f"#/{place}")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def confirm(page, question, verb):
    expect(page.get_by_role("dialog")).to_contain_text(question)
    press(page.get_by_role("dialog"), verb)


def tab_to(page, target):
    for _ in range(40):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return expect(target).to_be_enabled()
    pytest.fail(f"the keyboard does not reach {target}")


def check_layout(page):
    """It passes axe, and is no wider than the screen."""
    page.evaluate(f"window.axe || (() => {{ {AXE.read_text()} \n}})(), 0")
    violations = page.evaluate("async () => (await axe.run()).violations")
    assert [(one["id"], [node["html"] for node in one["nodes"][:3]]) for one in violations] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
