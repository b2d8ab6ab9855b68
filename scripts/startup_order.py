"""Prints the functions that a short run of shunt calls, as a file for ld's --section-ordering-file.

The program's text is 12 MB, and the kernel maps it 64 KB at a time. With these functions side by
side, a start maps a small part of it. It works on x86-64, with a breakpoint on every function.
"""

import bisect
import ctypes
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

WORKSPACE = "mode: write\nmounts: {/work: {vfs: disk, config: {root: .}}}\n"
LINE = """cd /work; seq 100000 > a.txt; echo "$HOME" > b.txt; grep -rl 77777 . > /tmp/c
cat a.txt | grep -nE '7[0-9]+$' | sort | head -n 3 | wc -l > /tmp/c; grep -ci 77777 a.txt >&2
for name in $(find . -type f); do [ -f "$name" ] && n=$((n + 1)); done
declare -A m; for i in {1..3}; do case $i in *2) m[$((i % 2))]+=x ;; esac; done
while read -r a && [ $n -lt 9 ]; do list+=("${a#1}"); ((n++)); done < a.txt"""

TRACE_ME, PEEK_USER, POKE_USER, CONTINUE, SET_OPTIONS = 0, 3, 6, 7, 0x4200
FOLLOW_THREADS = 8
ALL_CHILDREN = 0x40000000
INSTRUCTION_POINTER = 128
BREAKPOINT = b"\xcc"

ptrace = ctypes.CDLL(None).ptrace
ptrace.argtypes = [ctypes.c_long] * 4
ptrace.restype = ctypes.c_long


def list_functions(program: str) -> dict[int, str]:
    table = subprocess.check_output(["nm", "--defined-only", program], text=True)
    rows = map(str.split, table.splitlines())
    return {int(address, 16): name for address, kind, name in rows if kind in "tTwW"}


def trace(words: list[str], folder: str, functions: dict[int, str]) -> Iterator[str]:
    if (child := os.fork()) == 0:
        os.chdir(folder)
        ptrace(TRACE_ME, 0, 0, 0)
        os.execv(words[0], words)
    os.waitpid(child, 0)
    ptrace(SET_OPTIONS, child, 0, FOLLOW_THREADS)
    base = int(Path(f"/proc/{child}/maps").read_text().partition("-")[0], 16)
    memory = os.open(f"/proc/{child}/mem", os.O_RDWR)
    covered = {offset: os.pread(memory, 1, base + offset) for offset in functions}
    for offset in functions:
        os.pwrite(memory, BREAKPOINT, base + offset)
    ptrace(CONTINUE, child, 0, 0)
    while True:
        thread, status = os.waitpid(-1, ALL_CHILDREN)
        if not os.WIFSTOPPED(status):
            if thread != child:
                continue
            if status != 0:
                sys.exit(f"the traced program failed with the status {status}")
            return
        if status >> 8 == signal.SIGTRAP:
            address = ptrace(PEEK_USER, thread, INSTRUCTION_POINTER, 0) - len(BREAKPOINT)
            os.pwrite(memory, covered[address - base], address)
            ptrace(POKE_USER, thread, INSTRUCTION_POINTER, address)
            yield functions[address - base]
        number = os.WSTOPSIG(status)
        ptrace(CONTINUE, thread, 0, 0 if number in (signal.SIGTRAP, signal.SIGSTOP) else number)


def shorten(name: str, all_names: list[str]) -> str:
    """A pattern for it alone, since a template's name may have thousands of letters."""
    place = bisect.bisect_left(all_names, name)
    neighbours = all_names[max(place - 1, 0) : place] + all_names[place + 1 : place + 2]
    size = max(len(os.path.commonprefix([name, other])) for other in neighbours) + 1
    return name if size >= len(name) else f"{name[:size]}*"


def main() -> None:
    program = os.path.abspath(sys.argv[1])
    functions = list_functions(program)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "shunt.yaml").write_text(WORKSPACE)
        called = set(trace([program, "-f", "shunt.yaml", "-c", LINE], folder, functions))
    all_names = sorted(set(functions.values()))
    print("/* Written by `make order`. A name that is gone does no harm. */\n.text : { *(")
    print(*(f".text.{shorten(name, all_names)}" for name in sorted(called)), ") }", sep="\n")


if __name__ == "__main__":
    main()
