"""`when: fits`: which programs an engine leaves to the next runtime, which gets them whole."""

import re
import subprocess
from pathlib import Path

import pytest

WORKSPACE = """
    mode: exec
    runtimes:
      - {name: monty, when: fits}
      - {name: quickjs, when: fits}
      - {name: sandbox, captures: [python3, node]}
"""
FILES = {
    "sales.csv": 'day,region,item,amount\n2024-01-05,north,"nut, large",1200.5\n'
    "2024-01-09,south,bolt,80\n2024-02-01,north,bolt,99.95\n2024-02-11,east,gear,310\n",
    "users.json": '[{"name": "Zoë", "age": 31, "tags": ["a"]}, {"name": "Kim", "age": 27}]\n',
    "app.log": "2024-03-01 10:00:00 INFO started\n2024-03-01 10:00:07 ERROR disk full\n"
    "2024-03-01 11:30:00 INFO retry 2\n",
    "notes.txt": "the quick fox\njumps over the lazy dog\n",
    "src/util.py": "def double(n):\n    return 2 * n\n",
    "src/pkg/main.py": "# TODO: write\n",
}
PROGRAMS = re.findall(
    r"(?ms)^### (\w+) (\S+)\n(.*?)(?=^### |\Z)",
    Path(__file__).with_name("fit_programs.txt").read_text(),
)


@pytest.fixture
def fits(shunt):
    shunt.workspace(WORKSPACE)
    return shunt


@pytest.mark.parametrize(("place", "name", "source"), PROGRAMS, ids=[p[1] for p in PROGRAMS])
def test_programs_give_the_output_of_cpython(shunt, place, name, source):
    for path, text in FILES.items():
        shunt.write(f"theirs/{path}", text)
        shunt.write(f"ours/{path}", text)
    script = shunt.write(f"jobs/{name}-job.py", source.encode())
    shunt.workspace(
        WORKSPACE + "    mounts: {/w: {vfs: disk, config: {root: ours}},"
        " /jobs: {vfs: disk, config: {root: jobs}}}\n"
    )
    expected = subprocess.run(
        ["/usr/bin/python3", script],
        cwd=shunt.folder / "theirs",
        input=b"1\n2\n",
        capture_output=True,
        check=False,
    )
    result = shunt.json(f"cd /w; seq 2 | python3 /jobs/{script.name}")
    assert (result["stdout"], result["stderr"], result["exit_code"]) == (
        expected.stdout.decode(),
        expected.stderr.decode(),
        expected.returncode,
    )
    assert result["runtimes"] == {"python3": "monty" if place == "monty" else "sandbox"}


@pytest.mark.parametrize(
    "line",
    [
        "python3 -c 'PROGRAM'",
        "echo 'PROGRAM' | python3",
        "python3 - <<'END'\nPROGRAM\nEND",
        "python3 <<< 'PROGRAM'",
        "echo 'print(0)' > a.py; echo 'PROGRAM' > a.py; python3 a.py",
        "echo 'PROGRAM' > a.py; python3 < a.py",
        "printf '#!/usr/bin/env python3\\nPROGRAM' > a; chmod +x a; ./a",
        "echo 'PROGRAM' > a.py; echo a.py | xargs python3",
    ],
)
@pytest.mark.parametrize(("module", "runtime"), [("json", "monty"), ("shlex", "sandbox")])
def test_the_program_that_will_run_is_judged_and_runs_once(fits, line, module, runtime):
    program = f'open("runs", "a").write("x"); import {module}; print(42)'
    result = fits.json(f"cd /tmp; {line.replace('PROGRAM', program)}\ncat runs")
    assert (result["stdout"], result["runtimes"]) == ("42\nx", {"python3": runtime})


def test_a_program_that_fails_is_not_run_again(fits):
    result = fits.json("python3 -c 'print(1); 1 / 0'")
    assert (result["stdout"], result["exit_code"]) == ("1\n", 1)
    assert result["runtimes"] == {"python3": "monty"}


def test_a_named_route_does_not_ask(fits):
    result = fits.json("python3 -c 'import shlex'", "--runtime", "monty")
    assert "No module named 'shlex'" in result["stderr"]


