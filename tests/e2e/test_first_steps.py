"""`init`, `check`, `--version`, the schema and the completions."""

import json
import re
import subprocess
import sys
import venv

import jsonschema
import pytest
import yaml

from harness.shells import ROOT

SCHEMA = json.loads((ROOT / "docs" / "workspace.schema.json").read_text())
FINDER = """
import importlib.machinery, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "project":
            return importlib.machinery.PathFinder.find_spec(name, [{folder!r}])
sys.meta_path.append(Finder)
"""


def test_init_writes_a_careful_workspace_and_never_over_one(shunt):
    shunt.write(".env", "KEY=1\n")
    shunt.write("code.py", "")

    assert shunt.cli("init").status == 0
    written = (shunt.folder / "shunt.yaml").read_text()
    shunt.options = ["-f", "shunt.yaml"]

    assert shunt.cli("check", "shunt.yaml").status == 0
    assert shunt.run("cd /repo; rm code.py; ls -A").out == "shunt.schema.json\nshunt.yaml\n"
    assert (shunt.folder / "code.py").exists()
    assert shunt.json("git push")["refusal"]["kind"] == "pending"
    assert "File exists" in shunt.cli("init").err
    assert (shunt.folder / "shunt.yaml").read_text() == written

    # What is commented out works too.
    shunt.env["GITHUB_TOKEN"] = "hunter22"
    shunt.workspace(re.sub(r"(?m)^# (?=network:|secrets:|  )", "", written))
    assert shunt.run("echo $GITHUB_TOKEN").out == "shunt-secret-GITHUB_TOKEN-placeholder\n"
    jsonschema.validate(yaml.safe_load((shunt.folder / "workspace.yaml").read_text()), SCHEMA)


@pytest.mark.parametrize(
    ("place", "by", "python"),
    [
        ("src", "path", "python3"),
        ("src", "path", ".venv/bin/python"),
        ("src", "finder", "python3"),
        ("src", "finder", ".venv/bin/python"),
        (".", "path", "python3"),
    ],
)
def test_an_editable_install_imports_the_overlays_code(shunt, place, by, python):
    venv.create(shunt.folder / ".venv", symlinks=True)
    packages = f".venv/lib/python3.{sys.version_info.minor}/site-packages"
    folder = str((shunt.folder / place).resolve())
    shunt.write(f"{place}/project.py", "WHOSE = 'host'\n")
    shunt.write(f"{packages}/__editable___finder.py", FINDER.format(folder=folder))
    shunt.write(f"{packages}/a.pth", folder if by == "path" else "import __editable___finder")
    shunt.write("tests/show.py", "import project; print(project.WHOSE)")
    assert subprocess.check_output([".venv/bin/python", "tests/show.py"], cwd=shunt.folder)
    shunt.cli("init")
    show = f"{python} tests/show.py"

    result = shunt.cli(
        "-f",
        "shunt.yaml",
        "-c",
        f"cd /repo; {show}; sed -i s/host/agent/ {place}/project.py; {show}",
    )

    assert (result.out, result.err) == ("host\nagent\n", "")


def test_version_and_check_say_what_the_machine_offers(shunt):
    checked = shunt.cli("check")

    assert (checked.status, checked.out) == (0, shunt.cli("--version").out.partition("\n")[2])
    assert {line.split()[0] for line in checked.out.splitlines()} == {"ok"}
    for found in ("python3 is /", "git version", "jq-1.8", "libcurl/"):
        assert found in checked.out


def test_the_published_schema_is_the_programs(shunt):
    assert shunt.cli("schema").json() == SCHEMA, "run `make docs`"
    jsonschema.Draft7Validator.check_schema(SCHEMA)


def test_the_schema_takes_every_workspace_file_of_the_docs():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    texts = [
        text for page in pages for text in re.findall(r"(?s)```yaml\n(.*?)```", page.read_text())
    ]
    texts += [path.read_text() for path in ROOT.glob("examples/*.yaml")]

    assert len(texts) > 10
    for text in texts:
        jsonschema.validate(yaml.safe_load(text), SCHEMA)


@pytest.mark.parametrize(
    "shape",
    [
        "{}",
        *("limits: {}", "network: {}", "network: {ask: [{}]}"),
        *("mounts: {/a: {}}", "mounts: {/a: {vfs: s3, config: {}}}", "runtimes: [{}]"),
        "runtimes: [{name: docker, config: {}}]",
        "runtimes: [{name: a, type: ssh, config: {}}]",
        "profiles: {p: {}}",
        *(f"profiles: {{p: {{{key}: {{}}}}}}" for key in ("commands", "paths", "policy")),
        "profiles: {p: {commands: {deny: [{}]}}}",
        "profiles: {p: {policy: {pre_ops: [{}]}}}",
    ],
)
def test_the_schema_has_the_keys_that_the_reader_has(shunt, shape):
    text = shape.replace("{}", "{zzzzzzzzzzzz: 1}")
    shunt.workspace(text)
    errors = list(jsonschema.Draft7Validator(SCHEMA).iter_errors(yaml.safe_load(text)))
    for error in errors:
        errors.extend(error.context)
    (offered,) = (e.schema["properties"] for e in errors if e.validator == "additionalProperties")

    listed = shunt.run("true").err.partition("zzzzzzzzzzzz'")[2]

    assert set(re.findall(r"\w+", listed)) - {"expected", "one", "of", "or"} == set(offered)


BASH = """source <(shunt completions bash); COMP_WORDS=($0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _shunt; printf '%s\\n' "${COMPREPLY[@]}" """
ZSH = """autoload -U compinit; compinit -uD; source <(shunt completions zsh); typed=$0
    emulate sh; COMP_WORDS=($typed); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _shunt; printf '%s\\n' "${COMPREPLY[@]}" """
FISH = "shunt completions fish | source; complete -C $argv[1]"


@pytest.mark.parametrize(
    ("shell", "script"), [("bash", BASH), ("zsh", ZSH), ("fish", FISH)], ids=["bash", "zsh", "fish"]
)
@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("shunt sn", {"snapshot", "snapshots"}, "--json"),
        ("shunt serve --tl", {"--tls-cert", "--tls-key"}, "--json"),
        ("shunt -f a apply --m", {"--merge"}, "--max-body"),
    ],
)
def test_completions(shunt, shell, script, typed, wanted, unwanted):
    env = {**shunt.env, "PATH": f"{shunt.program.parent}:{shunt.env['PATH']}"}

    offered = subprocess.check_output([shell, "-c", script, typed], env=env, text=True).split()

    assert (wanted <= set(offered), unwanted in offered) == (True, False), offered
