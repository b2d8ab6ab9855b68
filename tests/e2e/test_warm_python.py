"""A fork of the warm interpreter must be what a fresh one would be."""

import subprocess

import pytest

from sandboxed import SYSTEM_PYTHON, configure, outcome, python

REPORT = """
import atexit, os, sys, threading, time, traceback
class Last:
    def __del__(self): print("deleted")
last = Last(); atexit.register(print, "at exit")
threading.Thread(target=lambda: (time.sleep(0.05), print("thread"))).start()
print(sys.argv, sys.orig_argv, sys.path, sys.flags, sys.executable)
print(sys.stdout, sys.stdin.seekable())
print(sorted(globals()), __name__, globals().get("__file__"), type(__loader__), "é")
print(len(traceback.extract_stack()), sorted(sys.modules), os.listdir("/dev/fd"), os.getcwd())
print(sorted(item for item in os.environ.items() if item[0] != "PYTHONX"))
unflushed = open("/tmp/out", "w"); unflushed.write("flushed")
"""
PROGRAMS = [REPORT, "1 / 0", "def", "exit('text')", "exit(300)", "raise KeyboardInterrupt"]
WAYS = [
    'python3 -c "$(cat p.py)" a "b c"',
    "python3 p.py -x",
    "python ../tmp/./p.py",
    "python3 -m p a",
    "python3 - a < p.py",
    "python3 < p.py",
]
# Forks of one interpreter share its seed for hashes.
SEED = python("print(hash('a'))")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("program", PROGRAMS, ids=range(len(PROGRAMS)))
def test_it_answers_as_a_fresh_one(shunt, way, program):
    def run(variable):
        line = f"cd /tmp; cat > p.py; export A=1 {variable}; {way}; echo $?; cat out"
        return outcome(shunt.run(line, stdin=program))

    assert run("") == run("PYTHONX=")


@pytest.mark.parametrize("ends", ["< f > out 2> err", "<<< a >> out", "< /dev/null | cat > out"])
def test_its_streams_are_those_of_a_fresh_one(shunt, ends):
    show = "(s, s.buffer, s.line_buffering, s.seekable() and s.tell())"
    code = f"import sys; print([{show} for s in (sys.stdin, sys.__stdout__, sys.stderr)])"

    def run(variable):
        line = f"cd /tmp; seq 3 | tee f > out; {variable} {python(code)} {ends}; cat out"
        return outcome(shunt.run(line))

    assert run("") == run("PYTHONX=")


@pytest.mark.parametrize(
    ("setup", "is_warm"),
    [
        (":", True),
        ("export PYTHONX=", False),
        ("export TZ=Asia/Tokyo", False),
        ("mkdir -p $(python3 -m site --user-site)", False),
    ],
)
def test_it_serves_only_where_the_start_would_be_the_same(shunt, setup, is_warm):
    first, second = shunt.run(f"{setup}; {SEED}; {SEED}").out.split()
    assert (first == second) == is_warm


def test_a_command_leaves_nothing_for_the_next(shunt):
    change = python("import os; os.marker = 1; open('/dev/shm/f', 'w')")
    look = python("import os; print(hasattr(os, 'marker'), os.getenv('A'), os.listdir('/dev/shm'))")
    assert shunt.run(f"A=1 {change}; {look}").out == "False None []\n"


def test_an_environment_that_the_agent_can_change_is_not_kept_warm(shunt):
    venv = shunt.folder / "repo/.venv"
    subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", venv], check=True)
    mounts = {"/repo": {"vfs": "disk", "config": {"root": "repo"}}}
    configure(shunt, {"python": "repo/.venv/bin/python"}, mounts=mounts)
    first, second = shunt.run(f"{SEED}; {SEED}").out.split()
    assert first != second
