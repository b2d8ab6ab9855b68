"""The workspace file, as docs/workspace-file.md describes it."""

import re

import pytest

from harness.shells import ROOT

SAMPLE = """\
mode: exec
mounts:
  /data:
    vfs: disk
    config: {root: ./data}
env:
  CITY: Zürich
route_policy: ./policy.py
"""
POLICY = 'reason = """é\n"""\n{"deny": reason.strip()} if ctx["command"] == "rm" else None\n'
DOCKER = "runtimes:\n- name: docker\n"
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(25))

# The file, the line of its mistake, and what the message says.
MISTAKES = [
    ("mode: exec\nmuonts: {}", 2, "unknown key 'muonts'; did you mean 'mounts'?"),
    ("Mode: exec", 1, "unknown key 'Mode'; did you mean 'mode'?"),
    ("mode: exce", 1, "mode: unknown mode 'exce'; did you mean 'exec'?"),
    ("mode:\nenv: {}", 1, "mode: expected a single value, found nothing"),
    ("mode: [exec]", 1, "mode: expected a single value, found a list"),
    ("mode:exec", 1, "expected a mapping, found 'mode:exec'"),
    ("- monty", 1, "expected a mapping, found a list"),
    ("mode: read\n\nmode: exec", 3, "duplicate key 'mode', first on line 1"),
    ("mode: read\n---\nmode: exec", 3, "a second YAML document"),
    ("env:\n\tA: b", 2, "indent with spaces, not tabs"),
    ("env: {A: b", 1, "not valid YAML"),
    ("mode:\u00a0exec", 1, "this line has a no-break space"),
    ("env:\n\u00a0\u00a0A: b", 2, "this line has a no-break space"),
    ("```yaml\nmode: exec\n```", 1, "remove the ``` lines of Markdown"),
    (",", 1, "not valid YAML"),
    ("env: {A: ${B}}", 1, "put quotes around a value with ${NAME}"),
    ("env: {A: !secret b}", 1, "a tag is not supported"),
    ("env: &a {A: *a}", 1, "an alias refers to itself"),
    ("env: {<<: a}", 1, "'<<' takes a mapping"),
    ("env: {[a]: b}", 1, "a key must be a string"),
    ("env: " + "[" * 100 + "]" * 100, 1, "nested more than 32 levels"),
    (b"env:\n  A: Z\xfcrich", 2, "save the file as UTF-8"),
    ('env: {A: "\\0"}', 1, "NUL"),
    ("env: {1A: b}", 1, "'1A' is not a variable name"),
    ("env:\n- A=b", 2, "env: expected a mapping, found a list"),
    ("env:\n  A: ${HOMEE}", 2, "env.A: the variable 'HOMEE' is not set; did you mean 'HOME'?"),
    ("env:\n  A: ${B:-c}", 2, "written as ${NAME}"),
    ("mounts:\n  data: {}", 2, "'data' is not an absolute path; did you mean '/data'?"),
    ("mounts:\n  /a: {}\n  /b/../a/: {}", 3, "duplicate mount '/a'"),
    ("mounts:\n  /dev/x: {}", 2, "'/dev' is shunt's own mount"),
    ("mounts:\n  /a: {vfs: dsik}", 2, "unknown vfs 'dsik'; did you mean 'disk'?"),
    ("mounts:\n  /a: {vfs: disk}", 2, "mounts./a.config: the key 'root' is missing"),
    ("mounts:\n  /a: {config: {root: .}}", 2, "needs the key 'vfs'"),
    ("mounts:\n  /a: {vfs: ram, config: {root: .}}", 2, "this type takes none"),
    ("mounts:\n  /a: {vfs: disk, config: {root: dta}}", 2, "did you mean 'data'?"),
    ("mounts:\n  /a: {vfs: disk, config: {root: policy.py}}", 2, "Not a directory"),
    ("mounts:\n  /a: {vfs: disk, config: {root: ~/a}}", 2, "write ${HOME} for '~'"),
    ("runtimes: monty", 1, "runtimes: expected a list, found 'monty'"),
    ("runtimes:\n- monty\n- motny", 3, "unknown runtime type 'motny'; did you mean 'monty'?"),
    ("runtimes:\n- type: monty", 2, "runtimes[0]: the key 'name' is missing"),
    ("runtimes:\n- vfs\n- workspace", 3, "duplicate runtime 'workspace', first on line 2"),
    ("runtimes:\n- docker", 2, "the key 'container' is missing"),
    (DOCKER + "  config: {contaner: a}", 3, "did you mean 'container'?"),
    (DOCKER + "  config: {container: ''}", 3, "may not be empty"),
    (DOCKER + "  config: {container: a, image: b}", 3, "not both"),
    (DOCKER + "  config: {container: a, network: b}", 3, "'network' is only for"),
    (DOCKER + "  config: {image: a, files: snyc}", 3, "did you mean 'sync'?"),
    (DOCKER + "  config: {image: a, files: sync}", 3, "only go together"),
    (DOCKER + "  config: {image: a, files: sync, paths: [a]}", 3, "must be an absolute path"),
    (DOCKER + "  config: {image: a, files: sync, paths: [/a, /a/b]}", 3, "overlap"),
    (DOCKER + "  config: {container: a, files: mount}", 3, "`files: mount`"),
    ("runtimes:\n- ssh", 2, "the key 'host' is missing"),
    (DOCKER + "  captures: python3", 3, "expected a list, found 'python3'"),
    (DOCKER + "  captures: ['@extrenal']", 3, "did you mean '@external'?"),
    (DOCKER + "  captures: [git push]", 3, "'git push' is not one command name"),
    (DOCKER + "  captures: [*]", 3, "put quotes around a value that starts with * or @"),
    (DOCKER + "  script: absent.py", 3, "absent.py: No such file or directory"),
    ("route_policy: polcy.py", 1, "No such file or directory; did you mean 'policy.py'?"),
    ("route_policy: data", 1, "Is a directory"),
    ("route_policy:", 1, "expected a single value, found nothing"),
    ("route_policy: |\n  None\n", 1, "expected the path of a script, not its text"),
    ("route_policy: {runtime: monty}", 1, "the key 'script' is missing"),
    ("route_policy: {script: policy.py, runtime: mont}", 1, "did you mean 'monty'?"),
    ("limits: {timeout: soon}", 1, "limits.timeout: expected seconds"),
    ("limits: {timeout: 0}", 1, "must be more than zero"),
    ("limits: {timeout: 9999d}", 1, "must be at most 3650d"),
    ("limits:\n  memory: 1,5GiB", 2, "expected a size such as 512MiB, found '1,5GiB'"),
    ("limits: {memory: 5MiBs}", 1, "unknown unit 'MiBs'; did you mean 'MiB'?"),
    ("limits: {memory: -1}", 1, "must be more than zero"),
    ("limits: {output: 9999TiB}", 1, "must be between 1B and 1024TiB"),
    ("limits: {depth: 1.5}", 1, "expected a whole number"),
]

