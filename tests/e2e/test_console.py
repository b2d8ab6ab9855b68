"""The console, in Chromium. With SHUNT_SCREENSHOT=FILE, the first test saves the docs' picture."""

import json
import os
import re
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from console_page import PHONE, check_layout, confirm, go, press, tab_to
from http_server import TOKEN, Client, W, answer_on

MARKUP = "<img src=x onerror=alert(1)>"
ALL = "/v1/workspaces"
CHANGES, HISTORY = "w/default/changes", "w/default/history"


def change(page, path):
    return page.locator(".changes > li", has=page.get_by_label(f"Select {path}", exact=True))


def subjects(page):
    return page.locator(".history .subject code")


def filter_by(page, **values):
    page.get_by_role("link", name="Show all").click()
    # The address changes a moment before the form is replaced.
    for label in ["text", "agent_id", "session_id", "outcome", "runtime", "since", "until"]:
        expect(page.locator(f".filters [name={label}]")).to_have_value("")
    for label, value in values.items():
        field = page.locator(f".filters [name={label}]")
        field.select_option(value) if label in ("outcome", "session_id") else field.fill(value)
    press(page, "Filter")


def test_changes_are_reviewed_file_by_file(open_console, operator, shunt):
    shunt.write("repo/q.sql", "-- comment\nselect 1;\n")
    shunt.write("repo/dos.txt", b"a\r\nb\r\n")
    agent = operator.agent(agent_id="fixer", profile="careful")
    agent.run("cd /repo; sed -i 1d q.sql; sed -i s/b/c/ dos.txt; sed -i s/two/2/ notes.txt")
    agent.run("seq 7000 > long.txt; rm -r build")
    agent.run("seq 7000 > long.txt")
    shunt.write("repo/notes.txt", "zero\none\ntwo\n")
    page = open_console(operator, CHANGES)
    expect(page.get_by_text("4 changes, 1 conflict.")).to_be_visible()
    for name in ["q.sql", "dos.txt", "notes.txt"]:
        press(page, f"Diff /repo/{name}")
    expect(change(page, "/repo/q.sql").locator(".removed")).to_have_text("--- comment")
    expect(change(page, "/repo/dos.txt").locator(".added")).to_have_text("+c")
    if picture := os.environ.get("SHUNT_SCREENSHOT"):
        page.evaluate("scrollTo(0, 0)")
        page.screenshot(path=picture)
    press(page, "Diff /repo/long.txt")
    press(change(page, "/repo/long.txt"), "Show all")
    expect(change(page, "/repo/long.txt").locator(".added").last).to_have_text("+7000")

    press(page, "Discard /repo/long.txt")
    confirm(page, "Discard 1 change in default?", "Discard")
    expect(change(page, "/repo/long.txt")).to_contain_text("Discarded in default.")
    for name in ["q.sql", "dos.txt"]:
        page.get_by_label(f"Select /repo/{name}").check()
    press(page, "Apply selected")
    confirm(page, "Apply 2 changes in default?", "Apply")
    expect(page.locator("#notice")).to_have_text("Applied 2 changes in default.")
    assert (shunt.folder / "repo/dos.txt").read_bytes() == b"a\r\nc\r\n"

    expect(page.get_by_text("1 change, 1 conflict.")).to_be_visible()
    press(page, "Apply all")
    confirm(page, "notes.txt (conflict)", "Apply")
    confirm(page, "the host has changed it", "Go back")
    press(page, "Apply all")
    page.get_by_label("With a conflict").select_option("merge")
    confirm(page, "Apply 1 change", "Apply")
    expect(page.get_by_text("Nothing has changed.")).to_be_visible()
    assert (shunt.folder / "repo/notes.txt").read_text() == "zero\none\n2\n"


@pytest.mark.parametrize("verb", ["Apply", "Discard"])
def test_only_what_was_shown_is_acted_on(open_console, operator, shunt, verb):
    operator.run("echo seen > /repo/a")
    page = open_console(operator, CHANGES)
    press(page, "Diff /repo/a")
    expect(page.locator(".added")).to_have_text("+seen")
    press(page, f"{verb} /repo/a")
    operator.run("echo unseen > /repo/a")
    confirm(page, f"{verb} 1 change", verb)
    confirm(page, "not as the review showed it", "Go back")
    expect(change(page, "/repo/a")).to_contain_text("It has changed since it was shown.")
    expect(page.get_by_role("button", name=f"{verb} /repo/a")).to_be_disabled()
    assert not (shunt.folder / "repo/a").exists()
    press(page, "Refresh")
    expect(page.locator(".added")).to_have_text("+unseen")


