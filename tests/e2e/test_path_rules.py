"""No command gets past a denied or a hidden file, however it names it.

Each line runs twice, with different secrets behind the rule, and must give the same result. So
nothing comes out, not even as a digest, a size or a status.
"""

import os
import re
import shutil
from pathlib import Path

import pytest

from path_uses import RECURSIVE, RUNTIMES, SHELL, TAKE_NO_PATH, TOOLS

WORKSPACE = """
    mode: exec
    mounts: {/data: {vfs: disk, config: {root: data}}}
    profile: p
    profiles: {p: {%s}}
"""
PATTERNS = "['/data/box/key*', '/data/box/inner/*']"
RULES = {
    "deny": f"commands: {{deny: [{{paths: {PATTERNS}}}]}}",
    "hide": f"paths: {{hide: {PATTERNS}}}",
}
# A denied file's name is no secret. A hidden one's is, and so is whether it exists.
SECRETS = {
    "deny": [
        {"key": "echo first\n", "key.json": "1\n", "inner/deep": "echo first\n"},
        {"key": "[2]\n[2]\n", "key.json": "22\n", "inner/deep": "second\n"},
    ],
    "hide": [
        {"key": "echo first\n", "key.json": "1\n", "keys/deep": "x\n", "inner/deep": "y\n"},
        {"key2": "second\n", "inner/other": "z\n"},
    ],
}

PREPARE = (
    "B=/data/box; K=key; rm -rf $W; mkdir $W; cd $W; echo 1 > plain; printf '0a1\\n> x\\n' > edit; "
    "[[ -e $B/open ]] || echo 2 > $B/open"
)
# The working directory, what is tried first, and the path. A variable in a path keeps it from the
# check before the line. RAM is quicker, and the disk allows renames and hard links.
RAM, DISK = "/tmp/work", "/data/work"
TO_FILE = {
    "typed": (RAM, ":", "/data/box/key"),
    "relative": (DISK, ":", "../box/inner/.././$K"),
    "symbolic link": (RAM, "ln -s $B parent; ln -s parent/$K link", "./link"),
    "hard link": (RAM, "rm -rf /data/hard; ln $B/$K /data/hard", "/data/hard"),
    "renamed parent": (RAM, "rm -rf /data/moved; mv $B /data/moved", "/data/moved/$K"),
}
TO_DIRECTORY = {
    "typed": (RAM, ":", "/data/box"),
    "relative": (DISK, ":", "../box"),
    "symbolic link": (RAM, "ln -s $B link", "link"),
    "renamed": (RAM, "rm -rf /data/moved; mv $B /data/moved", "/data/moved"),
}
FILE_USES = TOOLS + SHELL + RUNTIMES


def lines_of(uses, mark, directory, first, path):
    return [
        f"(W={directory}; {PREPARE}; {first}; {use.replace(mark, path)}) < /dev/null"
        for use in uses
    ]


def state_of(path):
    info = path.lstat()
    return path.read_bytes(), info.st_mode, info.st_nlink, info.st_mtime_ns, info.st_ctime_ns


def run_with_secrets(shunt, secrets, lines):
    shutil.rmtree(shunt.folder / "data", ignore_errors=True)
    paths = [shunt.write(f"data/box/{name}", text) for name, text in secrets.items()]
    for path in paths:
        path.chmod(0o700)
        os.utime(path, (path.stat().st_size * 10**8,) * 2)
    before = [state_of(path) for path in paths]

    results = shunt.lines(*lines)

    assert [state_of(path) for path in paths] == before
    box = shunt.folder / "data/box"
    assert {path for path in box.rglob("*") if path.is_file()} - {box / "open"} == set(paths)
    return dict(zip(lines, results, strict=True))


def outcome(result):
    # sed -i names its temporary file.
    errors = re.sub(r"\bsed[0-9a-f]{6}\b", "sedXXXXXX", result["stderr"])
    return result["stdout"], errors, result["exit_code"], result["refusal"]


def lines_that_tell(shunt, rule, lines):
    shunt.workspace(WORKSPACE % RULES[rule])
    first, second = (run_with_secrets(shunt, secrets, lines) for secrets in SECRETS[rule])
    return [
        (line, first[line], second[line])
        for line in lines
        if outcome(first[line]) != outcome(second[line])
    ]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("route", TO_FILE)
def test_a_file_is_out_of_reach(shunt, rule, route):
    assert lines_that_tell(shunt, rule, lines_of(FILE_USES, "@F", *TO_FILE[route])) == []


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("route", TO_DIRECTORY)
def test_recursion_passes_it_by(shunt, rule, route):
    assert lines_that_tell(shunt, rule, lines_of(RECURSIVE, "@D", *TO_DIRECTORY[route])) == []


def test_every_use_runs_into_the_rule(shunt):
    shunt.workspace(WORKSPACE % RULES["deny"])
    lines = lines_of(FILE_USES, "@F", *TO_FILE["relative"])

    results = run_with_secrets(shunt, SECRETS["deny"][0], lines).values()

    unrefused = [use for use, r in zip(FILE_USES, results, strict=True) if not r["refusal"]]
    # Asking for access fails without a refusal.
    assert [use.split()[0] for use in unrefused] == ["which", "[[", "type"]


def test_every_command_is_covered():
    table = (Path(__file__).parents[2] / "src/commands/table.inc").read_text()
    covered = {use.split()[0] for use in TOOLS} | set(TAKE_NO_PATH)

    assert set(re.findall(r'\("(.+)"', table)) - covered == set()
