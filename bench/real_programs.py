"""Real programs in the sandbox, beside the same programs run natively."""

import importlib.util
import shutil
import subprocess
import sys
import time
import venv
from collections.abc import Callable
from pathlib import Path

import shunt
from against_peers import Bench
from compare import Ratio, duration, figure
from own_costs import ratio_of, seconds_of
from report import print_head, print_row

ENV = {"PATH": "/usr/bin:/bin", "HOME": "/nonexistent", "LANG": "C.UTF-8", "TZ": "UTC"}
# Both ship their tests. The first run is mostly start-up.
PROJECTS = {"toolz": "toolz", "networkx": "networkx/classes"}
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com"]


def natively(argv: list[str], folder: Path) -> Callable[[], bytes]:
    return lambda: subprocess.check_output(argv, cwd=folder, env=ENV, stdin=subprocess.DEVNULL)


def in_shunt(workspace: shunt.Workspace, line: str) -> Callable[[], bytes]:
    def run() -> bytes:
        result = workspace.run(line)
        assert result.exit_code == 0, result.stdout + result.stderr
        return result.stdout.encode()

    return run


def compare(
    work: str, ours: Callable[[], bytes], native: Callable[[], bytes], repeats: int
) -> Ratio:
    """How many times as long it takes in shunt. Each side runs once before it is timed."""
    firsts = [seconds_of(ours), seconds_of(native)]
    times: list[list[float]] = [[], []]

    def timed(side: int, action: Callable[[], bytes]) -> float:
        times[side].append(seconds_of(action, repeats))
        return times[side][-1]

    measured = ratio_of(lambda: timed(0, ours), lambda: timed(1, native))
    print_row(work, duration(times[0]), duration(times[1]), f"{figure(firsts[0] * 1000)} ms")
    return measured


def make_repository(folder: Path) -> None:
    for n in range(5000):
        path = folder / f"d{n // 500}" / f"e{n // 25 % 20}" / f"f{n}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{n}\n" * 100)
    time.sleep(1.1)  # git reads again each file that is as new as its index.
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "all"]):
        natively([*GIT, *words], folder)()
    (folder / "d0/e0/f0.txt").write_text("changed\n")


def copy_project(name: str, folder: Path) -> None:
    spec = importlib.util.find_spec(name)
    assert spec and spec.origin
    shutil.copytree(Path(spec.origin).parent, folder / name, dirs_exist_ok=True)


def on_overlay(folder: Path, **settings: object) -> shunt.Workspace:
    workspace = shunt.Workspace({"/repo": shunt.Mount("overlay", root=str(folder))}, **settings)  # type: ignore[arg-type]
    workspace.run("cd /repo")
    return workspace


def programs(bench: Bench) -> None:
    print_head("Real programs", "Work", "shunt", "Native", "shunt's first run")
    code = "print(1)"
    ours = in_shunt(shunt.Workspace(), f"python3 -c '{code}'")
    # Packages that are installed beside the interpreter would slow only the native start.
    venv.create(bench.data / "bare", symlinks=True)
    native = natively([str(bench.data / "bare/bin/python3"), "-c", code], bench.data)
    slowness = compare(f"python3 -c '{code}'", ours, native, 20)
    assert ours() == native()
    speed = Ratio(1 / slowness.median, 1 / slowness.high, 1 / slowness.low)
    bench.report.at_least(f"`python3 -c '{code}'`, over native", 3, speed)

    # Debian's own Python has pandas.
    system = {"name": "sandbox", "config": {"python": "/usr/bin/python3"}}
    ours = in_shunt(shunt.Workspace(runtimes=[system]), "python3 -c 'import pandas'")
    native = natively(["/usr/bin/python3", "-c", "import pandas"], bench.data)
    measured = compare("import pandas", ours, native, 3)
    bench.report.at_most("`import pandas`, times native", 1.3, measured)

    repository = bench.data / "repository"
    if not repository.exists():
        make_repository(repository)
    ours = in_shunt(on_overlay(repository), "git status --short")
    native = natively(["git", "status", "--short"], repository)
    measured = compare("git status", ours, native, 5)
    assert ours() == native() != b""
    bench.report.at_most("`git status` on 5,000 files of an overlay, times native", 6, measured)

    sandbox = {"name": "sandbox", "config": {"python": sys.executable}}
    for name, tests in PROJECTS.items():
        project = bench.data / f"{name}-project"
        copy_project(name, project)
        words = ["-m", "pytest", "-q", tests]
        native = natively([sys.executable, *words], project)
        native()  # It compiles what the sandbox may only read.
        ours = in_shunt(on_overlay(project, runtimes=[sandbox]), " ".join(["python3", *words]))
        measured = compare(f"pytest {tests}", ours, native, 1)
        bench.report.at_most(f"`pytest {tests}`, times native", 1.15, measured)
