"""Which runtime serves a line: policies, verdicts, routing errors and captures."""

import json

import pytest

JOBS_POLICY = """
    first = ctx["commands"][0]
    "docker" if [p for p in first["paths"] if p.startswith("/jobs/")] else "monty"
"""
JOBS_PROGRAM = """
    import json
    import os

    commands = json.loads(os.environ["MIRAGE_POLICY_CTX"])["commands"]
    if any(path.startswith("/jobs/") for entry in commands for path in entry["paths"]):
        print(json.dumps({"kind": "route", "runtime": "docker"}))
"""
MONTY_AND_DOCKER = """
    mode: exec
    runtimes:
      - monty
      - {name: docker, captures: [python3], config: {container: my-box}}
      - %s
    route_policy: %s
"""
TWO_PYTHONS = """
    mode: exec
    runtimes: [monty, {name: other, type: monty}, quickjs]
    route_policy: %s
"""
PROGRAM = "{script: ./policy.py}"
WHICH = "python3 -c 'import platform; print(platform.node())'"


def with_policy(shunt, text, form="./policy.py", name="policy.py"):
    shunt.write(name, text)
    shunt.workspace(TWO_PYTHONS % form)
    return shunt


def seats(explanation):
    return [(entry["command"], entry["runtime"]) for entry in explanation["commands"]]


@pytest.mark.parametrize(
    ("last", "form", "script"),
    [
        ("vfs", "./policy.py", JOBS_POLICY),
        ("workspace", "{script: ./policy.py, runtime: monty}", JOBS_PROGRAM),
    ],
)
def test_jobs_go_to_the_container_and_the_rest_to_monty(shunt, docker, last, form, script):
    shunt.env |= docker.env
    shunt.write("policy.py", script)
    shunt.workspace(MONTY_AND_DOCKER % (last, form))

    trained, _, counted = shunt.lines(
        "python3 /jobs/train.py --epochs 3",
        "printf 'a,b\\n1,2\\n' > data.csv",
        'cat data.csv | python3 -c "import sys; print(len(sys.stdin.read()))"',
    )

    assert trained["stdout"] == "trained 3 epochs on CPython in my-box\n"
    assert trained["runtimes"] == {"python3": "docker"}
    assert (counted["stdout"], counted["runtimes"]) == ("8\n", {"python3": "monty"})


@pytest.mark.parametrize(
    ("answer", "runtime"),
    [
        ('"other"', "other"),
        ('{"runtime": "other"}', "other"),
        ("None", "monty"),
        ('"vfs"', "monty"),
    ],
)
def test_an_expression_places_the_line(shunt, answer, runtime):
    result = with_policy(shunt, answer).json("echo 2 | python3 -c 'print(int(input()) * 2)'")

    assert (result["stdout"], result["runtimes"]) == ("4\n", {"python3": runtime})


@pytest.mark.parametrize(
    ("printed", "runtime"),
    [
        ('{"kind": "route", "runtime": "other"}', "other"),
        ('{"kind": "route", "runtime": "workspace"}', "monty"),
        ("null", "monty"),
        ("", "monty"),
    ],
)
def test_a_program_places_the_line(shunt, printed, runtime):
    with_policy(shunt, f"print({printed!r})", PROGRAM)

    assert shunt.json("python3 -c pass")["runtimes"] == {"python3": runtime}


@pytest.mark.parametrize(
    ("name", "form", "text"),
    [
        ("policy.py", "./policy.py", '{"deny": "not " + ctx["command"]}'),
        ("policy.js", "./policy.js", '({deny: "not " + ctx.command})'),
        ("policy.py", PROGRAM, """print('{"kind": "deny", "reason": "not echo"}')"""),
        (
            "policy.js",
            "{script: ./policy.js, runtime: quickjs}",
            "const {command} = JSON.parse(process.env.MIRAGE_POLICY_CTX);"
            "console.log(JSON.stringify({kind: 'deny', reason: `not ${command}`}))",
        ),
    ],
)
def test_a_deny_refuses_the_whole_line(shunt, name, form, text):
    result = with_policy(shunt, text, form, name).json("echo ran 2>/dev/null || true")

    assert result == {
        "exit_code": 126,
        "stdout": "",
        "stderr": "echo: policy denied: not echo\n",
        "refusal": {"kind": "deny", "reason": "not echo", "policy": "route_policy", "ask_id": None},
        "runtimes": {},
    }