# Ways in which people and their editors save a file.
SAVED = {
    "plain": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR, with a comment first": lambda text: f"# Note\n{text}".replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip().encode(),
    "empty lines": lambda text: ("\n" + text).replace("\n", "\n\n").encode(),
    "trailing blanks": lambda text: text.replace("\n", " \t\n").encode(),
}
SAVED_YAML = {
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "document marks": lambda text: f"---\n{text}...\n".encode(),
    "capitals in the mode": lambda text: text.replace("exec", "EXEC").encode(),
}


@pytest.fixture(autouse=True)
def neighbours(shunt):
    shunt.write("data/a.txt", "from disk\n")
    shunt.write("policy.py", POLICY)


def assert_is_sample(shunt):
    used, denied = shunt.lines("cat /data/a.txt; echo $CITY; python3 -c 'print(1)'", "rm a")
    assert used["stdout"] == "from disk\nZürich\n1\n"
    assert denied["stderr"] == "rm: policy denied: é\n"


@pytest.mark.parametrize("text, line, message", MISTAKES, ids=[row[2] for row in MISTAKES])
def test_a_mistake_is_reported_with_its_line(shunt, text, line, message):
    shunt.workspace(text)
    result = shunt.run("echo ran")
    assert (result.status, result.out) == (2, "")
    assert result.err.startswith(f"shunt: workspace.yaml:{line}: ")
    assert message in result.err


def test_check_and_explain_report_a_mistake_alike(shunt):
    shunt.workspace("mdoe: exec")
    expected = shunt.run("true")
    assert shunt.cli("check", "workspace.yaml") == expected
    assert shunt.cli("explain", *shunt.options, "true") == expected


@pytest.mark.parametrize(
    "text, message",
    [(ALIASES, "too many values"), ("#" * 2**20 + "\n", "larger than 1 MiB")],
    ids=["aliases", "bytes"],
)
def test_a_huge_file_is_refused(shunt, text, message):
    shunt.workspace(text)
    result = shunt.run("true")
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize("way", SAVED | SAVED_YAML)
def test_a_file_as_people_save_it(shunt, way):
    shunt.workspace((SAVED | SAVED_YAML)[way](SAMPLE))
    assert_is_sample(shunt)


