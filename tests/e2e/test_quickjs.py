"""JavaScript on QuickJS. tests/cases/tools/node.cases has what it shares with node."""

import os
import signal

import pytest

from workers import workers_of

pytestmark = pytest.mark.usefixtures("on_workers")


def test_js_is_another_name_for_node(shunt):
    result = shunt.json("js -p '6 * 7'")
    assert (result["stdout"], result["runtimes"]) == ("42\n", {"js": "quickjs"})


def test_an_uncaught_error_shows_the_programs_own_lines(shunt):
    program = "function f() {\n  throw new TypeError('bad')\n}\nf()\n"
    result = shunt.run("cat > /a.js; node /a.js", stdin=program)
    assert result.status == 1
    assert result.err.startswith("TypeError: bad\n    at f (/a.js:2:")
    assert "node:" not in result.err


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ('require("child_process")', "the module 'child_process' is not supported"),
        ('import("node:http")', "the module 'http' is not supported"),
        ('require("lodash")', "Cannot find module 'lodash'"),
        ('import("std")', "Cannot find module 'std'"),
        ('fs.watch("/")', "fs.watch is not supported"),
        ('fetch("x")', "'fetch' is not defined"),
        ('1.5.toLocaleString("de")', "the locale 'de' is not supported"),
    ],
)
def test_what_is_lacking_is_named(shunt, code, cause):
    result = shunt.run(f"node -e '{code}'")
    assert result.status == 1
    assert cause in result.err
    assert "this is QuickJS" in result.err


def test_the_hint_names_a_runtime_that_could_serve(shunt):
    shunt.workspace("""
        mode: exec
        runtimes: [quickjs, {name: docker, captures: [node], config: {container: my-box}}]
    """)
    assert "The runtime docker could serve" in shunt.run("node -e 'require(\"net\")'").err


def test_an_unknown_option_is_refused(shunt):
    result = shunt.run("node --inspect -e 1")
    assert result.status == 9
    assert "--inspect" in result.err


def test_the_host_is_invisible(shunt):
    secret = shunt.write("secret", "x")
    result = shunt.run(f"node -p '[fs.existsSync(\"{secret}\"), process.env.DOCKER_HOST]'")
    assert result.out == "[ false, undefined ]\n"


def test_a_read_only_mount_stays_so(shunt):
    kept = shunt.write("repo/a", "kept")
    shunt.workspace("""
        mode: exec
        mounts: {/repo: {vfs: disk, mode: read, config: {root: ./repo}}}
    """)
    result = shunt.run("""node -e 'fs.writeFileSync("/repo/a", "lost")'""")
    assert (result.status, kept.read_text()) == (1, "kept")
    assert "EROFS" in result.err


def test_nothing_lasts_from_one_program_to_the_next(shunt):
    line = "node -e 'globalThis.a = Array.prototype.b = 1'; node -p '[globalThis.a, [].b]'"
    assert shunt.run(line).out == "[ undefined, undefined ]\n"


def test_large_data_passes_unharmed(shunt):
    data = bytes(range(256)) * 12_000
    code = 'fs.writeFileSync("/a", fs.readFileSync(0)); process.stdout.write(fs.readFileSync("/a"))'
    assert os.fsencode(shunt.run(f"node -e '{code}'", stdin=data).out) == data


def test_a_closed_pipe_ends_the_program(shunt):
    assert shunt.run("node -e 'for (;;) console.log(1)' | head -1").out == "1\n"


@pytest.mark.parametrize(
    "hang", ["for (;;);", "setInterval(() => {}, 1e6)", '/(a+)+b/.test("a".repeat(99))']
)
def test_a_hang_ends_at_the_time_limit(shunt, hang):
    shunt.workspace("mode: exec\nlimits: {timeout: 2}")
    hung, following = shunt.lines(f"node -e 'console.log(1); {hang}'", "node -p 2")
    assert (hung["exit_code"], hung["stdout"], following["stdout"]) == (124, "1\n", "2\n")


def test_the_memory_limit_cannot_be_caught(shunt):
    shunt.workspace("mode: exec\nlimits: {memory: 32MiB}")
    bomb = "try { for (const a = [];;) a.push(new Uint8Array(1e6)) } catch { console.log(0) }"
    failed, following = shunt.lines(f"node -e '{bomb}'", "node -p 2")
    assert (failed["exit_code"], failed["stdout"], following["stdout"]) == (125, "", "2\n")
    assert "limits.memory" in failed["stderr"]


def test_endless_recursion_is_an_ordinary_error(shunt):
    result = shunt.run("node -e '(function f() { f() })()'")
    assert result.status == 1
    assert "stack overflow" in result.err
    assert result.err.count("\n") < 20


def test_a_dead_worker_fails_one_command(shunt):
    with shunt.start(
        *shunt.options, "-c", "node -e 'console.log(1); for (;;);'; echo $?; node -p 2"
    ) as process:
        assert process.stdout.readline() == b"1\n"
        (worker,) = workers_of(process.pid)
        os.kill(worker, signal.SIGKILL)
        out, err = process.communicate(timeout=60)
    assert out == b"125\n2\n"
    assert b"runtime quickjs" in err


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("1;\nnull.x", "policy.js:2: TypeError"),
        ("(async () => null)()", "Promise"),
        ("() => 1", "not JSON"),
        ("throw 'up'", "uncaught 'up'"),
        ("process.exit(0)", "process.exit"),
        ("require('fs').writeFileSync('/a', '')", "open '/a'"),
        ("for (const a = [];;) a.push(new Uint8Array(1e7))", "limits.memory"),
    ],
)
def test_a_policy_that_fails_says_why(shunt, script, cause):
    shunt.write("policy.js", script)
    shunt.workspace("route_policy: ./policy.js")
    result = shunt.run("echo ran")
    assert (result.status, result.out) == (125, "")
    assert result.err.startswith("shunt: routing error: ")
    assert cause in result.err


def test_a_policy_reads_files_and_keeps_no_state(shunt):
    script = """\ufeffconst { existsSync } = require("fs");\r
        globalThis.calls = (globalThis.calls ?? 0) + 1;\r
        console.log("dropped");\r
        existsSync("/stop") ? { deny: `${ctx.command} ${calls}` } : null\r
    """
    shunt.write("policy.js", script.encode())
    shunt.workspace("route_policy: ./policy.js")
    first, second = shunt.lines("echo > /stop", "ls")
    assert (first["exit_code"], first["stdout"]) == (0, "")
    assert second["refusal"]["reason"] == "ls 1"