def test_a_program_can_ask(shunt):
    with_policy(shunt, """print('{"kind": "ask", "reason": "costly"}')""", PROGRAM)

    result = shunt.json("echo ran")

    assert (result["exit_code"], result["stdout"]) == (126, "")
    assert result["refusal"]["kind"] == "pending"
    assert (
        result["stderr"] == f"echo: requires approval: costly (ask {result['refusal']['ask_id']})\n"
    )


@pytest.mark.parametrize(
    ("form", "bad", "cause"),
    [
        ("./policy.py", "42", "42"),
        ("./policy.py", "True", "true"),
        ("./policy.py", '["monty"]', "monty"),
        ("./policy.py", '{"route": "monty"}', "unknown key 'route'"),
        ("./policy.py", '{"runtime": "monty", "deny": "x"}', "expected"),
        ("./policy.py", '"nowhere"', "unknown runtime 'nowhere'"),
        ("./policy.py", "1 / 0", "ZeroDivisionError"),
        ("./policy.py", "[0] * 10**10", "emory"),
        ("./policy.py", "open('/tmp/x', 'w').write('x')", "Read-only"),
        (PROGRAM, "print('monty')", "monty"),
        (PROGRAM, """print('{"kind": "allow"}')""", "kind must be"),
        (PROGRAM, """print('{"kind": "route"}')""", "needs a runtime"),
        (PROGRAM, """print('{"kind": "deny", "why": "x"}')""", "unknown key 'why'"),
        (PROGRAM, "print('null\\nnull')", "one JSON object"),
        (PROGRAM, "sys.exit(3)", "exited with 3"),
    ],
)
def test_a_bad_answer_fails_its_line_alone(shunt, form, bad, cause):
    line = "json.loads(os.environ['MIRAGE_POLICY_CTX'])" if form == PROGRAM else "ctx"
    with_policy(shunt, f"import json, os, sys\n({bad}) if 'bad' in {line}['line'] else None", form)

    failed, after = shunt.lines("echo bad > /tmp/f", "ls /tmp; echo next")

    assert (failed["exit_code"], failed["refusal"]["kind"]) == (125, "failed")
    assert failed["stderr"].startswith("shunt: routing error: route_policy: ")
    assert cause in failed["stderr"]
    assert (after["exit_code"], after["stdout"]) == (0, "next\n")


def test_a_hanging_policy_fails_its_line_alone(shunt):
    python = 'while "spin" in %s: pass'
    scripts = {
        "a.py": (python % "ctx['line']", "./a.py"),
        "b.py": ("import os\n" + python % "os.environ['MIRAGE_POLICY_CTX']", "{script: ./b.py}"),
        "c.js": ("while (ctx.line.includes('spin')); null", "./c.js"),
    }
    running = []
    for name, (text, form) in scripts.items():
        shunt.write(name, text)
        shunt.write(f"{name}.yaml", f"route_policy: {form}")
        running.append(shunt.start("-f", f"{name}.yaml", "--json"))
        running[-1].stdin.write(b"echo spin\necho next\n")
        running[-1].stdin.flush()

    for process in running:
        hung, after = map(json.loads, process.communicate(timeout=60)[0].splitlines())
        assert (hung["exit_code"], hung["stdout"]) == (125, "")
        assert hung["stderr"] == "shunt: routing error: route_policy: no answer in 10 seconds\n"
        assert after["stdout"] == "next\n"


def test_a_policy_keeps_no_state_and_reads_the_sessions_files(shunt):
    with_policy(
        shunt,
        """
        from pathlib import Path
        try:
            seen += 1
        except NameError:
            seen = 1
        flag = Path("/tmp/flag")
        {"deny": f"{flag.read_text()} {seen}"} if flag.exists() else None
        """,
    )

    results = shunt.lines("true", "printf frozen > /tmp/flag", "true")

    assert [r["exit_code"] for r in results] == [0, 0, 126]
    assert results[2]["refusal"]["reason"] == "frozen 1"


