"""Whole jobs with git, CPython and compilers, under the default runtimes."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from docker_engine import IMAGE, shared_libraries
from sandboxed import SYSTEM_PYTHON, configure, mount_of, outcome, python

GIT = r"""
    git init -q -b main repo; cd repo; seq 9 > a; git add a; git commit -qm first
    sed -i s/2/two/ a; git status --short; git diff > ../change; git stash -q; git apply ../change
    git commit -qam second; git stash drop -q; git checkout -qb side HEAD~; echo 10 >> a
    git commit -qam third; git rebase -q main; git worktree add -q ../other main
    git -C ../other merge -q side; git branch --format='%(refname:short)'; git gc -q
    git fsck --no-dangling
    git log --format='%s by %an'; git show --stat --format= main
    git blame -sbL2,2 a | cut -d' ' -f2-
    git clone -q . ../copy; tail -1 ../copy/a"""
GIT_SAYS = """ M a
main
side
third by agent
second by agent
first by agent
 a | 1 +
 1 file changed, 1 insertion(+)
2) two
10
"""
BUILD = r"""
    echo 'int main(void) { return 7; }' > a.c; printf 'a: a.c\n\t@gcc a.c -o a\n' > Makefile
    make; make -q; ./a || echo $?
    perl -e 'open F, ">p"; print F "from perl\n"'; cat /tools/go > g; chmod +x g || :; ./g p
    node -e 'console.log(child_process.execSync("cat p") + fs.readdirSync("."))'"""
BUILD_SAYS = "7\nfrom perl\nfrom perl\nMakefile,a,a.c,g,p\n"
PYTHON = """
    echo 'def square(n): return n * n' > helper.py; cat > main.py <<'END'
import multiprocessing, sqlite3, subprocess, sys
from concurrent.futures import ThreadPoolExecutor
from helper import square
if __name__ == "__main__":
    for method in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context(method).Pool(2) as pool: print(pool.map(square, [2, 3]))
    print(sum(ThreadPoolExecutor().map(square, range(9))))
    with sqlite3.connect("db") as db: db.execute("create table t as select 5")
    code = "import sqlite3; print(*sqlite3.connect('db').execute('select * from t'))"
    print(subprocess.check_output(["python", "-c", code]))
