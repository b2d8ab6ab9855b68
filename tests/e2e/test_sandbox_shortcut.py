"""The shortcut saves calls, and must change no answer."""

import os
import subprocess

import pytest

from sandboxed import SYSTEM_PYTHON, configure, mount_of, outcome, python

# A process takes the shortcut only once it has made many calls.
MANY_CALLS = "import os\nfor _ in range(300): os.stat('/')\n"
IMPORT = """
import importlib, sys
events = []
sys.addaudithook(lambda event, words: event == "open" and events.append(words[0]))
for name in sys.argv[1:]:
    try:
        module = importlib.import_module(name)
        print(name, getattr(module, "value", None), module.__file__)
    except (ImportError, OSError) as error:
        print(name, repr(error))
print(ascii(events))
"""


@pytest.fixture
def library(shunt):
    """A folder of the host's that programs may read."""
    folder = shunt.folder / "library"
    folder.mkdir()
    configure(shunt, {"python": SYSTEM_PYTHON, "host_paths": [str(folder)]})
    return folder


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def compile_all(folder):
    subprocess.run([SYSTEM_PYTHON, "-m", "compileall", "-qq", folder], check=True)


def test_an_import_finds_what_it_would_on_the_host(shunt, library):
    deep = ".".join(["d" * 200] * 3)
    write(
        library,
        {
            "plain.py": "value = 1",
            "stale.py": "value = 'old'",
            "large.py": f"value = len([{'x' * 300_000!r}, 1][0])",
            "é.py": "value = 2",
            "package/__init__.py": "value = 3",
            "package/inner.py": "value = 4",
            "package/both.py": "value = 'module'",
            "package/both/__init__.py": "value = 'package'",
            "package/spread/part.py": "value = 5",
            "package/folder.py/x": "",
            "crowded/__init__.py": "",
            **{f"crowded/{n:0200}": "" for n in range(1400)},
            "crowded/last.py": "value = 6",
            deep.replace(".", "/") + "/__init__.py": "value = 7",
        },
    )
    compile_all(library)
    write(library, {"stale.py": "value = 'newer'", "uncompiled.py": "value = 8"})
    (library / "linked.py").symlink_to("plain.py")
    (library / "broken.py").symlink_to("absent")
    names = "plain stale large é package package.inner package.both package.spread.part"
    names += f" package.folder package.absent crowded.last {deep} uncompiled linked broken"
    code = f"import sys; sys.dont_write_bytecode = True; sys.path[0] = {str(library)!r}{IMPORT}"

    on_host = subprocess.check_output([SYSTEM_PYTHON, "-c", code, *names.split()], text=True)
    assert "stale newer" in on_host
    assert outcome(shunt.run(f"{python(code)} {names}")) == (0, on_host, "")


def test_a_files_time_is_rounded_as_python_does(shunt, library):
    for text, nanoseconds in [("value = 1", 0), ("value = 2", 999_999_999)]:
        write(library, {"m.py": text})
        os.utime(library / "m.py", ns=(0, 10**18 + nanoseconds))
        if nanoseconds == 0:
            compile_all(library)
    code = f"import sys; sys.path[0] = {str(library)!r}; import m; print(m.value)"
    assert outcome(shunt.run(python(code))) == (0, "2\n", "")


def test_a_failed_import_blames_no_line_of_the_program(shunt):
    result = shunt.run("cd /tmp; echo > m.py; chmod 0 m.py; python3 -c 'import m'")
    assert (result.err.count("<string>"), result.err.count("PermissionError")) == (1, 1)