@pytest.mark.parametrize("runtimes", ["[monty, quickjs]", "[quickjs, monty]"])
def test_the_extension_picks_the_evaluator(shunt, runtimes):
    shunt.write("policy.py", '{"deny": f"python {len([])}"}')
    shunt.write("policy.js", "({deny: `js ${[].length}`})")

    for name, reason in [("policy.py", "python 0"), ("policy.js", "js 0")]:
        shunt.workspace(f"{{runtimes: {runtimes}, route_policy: ./{name}}}")
        assert shunt.json("true")["refusal"]["reason"] == reason


def test_without_one_of_its_language_the_first_evaluator_serves(shunt):
    shunt.write("policy.js", '{"deny": str(len("python"))}')
    shunt.workspace("{runtimes: [monty], route_policy: ./policy.js}")

    assert shunt.json("true")["refusal"]["reason"] == "6"


def test_an_expression_needs_an_evaluator_and_a_program_does_not(shunt):
    shunt.write("policy.py", "None")
    shunt.workspace("{runtimes: [workspace], route_policy: ./policy.py}")
    result = shunt.run("echo hi")
    assert (result.status, result.out) == (125, "")
    assert "no evaluator" in result.err

    shunt.workspace("{runtimes: [workspace], route_policy: {script: ./policy.py}}")
    assert shunt.run("echo hi").out == "hi\n"


def test_no_policy_hears_of_a_line_that_does_not_parse_or_has_no_command(shunt):
    with_policy(shunt, '{"deny": "heard"}')

    broken, comment = shunt.json("echo ran; fi"), shunt.json("# nothing")

    assert (broken["exit_code"], broken["stdout"], broken["refusal"]) == (2, "", None)
    assert (comment["exit_code"], comment["refusal"]) == (0, None)


@pytest.mark.parametrize(
    "nested",
    [
        "echo $(python3 -c 'print(1)')",
        "c=python3; eval \"$c -c 'print(1)'\"",
        "echo \"python3 -c 'print(1)'\" > /tmp/s; source /tmp/s",
        "echo 'print(1)' | xargs -d '\\n' python3 -c",
        "bash -c \"python3 -c 'print(1)'\"",
        "trap \"python3 -c 'print(1)'\" EXIT",
        "python3 -c 'print(1)' & wait",
    ],
)
def test_nested_lines_keep_the_outer_placement(shunt, nested):
    with_policy(shunt, '"other" if ctx["line"].startswith(": outer") else {"deny": "asked again"}')

    result = shunt.json(f": outer; {nested}")

    assert (result["stdout"], result["runtimes"]) == ("1\n", {"python3": "other"})


def test_an_unwilling_entry_steps_aside_unless_it_is_named(shunt):
    shunt.write("willing.py", '"first" in ctx["line"]')
    shunt.write("willing.js", 'ctx.line.includes("second")')
    shunt.workspace("""
        mode: exec
        runtimes:
          - {name: monty, script: ./willing.py}
          - {name: other, type: monty, script: ./willing.js}
          - quickjs
    """)

    both, second, none = (
        shunt.json(f"python3 -c pass {w}") for w in ["first second", "second", ""]
    )

    assert (both["runtimes"], second["runtimes"]) == ({"python3": "monty"}, {"python3": "other"})
    assert (none["exit_code"], none["refusal"]["kind"]) == (126, "deny")
    assert none["stderr"] == "python3: no runtime accepted this line\n"
    assert shunt.json("python3 -c pass", "--runtime", "other")["runtimes"] == {"python3": "other"}


def test_an_entrys_script_must_answer_a_boolean(shunt):
    shunt.write("willing.py", '"yes"')
    shunt.workspace("runtimes: [{name: monty, script: ./willing.py}]")

    result = shunt.run("true")

    assert result.status == 125
    assert "expected a boolean" in result.err


def test_the_callers_runtime_replaces_a_route_but_not_a_deny(shunt):
    with_policy(shunt, '{"deny": "no"} if "no" in ctx["line"] else "monty"')

    assert shunt.json("python3 -c pass", "--runtime", "other")["runtimes"] == {"python3": "other"}
    assert shunt.run("python3 -c pass no", "--runtime", "other").status == 126
    unknown = shunt.run("true", "--runtime", "nowhere")
    assert unknown.status == 125
    assert "unknown runtime 'nowhere'" in unknown.err