@pytest.mark.parametrize("way", SAVED)
def test_a_script_as_people_save_it(shunt, way):
    shunt.workspace(SAMPLE)
    shunt.write("policy.py", SAVED[way](POLICY))
    assert_is_sample(shunt)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_script_in_another_encoding_is_refused(shunt, encoding):
    shunt.workspace(SAMPLE)
    shunt.write("policy.py", POLICY.encode(encoding))
    assert (
        "workspace.yaml:8: route_policy: policy.py: the script is not UTF-8" in shunt.run(":").err
    )


@pytest.mark.parametrize(
    ("name", "script", "message"),
    [
        ("p.py", "", ""),
        ("p.py", "if True:\n\tx = None\nx", ""),
        ("p.py", "(" * 200_000, "too deeply nested"),
        ("p.js", "[" * 200_000, "stack overflow"),
        ("p.py", "x = 1\n" * 200_000, "larger than 1 MiB"),
    ],
    ids=["empty", "tabs", "deep", "deep JavaScript", "huge"],
)
def test_an_odd_script_works_or_is_refused(shunt, name, script, message):
    shunt.write(f"dössier à part/{name}", script.encode())
    shunt.write("dössier à part/w.yaml", f"route_policy: ./{name}")
    result = shunt.cli("-f", "dössier à part/w.yaml", "-c", "echo ran")
    assert result.out == ("" if message else "ran\n")
    assert message in result.err


def test_paths_are_relative_to_the_file(shunt):
    shunt.write("a folder/w.yaml", SAMPLE.replace("./", "../"))
    shunt.options = ["-f", "a folder/w.yaml"]
    assert_is_sample(shunt)


@pytest.mark.parametrize("text", ["", "# nothing\n", "{}", "mounts:\nruntimes:\nenv:\nlimits:\n"])
def test_an_empty_file_is_ram_in_write_mode(shunt, text):
    shunt.workspace(text)
    written, program = shunt.lines("echo a > /a; cat /a", "python3 -c 1")
    assert (written["stdout"], program["exit_code"]) == ("a\n", 126)
    assert "exec" in program["stderr"]


def test_a_mount_has_the_workspaces_mode_unless_it_has_its_own(shunt):
    shunt.workspace("mode: read\nmounts: {/a: {}, /b: {mode: write}}")
    assert [r["exit_code"] for r in shunt.lines("echo > /a/f", "echo > /b/f")] == [1, 0]


def test_values_stay_as_written_but_for_host_variables(shunt):
    shunt.env["SECRET"] = "a: [b] ${HOME} $(echo c)"
    shunt.workspace("""
        env:
          A: <${SECRET}>
          B: $${SECRET} $SECRET
          C: 010
          D: no
          E: 1.10
    """)
    out = shunt.run('echo "$A|$B|$C|$D|$E|$SECRET"').out
    assert out == "<a: [b] ${HOME} $(echo c)>|${SECRET} $SECRET|010|no|1.10|\n"


def test_anchors_and_merge_keys(shunt):
    shunt.workspace("""
        mounts:
          /a: &disk {vfs: disk, config: {root: data}}
          /b: {<<: *disk, mode: read}
    """)
    results = shunt.lines("echo new > /a/b", "cat /b/b", "echo > /b/b")
    assert [(r["exit_code"], r["stdout"]) for r in results] == [(0, ""), (0, "new\n"), (1, "")]


@pytest.mark.parametrize(
    "size, count", [("1000", 1000), ("2kB", 2000), ("2 KiB", 2048), ("2k", 2048), ("1.5kib", 1536)]
)
def test_a_size_has_a_unit(shunt, size, count):
    shunt.workspace(f"limits: {{output: {size}}}")
    assert shunt.run("cat", stdin="a" * count).status == 0
    assert shunt.run("cat", stdin="a" * (count + 1)).status == 125


@pytest.mark.parametrize(
    "key, value, line, status",
    [
        ("timeout", "50ms", "sleep 600", 124),
        ("timeout", "0.05", "sleep 600", 124),
        ("memory", "1MiB", "x=$(seq 500000)", 125),
        ("output", "1KiB", "seq 1000", 125),
        ("depth", "5", "f() { (($1)) && f $(($1 - 1)); }; f 10", 125),
        ("jobs", "2", "sleep 1 & sleep 1 & sleep 1 &", 125),
        ("storage", "1MiB", "seq 500000 > /tmp/a", 125),
    ],
)
def test_each_limit_holds_and_names_its_key(shunt, key, value, line, status):
    shunt.workspace(f"limits: {{{key}: {value}}}")
    result = shunt.run(line)
    assert result.status == status
    assert f"limits.{key}" in result.err


def test_the_documented_example_is_valid(shunt):
    page = (ROOT / "docs" / "workspace-file.md").read_text()
    shunt.workspace(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    shunt.write("willing.py", "True")
    shunt.env["USER"] = "agent"
    assert shunt.run("cat /data/a.txt; echo $OWNER").out == "from disk\nagent\n"