@pytest.mark.parametrize(
    "runtimes",
    [
        "[{name: monty, when: fits}]",
        "[monty, {name: sandbox, captures: [python3]}]",
        "[{name: monty, when: fits}, {name: sandbox, captures: [git]}]",
        "[{name: monty, when: fits}, {name: sandbox, script: {source: 'False'}}]",
    ],
)
def test_monty_keeps_the_program_without_the_key_or_a_later_capturer(shunt, runtimes):
    shunt.workspace(f"mode: exec\nruntimes: {runtimes}")
    assert shunt.json("python3 -c 'import shlex'")["runtimes"] == {"python3": "monty"}


def test_a_later_runtime_that_captures_external_commands_takes_it(shunt):
    shunt.workspace("mode: exec\nruntimes: [{name: monty, when: fits}, sandbox]")
    assert shunt.json("python3 -c 'import shlex'")["runtimes"] == {"python3": "sandbox"}


@pytest.mark.parametrize(
    ("entry", "message"),
    [("{name: sandbox, when: fits}", "only for monty"), ("{name: monty, when: fit}", "'fits'")],
)
def test_a_wrong_condition_is_refused(shunt, entry, message):
    shunt.workspace(f"runtimes: [{entry}]")
    result = shunt.run("echo ran")
    assert result.out == ""
    assert message in result.err


@pytest.mark.parametrize(
    ("line", "runtime", "why"),
    [
        ("python3 -c 'import pandas'", "sandbox", "monty steps aside: the program imports pandas"),
        ("python3 <<'E'\nimport os\nos.fork()\nE", "sandbox", "calls os.fork()"),
        ("python3 -c 'def f(): yield'", "sandbox", "does not parse there"),
        ("python3 -m venv x", "sandbox", "is the module venv"),
        ("python3 -O -c pass", "sandbox", "has an option"),
        ("python3 -c 'print(\"import pandas\")  # os.fork()'", "monty", "the program fits"),
        ("python3 -m json.tool", "monty", "the program fits"),
        ("echo 'import pandas' > a.py; python3 a.py", "monty", "judged when it starts"),
        ('python3 -c "$(cat a.py)"', "monty", "judged when it starts"),
        ("node -e 'require(\"child_process\")'", "sandbox", "imports child_process"),
        ("node -e 'import {createHash} from \"node:crypto\"'", "sandbox", "imports node:crypto"),
        ('node -e \'const f = require("fs"); f.watch(".")\'', "sandbox", "uses fs.watch"),
        ("node -e 'const {parseArgs} = require(\"util\")'", "sandbox", "uses util.parseArgs"),
        ("node -p 'crypto.randomUUID()'", "sandbox", "imports crypto"),
        ("node -p '`${new URL(\"a:b\")}`'", "sandbox", "uses URL"),
        ("node -p 'process.memoryUsage()'", "sandbox", "uses process.memoryUsage"),
        ("node -e 'let let'", "sandbox", "does not parse there"),
        ('node -p \'/fetch/.test("URL") // require("net")\'', "quickjs", "the program fits"),
        ("node -p 'process.env.A ?? fs.readFileSync(process.argv[1])'", "quickjs", "fits"),
        ('node -e \'import fs from "fs"; await fs.promises.stat("/")\'', "quickjs", "fits"),
    ],
)
def test_explain_gives_the_reason(fits, line, runtime, why):
    commands = fits.explain(line)["commands"]
    [command] = [c for c in commands if c["command"] in ("python3", "node")]
    assert command["runtime"] == runtime
    assert why in command["why"]


@pytest.mark.parametrize(("module", "runtime"), [("path", "quickjs"), ("zlib", "other")])
def test_the_files_that_javascript_requires_are_judged_too(shunt, module, runtime):
    shunt.workspace(
        "mode: exec\nruntimes: [{name: quickjs, when: fits}, {name: other, type: quickjs}]"
    )
    result = shunt.json(
        f'cd /tmp; echo \'require("./a"); require("{module}")\' > b.js;'
        " echo 'console.log(1); require(\"./b\")' > a.js; node a.js"
    )
    assert (result["stdout"], result["runtimes"]) == ("1\n", {"node": runtime})