@pytest.mark.parametrize("mode", ["read", "write"])
def test_only_exec_mode_runs_programs_but_policies_run_in_each(shunt, mode):
    shunt.write("policy.py", '{"deny": "heard"} if ctx["command"] == "true" else None')
    shunt.workspace(f"{{mode: {mode}, route_policy: ./policy.py}}")

    result = shunt.json("python3 -c 'print(1)'")

    assert (result["exit_code"], result["refusal"]["kind"]) == (126, "deny")
    assert f"{mode} mode" in result["stderr"]
    assert "mode: exec" in result["stderr"]
    assert shunt.json("true")["refusal"]["reason"] == "heard"


def test_external_takes_only_what_the_workspace_does_not_know(shunt, docker):
    shunt.env |= docker.env
    shunt.workspace("{mode: exec, runtimes: [monty, {name: docker, config: {container: my-box}}]}")

    result = shunt.json(
        "busybox hostname | cat > /tmp/f; python3 -c 'print(open(\"/tmp/f\").read())'"
    )

    assert result["stdout"] == "my-box\n\n"
    assert result["runtimes"] == {"busybox": "docker", "python3": "monty"}


@pytest.mark.parametrize("capture", ["*", "@line"])
def test_a_whole_line_runtime(shunt, docker, capture):
    shunt.env |= docker.env
    shunt.write("policy.py", '"workspace" if "here" in ctx["line"] else None')
    shunt.workspace(f"""
        mode: exec
        runtimes: [monty, {{name: docker, captures: ["{capture}"], config: {{container: my-box}}}}]
        route_policy: ./policy.py
    """)

    taken, kept, captured = shunt.lines(
        "ls /jobs | cat", "ls /jobs # here", "python3 -c 'print(1)'"
    )

    assert (taken["stdout"], taken["runtimes"]) == ("train.py\n", {"ls": "docker", "cat": "docker"})
    assert (kept["exit_code"], kept["runtimes"]) == (2, {})
    assert captured["runtimes"] == {"python3": "monty"}
    assert shunt.json(WHICH, "--runtime", "docker")["stdout"] == "my-box\n"


def test_a_script_runs_on_the_runtime_of_its_interpreter(shunt):
    result = shunt.json(
        "mkdir /tmp/bin;"
        "printf '#!/usr/bin/env python3\\nimport sys\\nprint(sys.argv)' > /tmp/bin/t;"
        "chmod +x /tmp/bin/t; /tmp/bin/t a; PATH=/tmp/bin t b"
    )

    assert result["stdout"] == "['/tmp/bin/t', 'a']\n['/tmp/bin/t', 'b']\n"
    assert result["runtimes"] == {"python3": "sandbox"}
    line = "printf '#!/usr/bin/perl\\nprint 7' > /tmp/p; chmod +x /tmp/p; PATH=/tmp p"
    assert shunt.run(line).out == "7"


def test_explain_shows_each_answer_and_seat_and_runs_nothing(shunt):
    shunt.write("policy.py", JOBS_POLICY)
    shunt.write("host/keep", "")
    shunt.workspace(
        MONTY_AND_DOCKER % ("vfs", "./policy.py")
        + "    mounts: {/h: {vfs: disk, config: {root: host}}}"
    )

    explanation = shunt.explain("python3 /jobs/a.py | wc -l; rm /h/keep; absent")

    assert explanation["outcome"] == "allow"
    assert [(a["policy"], a["kind"], a["runtime"]) for a in explanation["answers"]] == [
        ("route_policy", "route", "docker")
    ]
    assert seats(explanation) == [
        ("python3", "docker"),
        ("wc", "workspace"),
        ("rm", "workspace"),
        ("absent", None),
    ]
    assert explanation["commands"][0]["why"] == "routed by route_policy"
    assert (shunt.folder / "host/keep").exists()


@pytest.mark.parametrize(
    ("policy", "line", "outcome"),
    [('{"deny": "no"}', "true", "deny"), ("42", "true", "error"), ("None", "if", "error")],
)
def test_explain_names_the_outcome(shunt, policy, line, outcome):
    explanation = with_policy(shunt, policy).explain(line)

    assert explanation["outcome"] == outcome
    assert explanation["reason"]
