"""Makes FOLDER/tools and FOLDER/MACHINE match libraries.lock. CMake runs it."""

import argparse
import fcntl
import hashlib
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from libraries import recipes
from libraries.download import download, unpack
from libraries.lock import BuildError, Pin, read_pins
from libraries.source_tree import SourceTree
from libraries.toolchain import HOST, Toolchain, install_tools

NOTICES = [
    *("info/licenses/*", "share/licenses/*", "*.dist-info/licenses/*"),
    *("debian/copyright", "COPYING*", "LICEN[CS]E*"),
]


def is_tool(name: str) -> bool:
    return name == "tools" or name.startswith("compiler-")


def start_over_if_changed(folder: Path, inputs: object) -> None:
    """Empties a folder that was made from something else."""
    stamp = folder / "made-from"
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        shutil.rmtree(folder, ignore_errors=True)
        for part in ["done", "lib"]:
            (folder / part).mkdir(parents=True)
        stamp.write_text(digest)


def apply_debian_patches(tree: SourceTree) -> None:
    for series in tree.folder.glob("debian/patches/series"):
        for line in series.read_text().splitlines():
            name = line.partition("#")[0].strip()
            if name and name not in recipes.UNWANTED_PATCHES:
                tree.run("git", "apply", "--whitespace=nowarn", series.parent / name)


def install(name: str, pins: list[Pin], root: Path, toolchain: Toolchain) -> None:
    prefix = root / toolchain.machine
    done = prefix / "done" / name
    if done.exists():
        return
    work = prefix / "work" / name
    shutil.rmtree(work, ignore_errors=True)
    first, *others = [download(pin, root / "downloads") for pin in pins]
    unpack(first, work)
    is_source = pins[0].source == "debian"
    tree = SourceTree(next(work.iterdir()) if is_source else work, prefix, toolchain)
    for file in others:
        unpack(file, tree.folder)
    if is_source:
        print(f"libraries: building {name} for {toolchain.machine}", flush=True)
        apply_debian_patches(tree)
    for pattern in NOTICES:
        if any(tree.folder.glob(pattern)):
            tree.install(pattern, f"licenses/{name}")
    (recipes.FROM_SOURCE if is_source else recipes.BUILT_ALREADY)[name](tree)
    shutil.rmtree(work)
    done.touch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("machine")
    parser.add_argument("--python", nargs="*", default=[], help="versions whose headers are needed")
    arguments = parser.parse_args()
    root, machine = arguments.folder.resolve(), arguments.machine
    root.mkdir(parents=True, exist_ok=True)
    # Several build folders share this one.
    lock = os.open(root / "lock", os.O_CREAT | os.O_RDWR)
    fcntl.flock(lock, fcntl.LOCK_EX)

    tools = {name: pins for name, pins in read_pins(HOST).items() if is_tool(name)}
    if f"compiler-{machine}" not in tools:
        raise BuildError(f"no compiler is pinned that builds for {machine} on {HOST}")
    start_over_if_changed(root / "tools", tools)
    install_tools(tools, root / "tools", root / "downloads")

    pins = {name: pins for name, pins in read_pins(machine).items() if not is_tool(name)}
    scripts = [path.read_text() for path in sorted(Path(__file__).parent.glob("*.py"))]
    start_over_if_changed(root / machine, [tools, pins, scripts])
    headers = [f"python{version}" for version in arguments.python]
    names = [name for name in pins if name in headers or not name.startswith("python")]
    toolchain = Toolchain(root / "tools", machine)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for stage in [set(names) - recipes.LATER, recipes.LATER]:
            list(pool.map(lambda name: install(name, pins[name], root, toolchain), sorted(stage)))


if __name__ == "__main__":
    try:
        main()
    except BuildError as error:
        sys.exit(f"libraries: {error}")