def test_an_import_through_a_link_obeys_the_rules(shunt, library):
    write(shunt.folder / "root", {"open.py": "value = 1", "shut.py": "value = 2"})
    for name in ("open", "shut"):
        (library / f"{name}_module.py").symlink_to(f"/m/{name}.py")
    configure(
        shunt,
        {"host_paths": [str(library)]},
        mounts={"/m": {"vfs": "overlay", "config": {"root": "root"}}},
        profiles={"p": {"paths": {"hide": ["/m/shut.py"]}}},
        profile="p",
    )
    code = f"""import importlib.util, sys
sys.path[0] = {str(library)!r}; sys.dont_write_bytecode = True
import open_module
open("/m/open.py", "w").write("value = 22")
print(importlib.reload(open_module).value, importlib.util.find_spec("shut_module"))"""
    assert outcome(shunt.run(python(code))) == (0, "22 None\n", "")


def test_an_import_sees_what_the_host_changes_meanwhile(shunt, library):
    write(library, {"package/__init__.py": "", "package/first.py": "value = 1"})
    compile_all(library)
    code = f"""import importlib, sys, time
sys.path[0] = {str(library)!r}
from package import first
print(first.value, flush=True); input(); time.sleep(1.1)
from package import second
print(importlib.reload(first).value, second.value)"""
    with shunt.start(*shunt.options, "-c", python(code)) as process:
        assert process.stdout.readline() == b"1\n"
        write(library, {"package/first.py": "value = 22", "package/second.py": "value = 3"})
        assert process.communicate(b"\n")[0] == b"22 3\n"


@pytest.mark.parametrize("start", ["", "PYTHONX="], ids=["warm", "fresh"])
@pytest.mark.parametrize("kind", ["ram", "disk", "overlay"])
def test_an_open_file_has_the_status_of_its_path(shunt, request, kind, start):
    mounts = {"/m": mount_of(kind, shunt, request)}
    if kind != "ram":
        write(shunt.folder / "root", {"old": "from the host"})
    configure(shunt, mounts=mounts)
    code = f"""{MANY_CALLS}
open("/m/new", "w").write("text")
paths = ["/bin/sh", "/etc/passwd", "/usr", "/m", *(f"/m/{{name}}" for name in os.listdir("/m"))]
for path in paths * 2:
    fd = os.open(path, os.O_RDONLY)
    assert os.fstat(fd)[:7] == os.stat(path)[:7], path
    os.close(fd)
    ends = os.pipe()
    assert ends[0] == fd and os.fstat(fd).st_uid == 1000, path
    os.closerange(*ends); os.close(ends[1])
    try: os.fstat(fd)
    except OSError as error: print(error.errno)
with open("/m/new", "ab", buffering=0) as file:
    file.write(b"more")
    print(os.fstat(file.fileno()).st_size, os.fstat(file.fileno()).st_uid)"""
    refusals = "9\n" * 2 * (5 if kind == "ram" else 6)
    assert outcome(shunt.run(f"{start} {python(code)}")) == (0, refusals + "8 1000\n", "")


def test_each_command_has_a_page_of_its_own(shunt):
    venv = shunt.folder / "venv"
    subprocess.run([SYSTEM_PYTHON, "-m", "venv", "--without-pip", venv], check=True)
    (packages,) = venv.glob("lib/*/site-packages")
    (packages / "busy.pth").write_text("import os; [os.stat('/') for _ in range(300)]\n")
    configure(shunt, {"python": "venv/bin/python"})
    code = f"""def pages(): return open("/proc/self/maps").read().count(" rw-s ")
before = pages()
{MANY_CALLS}print(hash("a"), before, pages())"""
    first, second = shunt.run(f"{python(code)}; {python(code)}").out.splitlines()
    assert first == second
    assert first.split()[1:] == ["0", "1"]


def test_threads_and_forks_import_side_by_side(shunt, library):
    write(library, {f"m{n}.py": f"value = {n}" for n in range(200)})
    compile_all(library)
    code = f"""import importlib, os, sys
from concurrent.futures import ThreadPoolExecutor
sys.path[0] = {str(library)!r}
child = os.fork()
with ThreadPoolExecutor(4) as pool:
    values = list(pool.map(lambda n: importlib.import_module(f"m{{n}}").value, range(200)))
if child: os.wait()
print(values == list(range(200)))"""
    assert outcome(shunt.run(python(code))) == (0, "True\nTrue\n", "")
