"""First inputs for each fuzz target, from the project's own tests and docs."""

import gzip
import random
import re
import shlex
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from harness import case_file
from harness.jq_filters import jq_filter, record
from harness.shells import CASES, ROOT

CASE_LIST = [case for path in CASES.rglob("*.cases") for case in case_file.load(path).cases]
SCRIPTS = [case.script for case in CASE_LIST]
SUBJECT = "one two 3 Ab,é abab aab x=y/z.txt"
PROGRAMS = [
    "python3 -c 'import os, sys; print(open(\"/dev/stdin\").read(), os.listdir(), sys.argv)'",
    'python3 -c \'import pathlib; p = pathlib.Path("f"); p.write_text("x"); p.stat(); 1 / 0\'',
    'node -e \'fs.writeFileSync("f", "x"); console.log(fs.statSync("f"), fs.readdirSync("."))\'',
    "node -e 'fs.readSync(fs.openSync(\"/dev/zero\"), Buffer.alloc(4)); setTimeout(() => a, 1)'",
    "jq -R . /dev/stdin missing",
]


def found(pattern: str) -> list[str]:
    return [match for script in SCRIPTS for match in re.findall(pattern, script)]


def arguments_of(*commands: str) -> Iterator[list[str]]:
    for text in found(rf"\b(?:{'|'.join(commands)}) ((?:'[^']*'|\"[^\"]*\"|[^|;\n'\"])*)"):
        with suppress(ValueError):
            yield shlex.split(text)


def first_operands(*commands: str) -> list[str]:
    lists = ([word for word in words if word[:1] != "-"] for words in arguments_of(*commands))
    return [words[0] for words in lists if words]


def jq_runs() -> list[str]:
    dice = random.Random(1)
    return [f"{jq_filter(dice)}\n{record(dice, depth=1)}" for _ in range(500)]


def patches() -> list[str]:
    printed = [case.expected.stdout.decode("latin-1") for case in CASE_LIST if case.expected]
    return [text for text in SCRIPTS + printed if re.search(r"(?m)^(@@ |\*{15}|\d+[acd]\d)", text)]


def workspace_files() -> list[str]:
    pages = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    return re.findall(r"(?s)```yaml\n(.*?)```", pages)


def worker_frames(build: Path) -> Iterator[bytes]:
    """What the real workers say, overheard by tee."""
    with tempfile.TemporaryDirectory() as name:
        workers, heard = Path(name, "libexec", "shunt"), Path(name, "heard")
        workers.mkdir(parents=True)
        (workers / "confine.so").touch()
        for worker in ["monty", "quickjs", "jq"]:
            real = shlex.quote(str(build / "libexec" / "shunt" / worker))
            script = f'#!/bin/sh\n{real} "$@" | tee {shlex.quote(str(heard))} | cat\n'
            (workers / worker).write_text(script)
            (workers / worker).chmod(0o755)
        program = shutil.copy(build / "shunt", name)
        for line in PROGRAMS:
            subprocess.run([program, "-c", f"echo in | {line}; sleep 0.2"], capture_output=True)
            yield bytes(["pnj".index(line[0])]) + heard.read_bytes()


def helper_frames() -> list[bytes]:
    source = (ROOT / "src" / "runtime" / "remote" / "protocol.h").read_text()
    kinds = re.findall(r"(?m)^  k(\w+),", source)

    def say(kind: str, *fields: str) -> bytes:
        payload = "".join(f"{field}\0" for field in fields).encode()
        return struct.pack("III", kinds.index(kind), 0, len(payload)) + payload

    command = say("Stdout", "out") + say("Stderr", "err") + say("Exit", "0", "0", "3")
    sync = say("Version", "/w/a", "x") + say("Done") + say("Kept", "/w/a") + say("Done")
    sync += say("Remove", "/w/d/b.txt") + say("Put", "/w/l", "l", "511", "1", "1", "a")
    sync += say("Put", "/w/a", "f", "420", "1", "1", "") + say("Content", "x") + say("Content")
    sync += say("Put", "/w/n", "d", "493", "1", "1", "") + say("Failure", "/w/x", "2") + say("Done")
    return [b"\0" + command, b"\0\xfe" + say("Credit"), b"\1" + sync + b"\xff" + command]


def texts(make: Callable[[], list[str]]) -> Callable[[Path], list[bytes]]:
    return lambda _: [text.encode(errors="surrogateescape") for text in make()]


SEEDS: dict[str, Callable[[Path], list[bytes]]] = {
    "parser": texts(lambda: SCRIPTS),
    "lines": texts(lambda: SCRIPTS),
    "arithmetic": texts(lambda: [f"{text}\n3" for text in found(r"\(\((.*?)\)\)")]),
    "patterns": texts(lambda: [f"\1{glob}\n{SUBJECT}" for glob in found(r"[^\s'\"]*[*?[]\S*")]),
    "regexes": texts(
        lambda: [
            f"{syntax}\0{one}\n{SUBJECT}" for one in first_operands("grep") for syntax in "\2\3"
        ]
    ),
    "printf": texts(lambda: ["\n".join(words) for words in arguments_of("printf")]),
    "sed": texts(lambda: first_operands("sed")),
    "awk": texts(lambda: first_operands("awk")),
    "jq": texts(jq_runs),
    "find": texts(lambda: ["\n".join(words) for words in arguments_of("find")]),
    "patch": texts(patches),
    "workspace_file": texts(workspace_files),
    "worker_frames": lambda build: list(worker_frames(build)),
    "helper_frames": lambda _: helper_frames(),
    "system_calls": lambda _: [random.Random(seed).randbytes(1300) for seed in range(50)],
    "connections": lambda _: [
        b"HTTP/1.1 200 OK\r\nA: %\r\nContent-Length: 12\r\n\r\n%",
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nc\r\n%\r\n0\r\n\r\n",
        b"HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(b"text", mtime=0),
        b"GET / HTTP/1.1\r\nHost: [::1]:80\r\nContent-Length: 1\r\n\r\na",
        b"\x16\3\1\0\x3a\1\0\0\x36" + bytes(38) + b"\0\x0e\0\0\0\x0a\0\x08\0\0\5a.org",
        bytes(12) + b"\1a\3org\0\0\1\0\1",
    ],
    "git_index": lambda _: [
        b"DIRC\0\0\0%c\0\0\0\2" % version + (bytes(62) + name) * 2
        for version, name in [(2, b"a\0"), (4, b"\0a\0")]
    ],
}