def test_what_was_read_or_ticked_stays_what_is_meant(open_console, operator):
    operator.run("cd /repo; echo 1 | tee read ticked other")
    page = open_console(operator, CHANGES)
    press(page, "Diff /repo/read")
    expect(page.locator(".added")).to_have_text("+1")
    press(page, "Diff /repo/read")
    for name in ["ticked", "other"]:
        page.get_by_label(f"Select /repo/{name}").check()
    operator.run("echo 2 | tee -a read ticked")
    for name in ["read", "ticked"]:
        expect(change(page, f"/repo/{name}")).to_contain_text("It has changed since it was shown.")
    expect(change(page, "/repo/other")).not_to_contain_text("It has changed")


def test_a_name_that_is_not_utf8_is_shown_and_applied(open_console, operator, shunt):
    operator.run("echo 3 > $'/repo/bad\\xff'; echo 4 > /repo/good")
    page = open_console(operator, CHANGES)
    press(page, "Diff /repo/bad\ufffd")
    expect(page.locator(".added")).to_have_text("+3")
    press(page, "Apply /repo/bad\ufffd")
    confirm(page, "Apply 1 change", "Apply")
    expect(change(page, "/repo/bad\ufffd")).to_contain_text("Applied in default.")
    assert (shunt.folder / "repo" / os.fsdecode(b"bad\xff")).read_text() == "3\n"
    assert not (shunt.folder / "repo/good").exists()


