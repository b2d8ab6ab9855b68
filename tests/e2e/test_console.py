"""The console, in Chromium. With SHUNT_SCREENSHOT=FILE, the first test saves the docs' picture."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from http_server import TOKEN, W

MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium")


@pytest.fixture
def page(browser, operator):
    """It may ask nothing of another host, and no script may fail."""
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda one: one.url.startswith(operator.url) or faults.append(one.url))
    yield page
    page.close()
    assert faults == []


def tab_to(page, target):
    for _ in range(20):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"the keyboard does not reach {target}")


def test_it_shows_asks_lines_explanations_and_changes(page, operator):
    page.goto(f"{operator.url}/#token={TOKEN}")
    expect(page.get_by_text("No line has run yet.")).to_be_visible()
    assert TOKEN not in page.url

    agent = operator.agent(agent_id="fixer", profile="careful")
    for line in [
        "cd /repo && grep -n two notes.txt",
        "sed -i s/two/2/ notes.txt",
        "python3 -c 'print(sum(range(10)))' > total.txt",
        "cat /vault/key",
        "grep -c TODO notes.txt",
        "rm -r build",
    ]:
        agent.run(line)
    rows = page.locator("#lines tr")
    expect(rows).to_have_count(6)
    expect(rows.nth(3).locator("td")).to_contain_text(["fixer", "python3", "sandbox", "ok", "s"])
    outcomes = ["asked", "exit 1", "denied", "ok", "ok", "ok"]
    expect(page.locator("#lines td:nth-child(5)")).to_have_text(outcomes)
    expect(page.locator("#asks code")).to_have_text("rm -r build")
    expect(page.locator("#diff .good")).to_have_text(["+2", "+45"])

    page.get_by_label("The line to explain").fill("python3 tidy.py && rm total.txt")
    page.get_by_label("As session").select_option(label="fixer (careful)")
    page.get_by_role("button", name="Explain").click()
    expect(page.locator("#explanation")).to_contain_text("ask: removal needs sign-off")
    if picture := os.environ.get("SHUNT_SCREENSHOT"):
        page.screenshot(path=picture)


def test_it_works_by_keyboard(page, operator):
    agent = operator.agent(profile="careful")
    for name in "ab":
        agent.run(f"rm -f {name}")
    page.goto(operator.url)
    for token, status in [(agent.token, "this needs the operator's token"), (TOKEN, "")]:
        expect(page.get_by_label("The operator's token")).to_be_focused()
        page.keyboard.type(token + "\n")
        expect(page.get_by_role("status")).to_have_text(status)

    for left, name in [(1, "Allow once"), (0, "Deny")]:
        expect(page.locator("#asks li")).to_have_count(left + 1)
        tab_to(page, page.get_by_role("button", name=name).first)
        page.keyboard.press("Enter")
        expect(page.locator("#asks-title")).to_be_focused()
    assert agent.run("rm -f a")["exit_code"] == 0
    assert agent.run("rm -f b")["refusal"]["kind"] == "deny"

    tab_to(page, page.get_by_label("The line to explain"))
    page.keyboard.type("node -e 1\n")
    expect(page.locator("#explanation")).to_contain_text("node on sandbox")


def test_agents_text_stays_text(page, operator):
    agent = operator.agent(agent_id=MARKUP, profile="careful")
    agent.run(f"echo '{MARKUP}' > '/repo/{MARKUP}'")
    agent.run(f"rm '{MARKUP}' 'a\u202eb' $'c\\nd'")
    page.goto(f"{operator.url}/#token={TOKEN}")
    expect(page.locator("#asks code")).to_have_text(rf"rm '{MARKUP}' 'a\u{{202e}}b' 'c'$'\n''d'")
    for part in ["#lines", "#changes", "#diff"]:
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_it_follows_the_chosen_workspace_and_says_when_the_server_is_gone(page, operator):
    operator.ok("POST", "/v1/workspaces", {"id": "other"})
    operator.run("echo first", W)
    operator.run("echo second", "/v1/workspaces/other")
    page.goto(f"{operator.url}/#token={TOKEN}")
    expect(page.locator("#lines code")).to_have_text(["echo first"])
    page.get_by_label("Workspace").select_option("other")
    expect(page.locator("#lines code")).to_have_text(["echo second"])
    operator.process.kill()
    expect(page.get_by_role("status")).to_have_text("The server cannot be reached.")