END
    python3 main.py"""
PYTHON_SAYS = "[4, 9]\n" * 3 + "204\nb'(5,)\\n'\n"
GO = """package main
import ("os"; "os/exec")
func main() {
    text, err := exec.Command("cat", os.Args[1]).Output()
    if err != nil { panic(err) }
    os.Stdout.Write(text)
}"""
FIX = """
    cd /tmp; git clone -q /origin work; cd work; python3 -m unittest -q 2>&1 | tail -1
    sed -i 's/a - b/(a + b)/' calc.py; python3 -m unittest -q 2>&1 | tail -1
    git commit -qam 'Mend add'; git log --format=%s"""
FIX_SAYS = "FAILED (failures=1)\nOK\nMend add\nStart\n"


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    (folder / "main.go").write_text(GO)
    settings = {"CGO_ENABLED": "0", "GOCACHE": str(folder / "cache")}
    command = ["go", "build", "-o", "go", "main.go"]
    subprocess.run(command, cwd=folder, env=os.environ | settings, check=True)
    return {"vfs": "disk", "config": {"root": str(folder)}}


@pytest.mark.parametrize("place", ["ram", "overlay", "disk", "s3", "dry run"])
@pytest.mark.parametrize(
    ("job", "expected"),
    [(GIT, GIT_SAYS), (BUILD, BUILD_SAYS), (PYTHON, PYTHON_SAYS)],
    ids=["git", "build", "python"],
)
def test_a_job(shunt, request, tools, place, job, expected):
    is_dry = place == "dry run"
    mount = mount_of("disk" if is_dry else place, shunt, request)
    configure(shunt, mounts={"/m": mount, "/tools": tools})
    result = shunt.json(f"set -e; cd /m; {job}", *["--dry-run"] * is_dry, timeout=240)
    assert (result["exit_code"], result["stdout"]) == (0, expected), result["stderr"]
    if place in ("overlay", "dry run"):
        assert not list((shunt.folder / "root").iterdir())


@pytest.mark.parametrize("place", ["ram", "overlay", "disk"])
def test_an_agent_makes_a_virtual_environment(shunt, request, place):
    configure(shunt, mounts={"/m": mount_of(place, shunt, request)})
    line = f"""cd /m; python3 -m venv {"" if place == "ram" else "--without-pip"} v
        echo 'print(42)' > $(echo v/lib/*/site-packages)/answer.py; . v/bin/activate
        which python; python -m answer; [ ! -e v/bin/pip ] || pip -q check"""
    assert outcome(shunt.run(line)) == (0, "/m/v/bin/python\n42\n", "")


def test_the_default_python_lacks_what_is_installed_beside_it(shunt):
    shunt.env["PATH"] = str(Path(sys.executable).parent)
    result = shunt.run(python("import sys; print(sys.prefix); import auditwheel"))
    assert result.out == f"{os.path.realpath(sys.base_prefix)}\n"
    assert "No module named 'auditwheel'" in result.err
    assert shunt.run(f"ls {sys.prefix}/bin").status == 2


def test_a_named_python_has_its_packages_and_scripts(shunt):
    configure(shunt, {"python": sys.executable})
    result = shunt.run("cd /tmp; echo 'def test_it(): assert 1' > test_a.py; pytest -q")
    assert (result.status, "1 passed" in result.out) == (0, True), result.err
    configure(shunt, {"python": SYSTEM_PYTHON})
    code = "import pandas, sys; print(pandas.read_csv(sys.stdin).a.sum())"
    assert outcome(shunt.run(f"(echo a; seq 4) | {python(code)}")) == (0, "10\n", "")


def test_without_cpython_or_node(shunt):
    shunt.env["PATH"] = str(shunt.folder)
    result = shunt.run("python3 -c 'print(1)'")
    assert (result.status, result.out, "Install python3" in result.err) == (127, "", True)
    assert shunt.run("command -v python3 || command -v node").out == "/usr/bin/node\n"
    assert shunt.json("node -p 1")["runtimes"] == {"node": "quickjs"}
    assert shunt.run("python3 -c 'print(1)'", "--runtime", "monty").out == "1\n"


def make_origin(shunt):
    shunt.write("origin/calc.py", "def add(a, b):\n    return a - b\n")
    test = "class Test(unittest.TestCase):\n    def test(self): assert calc.add(1, 2) == 3\n"
    shunt.write("origin/test_calc.py", f"import calc, unittest\n{test}")
    start = (
        "git init -q; git add .; git -c user.name=A -c user.email=a@example.com commit -qm Start"
    )
    subprocess.run(start, shell=True, cwd=shunt.folder / "origin", check=True)


@pytest.mark.plain_build
@pytest.mark.parametrize(
    "options",
    [["--user", "1000", "--cap-drop", "ALL", "--read-only"], []],
    ids=["a user with no capability", "the usual root"],
)
def test_an_agent_fixes_a_bug_in_an_ordinary_container(shunt, docker, options):
    make_origin(shunt)
    configure(shunt, mounts={"/origin": {"vfs": "disk", "config": {"root": "origin"}}})
    workers = shunt.program.parent / "libexec"
    programs = [Path(shutil.which(name)) for name in ["git", "git-upload-pack"]]
    with tarfile.open(shunt.folder / "more.tar", "w", dereference=True) as more:
        for path in [*programs, *shared_libraries([shunt.program, *programs])]:
            more.add(path)
        more.add("/usr/share/git-core/templates")
        more.add("/usr/bin/git", "usr/lib/git-core/git")
        more.add(shunt.program, "opt/shunt")
        more.add(workers, "opt/libexec")
        for name in ["origin", "workspace.yaml"]:
            more.add(shunt.folder / name, f"opt/{name}")
    with docker.container("staging") as staging:
        docker.cli("cp", shunt.folder / "more.tar", f"{staging}:/more.tar")
        docker.cli("exec", staging, "tar", "xf", "/more.tar", "-C", "/")
        docker.cli("commit", staging, f"{IMAGE}:agent")
    run = ["run", "--rm", "--network", "none", *options, f"{IMAGE}:agent"]
    assert docker.cli(*run, "/opt/shunt", "-f", "/opt/workspace.yaml", "-c", FIX) == FIX_SAYS


def passed(output):
    return set(re.findall(r"^(\S+ \(.*\))(?:\n.*)? \.\.\. ok$", output, re.MULTILINE))


def test_cpythons_own_tests_of_files_and_processes(shunt):
    interpreter = os.path.realpath(sys.executable)
    names = "os shutil pathlib tempfile mmap fcntl sqlite3 subprocess".split()
    words = ["-m", "test", "-v", *(f"test_{name}" for name in names)]
    # It runs beside the other, since both mostly wait. As root it would run tests of root's rights.
    bare = shunt.folder / "bare"
    subprocess.run([interpreter, "-m", "venv", "--without-pip", bare], check=True)
    user = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
    with (shunt.folder / "native").open("w") as log:
        native = subprocess.Popen(
            [*user, bare / "bin/python3", *words],
            env={"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(shunt.folder)},
            cwd=shunt.folder,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    configure(shunt, {"python": interpreter}, limits={"storage": "8GiB", "memory": "2GiB"})
    ours = passed(shunt.run(f"cd /tmp; python3 {' '.join(words)} 2>&1", timeout=500).out)
    native.wait()
    theirs = passed((shunt.folder / "native").read_text(errors="replace"))
    print(f"{len(ours & theirs)} of {len(theirs)} pass; not:", *sorted(theirs - ours), sep="\n")
    assert len(theirs) > 1000
    assert len(ours & theirs) >= 0.98 * len(theirs)


@pytest.mark.parametrize("place", ["ram", "overlay", "disk"])
@pytest.mark.parametrize(
    "line",
    [
        "node -e 'console.log(\"x\".repeat(300000)); process.exit()' > f; wc -c < f",
        "seq 5 > f; perl -e 'print -s STDIN; seek STDIN, 4, 0; print scalar <STDIN>' < f",
        "perl -e '$| = 1; for (1..200) { print 1; print STDERR 2 }' >> f 2>> f; cat f",
        "{ echo a; dash -c 'echo b'; echo c; } > f; { dash -c 'read x'; cat; } < f",
        "echo needle > f; dash -c 'rg needle' < /dev/null",
    ],
)
def test_a_redirected_file_is_a_file_to_the_program(shunt, request, place, line):
    configure(shunt, mounts={"/m": mount_of(place, shunt, request)})
    (shunt.folder / "native").mkdir()
    options = {"cwd": shunt.folder / "native", "stdin": subprocess.DEVNULL, "text": True}
    expected = subprocess.check_output(["bash", "-c", line], **options)
    result = shunt.json(f"cd /m; {line}")
    assert (result["stdout"], result["stderr"]) == (expected, "")


def test_a_program_gets_the_signals_that_are_sent_to_it(shunt):
    program = """perl -e '$SIG{$_} = sub { print @_; exit 3 } for qw(INT USR1);
        open F, ">ready"; sleep 30'"""
    line = f"{program} & until [ -e ready ]; do sleep .01; done; kill -USR1 $!; wait $!; echo $?"
    assert shunt.run(f"{line}; timeout -s INT 1 {program}; echo $?").out == "USR13\nINT124\n"