def test_every_way_of_changing_a_file_shows_up(open_console, operator):
    page = open_console(operator, CHANGES)
    expect(page.get_by_text("Nothing has changed.")).to_be_visible()
    operator.ok("PUT", f"{W}/files", b"x", path="/repo/put")
    call = {"name": "write", "arguments": {"path": "/repo/mcp", "content": "x"}}
    operator.ok(
        "POST", f"{W}/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    )
    operator.run("(sleep 0.3; echo x > /repo/job) &")
    expect(page.locator(".changes code")).to_have_count(3)
    operator.run("cd /repo; git init -q; git add put; git commit -qm 'Add put'; touch n{1..600}")
    press(page, "Refresh")
    page.get_by_role("button", name="Show more, of").click()
    expect(change(page, "/repo/.git")).to_contain_text("Add put")
    expect(change(page, "/repo/n600")).to_be_visible()


def test_refresh_shows_what_the_page_has_not_loaded_yet(open_console, operator):
    operator.run("cd /repo; git init -q")
    page = open_console(operator, CHANGES)
    expect(change(page, "/repo/.git")).to_be_visible()
    page.evaluate("""() => {
        const [send, gate] = [fetch, new Promise((open) => (window.openGate = open))];
        window.fetch = (...request) => gate.then(() => send(...request));
    }""")
    operator.run("git commit -q --allow-empty -m 'Start afresh'")
    press(page, "Refresh")
    page.evaluate("openGate()")
    expect(change(page, "/repo/.git")).to_contain_text("Start afresh")
    expect(page.get_by_role("button", name="Apply /repo/.git", exact=True)).to_be_enabled()


def test_an_unreadable_host_file_hides_nothing_else(open_console, start_server, shunt):
    shunt.write("repo/locked", "old\n")
    program, shunt.program = shunt.program, "setpriv"
    start = shunt.start
    # Without these, root too is held to a file's mode.
    dropped = ["--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    shunt.start = lambda *words, **options: start(*dropped, program, *words, **options)
    operator = start_server()
    operator.run("echo new > /repo/locked; echo x > /repo/other")
    (shunt.folder / "repo/locked").chmod(0)
    page = open_console(operator, CHANGES)
    press(page, "Diff /repo/locked")
    expect(change(page, "/repo/locked")).to_contain_text("cannot be read on the host")
    expect(change(page, "/repo/other")).to_be_visible()


def test_history_is_marked_filtered_and_opened(open_console, start_server, shunt, docker):
    box = {"container": "my-box", "host": docker.host}
    runtimes = ["sandbox", {"name": "docker", "captures": ["uname"], "config": box}]
    with open(shunt.folder / "workspace.yaml", "a") as file:
        file.write(f"runtimes: {json.dumps(runtimes)}\n")
    operator = start_server()
    agent, other = operator.agent(agent_id="fixer", profile="careful"), operator.agent()
    page = open_console(operator, HISTORY)
    expect(page.get_by_text("No line has run yet.")).to_be_visible()
    script = "import os; os.system('touch /repo/made; curl -s example.org')"
    agent.run(f'python3 -c "{script}"')
    other.run("uname -s")
    agent.run("cat /vault/key")
    other.run("rm -r /repo/made", dry_run=True)
    other.ok("PUT", f"{W}/files", b"x", path="/tmp/f")
    other.run("cat > /dev/null <<E\n" + "x" * 300_000 + "\nE")
    outcomes = ["ok", "ok", "dry run: ok", "denied", "ok", "denied"]
    expect(page.locator(".history .outcome")).to_have_text(outcomes)
    expect(page.locator(".history > li").nth(1)).to_contain_text("file callwrite /tmp/f")
    expect(page.locator(".when").first).to_have_text(re.compile(r"\d{4}-\d\d-\d\d \d\d:"))

    subjects(page).last.click()
    for part in [script, "python3 on sandbox", "touch /repo/made", "example.org", "/repo/made"]:
        expect(page.locator(".record pre", has_text=part).first).to_be_visible()
    for values, wanted in [
        ({"runtime": "docker"}, ["uname -s"]),
        ({"agent_id": "fixer", "text": "VAULT"}, ["cat /vault/key"]),
        ({"session_id": agent.session_id, "outcome": "denied"}, ["cat /vault", "python3"]),
        ({"until": "2020-01-01T00:00"}, []),
        ({"since": "2020-01-01T00:00", "text": "rm -r"}, ["rm -r"]),
    ]:
        filter_by(page, **values)
        expect(
            page.get_by_text("The newest first." if wanted else "No record matches.")
        ).to_be_visible()
        expect(subjects(page)).to_contain_text(wanted)
        expect(subjects(page)).to_have_count(len(wanted))


def test_a_running_line_is_shown_and_cancelled(open_console, operator):
    page = open_console(operator, HISTORY)
    with operator.agent(agent_id="slow").start(f"{W}/shell", {"command": "sleep 100"}) as link:
        expect(page.locator(".running")).to_contain_text("sleep 100")
        press(page, "Cancel")
        confirm(page, re.compile("slow #.* in default"), "Cancel the line")
        assert answer_on(link)[1]["exit_code"] == 130
    expect(page.locator(".history .outcome")).to_have_text("exit 130")


def test_100000_records_and_256_asks(open_console, start_server, shunt):
    operator = start_server("--state", "state")
    operator.run("echo the very first")
    operator.run("echo filler")
    log = shunt.folder / "state/default/audit.jsonl"
    with open(log, "a") as file:
        file.write(log.read_text().splitlines(keepends=True)[-1] * 100_000)
    agent = operator.agent(profile="careful")
    for n in range(256):
        agent.run(f"rm {n}")
    page = open_console(operator)
    expect(page.locator(".card")).to_have_count(256)
    press(page.locator(".card").last, "Deny")
    expect(page).to_have_title(re.compile(r"^\(255\)"))
    go(page, HISTORY)
    for count in [100, 200]:
        expect(subjects(page)).to_have_count(count)
        press(page, "Show older")
    filter_by(page, text="very first")
    expect(subjects(page)).to_have_text(["echo the very first"])
    expect(page.get_by_text("There is nothing older.")).to_be_visible()
    log.unlink()


@pytest.mark.parametrize("device", [{}, PHONE], ids=["mouse", "touch"])
def test_no_answer_lands_on_another_ask(open_console, operator, device):
    agent = operator.agent(agent_id="fixer", profile="careful")
    ids = [agent.run(f"cd /tmp && rm -r {name}")["refusal"]["ask_id"] for name in "abc"]
    page = open_console(operator, **device)
    cards = page.locator(".card")
    for part in ["default", "fixer", agent.session_id[-8:], "careful", "cd /tmp && rm -r a"]:
        expect(cards.first).to_contain_text(part)
    target = cards.first.get_by_role("button", name="Allow for the session")
    expect(target).to_be_enabled()
    places = [card.bounding_box() for card in cards.all()]
    box = target.bounding_box()
    spot = (box["x"] + 9, box["y"] + 9)
    for _ in range(2):
        page.touchscreen.tap(*spot) if device else page.mouse.dblclick(*spot)
        expect(cards.first).to_contain_text("Allowed for the session by you, in default.")
    operator.ok("POST", f"{W}/asks/{ids[1]}", {"answer": "deny", "by": "day shift"})
    expect(cards.nth(1)).to_contain_text("Denied by operator: day shift")
    assert [card.bounding_box() for card in cards.all()] == places
    assert [ask["id"] for ask in operator.ok("GET", "/v1/asks")] == ids[2:]

    press(page, "Clear the answered")
    expect(cards).to_have_count(1)
    go(page, "w/default/answers")
    answers = ["Denied by operator: day shift", "Allowed for the session by operator"]
    expect(page.locator(".history .outcome")).to_have_text(answers)


def test_an_answer_never_covers_its_command(open_console, operator):
    agent = operator.agent(profile="careful")
    for name in "abcd":
        agent.run(f"rm /tmp/{name}" + "\ntrue" * 7)
    page = open_console(operator, **PHONE)
    expect(page.locator(".card")).to_have_count(4)
    for card in page.locator(".card").all():
        command, answer = (card.locator(part).first.bounding_box() for part in ["pre", ".answer"])
        assert answer["y"] >= command["y"] + command["height"]


def test_it_works_by_keyboard(open_console, operator):
    agent = operator.agent(profile="careful")
    for name in "ab":
        agent.run(f"rm -f {name}")
    agent.run("echo x > /repo/new")
    page = open_console(Client(operator.url, None))
    for token, status in [
        (f"“{TOKEN}”", "curly quotes"),
        ("пароль", "ASCII"),
        ("wrong", "not valid"),
        (agent.token, "needs an operator's"),
    ]:
        expect(page.get_by_label("Token")).to_be_focused()
        page.keyboard.insert_text(token)
        page.keyboard.press("Enter")
        expect(page.locator("#notice")).to_contain_text(status)
    page.keyboard.type(TOKEN + "\n")
    expect(page.locator(".card")).to_have_count(2)
    for card, name in zip(page.locator(".card").all(), ["Allow once", "Deny"], strict=True):
        tab_to(page, card.get_by_role("button", name=name))
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        expect(card).to_contain_text("by you")
    assert agent.run("rm -f a")["exit_code"] == 0
    assert agent.run("rm -f b")["refusal"]["kind"] == "deny"
    for role, name in [
        ("link", "Workspaces"),
        ("link", "default"),
        ("button", "Discard all"),
        ("button", "Discard"),
    ]:
        tab_to(page, page.get_by_role(role, name=name, exact=True).first)
        page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing has changed.")).to_be_visible()

    go(page, HISTORY)
    expect(subjects(page).first).to_be_visible()
    press(page, "Sign out")
    assert "default" not in page.content() and page.evaluate("sessionStorage.length") == 0


@pytest.mark.parametrize(
    "device", [{}, PHONE | {"color_scheme": "dark"}], ids=["desk", "dark phone"]
)
def test_each_view_keeps_text_as_text_fits_and_passes_axe(open_console, operator, device):
    agent = operator.agent(agent_id=MARKUP + "n" * 100, profile="careful")
    agent.run(f"echo '{MARKUP}' {'w' * 300} > '/repo/{MARKUP}'; echo 3 > /repo/notes.txt")
    operator.ok("POST", f"{W}/snapshots", {"name": MARKUP})
    denied = agent.run(f"rm '{MARKUP}'")["refusal"]["ask_id"]
    operator.ok("POST", f"{W}/asks/{denied}", {"answer": "deny"})
    agent.run(f"rm '{MARKUP}' 'a\u202eb' $'c\\nd'" + "\necho more" * 200)
    page = open_console(operator, **device)
    expect(page.locator(".card pre").first).to_have_text(
        rf"rm '{MARKUP}' 'a\u{{202e}}b' 'c'$'\n''d'"
    )
    page.get_by_role("button", name="Show the other").click()
    page.locator(".card h2").scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Deny")).to_be_in_viewport()
    views = ["changes", "history", "answers", "sessions", "files?path=/repo", "snapshots"]
    for place in ["asks", *(f"w/default/{view}" for view in views)]:
        go(page, place)
        expect(page.locator("h1")).to_contain_text(
            re.compile(place.split("/")[2][:5] if "/" in place else "Wait", re.I)
        )
        expect(page.locator("main")).to_contain_text(MARKUP)
        if place == CHANGES:
            press(page, f"Diff /repo/{MARKUP}")
            expect(page.locator(".added")).to_be_in_viewport()
        elif place == HISTORY:
            subjects(page).first.click()
            expect(page.get_by_text("The record as JSON")).to_be_visible()
        assert page.locator("img").count() == 0
        check_layout(page)
    press(page, "Restore")
    check_layout(page)
    for place, title in [("workspaces", "Workspaces"), ("w/default/explain", "Explain a line")]:
        go(page, place)
        expect(page.locator("h1")).to_contain_text(title)
        check_layout(page)
    press(page, "Sign out")
    check_layout(page)


def test_sessions_files_and_snapshots(open_console, operator):
    agents = [operator.agent(agent_id="n" * 80, profile=name) for name in ["careful", ""]]
    operator.run("mkdir /tmp/d; echo one > /tmp/d/f")
    page = open_console(operator, "w/default/sessions")
    expect(page.locator("li h2")).to_have_count(3)
    assert len(set(page.locator("li h2").all_inner_texts())) == 3
    go(page, "w/default/snapshots")
    page.get_by_label("Name").fill("first")
    press(page, "Take a snapshot")
    expect(page.locator("#notice")).to_have_text("Took snapshot first in default.")
    operator.run("echo two > /tmp/d/f")
    press(page, "Restore")
    confirm(page, "Restore snapshot first in default?", "Restore")
    expect(page.locator("#notice")).to_have_text("Restored snapshot first in default.")
    for name in ["Files", "tmp/", "d/", "f"]:
        page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator("pre")).to_have_text("one")

    go(page, f"w/default/explain?session_id={agents[0].session_id}")
    page.get_by_label("The line").fill("node -e 1 && rm x")
    press(page, "Explain")
    expect(page.locator(".verdict")).to_contain_text("ask: removal needs sign-off")
    page.get_by_label("As session").select_option(agents[1].session_id)
    expect(page.locator(".verdict")).to_be_empty()

    made = operator.ok("POST", "/v1/tokens", {"name": "night shift"})
    page = open_console(Client(operator.url, made["token"]), "w/default/snapshots")
    expect(page.locator("li code")).to_have_text("first")
    expect(page.get_by_role("button")).to_have_text(["Sign out"])
    operator.ok("DELETE", f"/v1/tokens/{made['id']}")
    expect(page.get_by_label("Token")).to_be_visible()


def test_the_place_is_in_the_address(open_console, operator):
    operator.ok("POST", ALL, {"id": "other"})
    operator.run("echo first", W)
    operator.run("echo second", f"{ALL}/other")
    page = open_console(operator, "w/other/history")
    assert TOKEN not in page.url
    page.reload()
    expect(subjects(page)).to_have_text(["echo second"])
    operator.ok("DELETE", f"{ALL}/other")
    expect(page.locator("h1")).to_have_text("There is no workspace other")
    go(page, HISTORY)
    expect(subjects(page)).to_have_text(["echo first"])
    operator.process.kill()
    go(page, "w/third/history")
    expect(page.locator("h1")).to_have_text("History in third")
    expect(page.get_by_text("Cannot load this: The server cannot be reached.")).to_have_count(2)
    expect(page.locator("main")).not_to_contain_text(re.compile("echo first|No line"))


def test_it_says_when_it_is_cut_off_and_recovers(open_console, operator):
    agent = operator.agent(profile="careful")
    for n in range(9):
        agent.run(f"rm {n}")
    page = open_console(operator)
    page.locator(".card").nth(8).scroll_into_view_if_needed()
    notice = page.locator("#notice")
    operator.process.send_signal(signal.SIGSTOP)
    expect(notice).to_contain_text("has not answered in time")
    expect(notice).to_be_in_viewport()
    page.route("**/v1/**", lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"))
    operator.process.send_signal(signal.SIGCONT)
    go(page, "workspaces")
    expect(notice).to_contain_text("status 502")
    page.unroute("**/v1/**")
    agent.run("rm another")
    expect(notice).to_be_empty()
    expect(page.locator(".count")).to_have_text("10")


def test_behind_tls(open_console, start_server, shunt):
    words = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert"
    subprocess.run(words.split(), cwd=shunt.folder, capture_output=True, check=True)
    operator = start_server("--tls-cert", "cert", "--tls-key", "key")
    page = open_console(operator, HISTORY, ignore_https_errors=True)
    expect(page.get_by_text("No line has run yet.")).to_be_visible()
    page.request.post(
        f"{operator.url}{W}/shell",
        headers={"Authorization": f"Bearer {TOKEN}"},
        data={"command": "echo hi"},
    )
    expect(subjects(page)).to_have_text(["echo hi"])
