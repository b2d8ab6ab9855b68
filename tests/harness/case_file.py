"""Reads and writes .cases files."""

import codecs
import re
from dataclasses import dataclass, field
from pathlib import Path

HEADER = re.compile(r"=== (?P<name>\S.*?)(?P<own> \[own\])?\s*")
STREAM = re.compile(r"--- (?P<name>stdout|stderr)(?P<flags>(?: escaped| no-newline)*)\s*")
STATUS = re.compile(r"--- status (?P<status>\d+)\s*")
ESCAPE = re.compile(rb"\\(\\|x[0-9a-fA-F]{2})")


class FormatError(Exception):
    """A mistake in a .cases file. The message starts with the file and line."""


@dataclass(frozen=True)
class Outcome:
    stdout: bytes
    stderr: bytes | None  # None if the case does not compare it.
    status: int


@dataclass
class Case:
    path: Path
    line: int
    name: str
    own: bool
    script: str = ""
    compares_stderr: bool = False
    expected: Outcome | None = None  # None until it is recorded.
    notes: list[str] = field(default_factory=list)  # The comments that follow it.

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass
class CaseFile:
    preface: list[str]
    cases: list[Case]


def is_marker(line: str) -> bool:
    return any(marker.fullmatch(line) for marker in (HEADER, STREAM, STATUS))


def is_plain(char: str) -> bool:
    return char == "\t" or char.isprintable()


def escape_line(line: str) -> str:
    def as_hex(char: str) -> str:
        return "".join(f"\\x{byte:02x}" for byte in char.encode(errors="surrogateescape"))

    escaped = "".join(c if is_plain(c) else as_hex(c) for c in line.replace("\\", "\\\\"))
    if escaped.endswith((" ", "\t")):  # Editors strip these, and a diff hides them.
        escaped = escaped[:-1] + as_hex(escaped[-1])
    return as_hex(escaped[0]) + escaped[1:] if is_marker(escaped) else escaped


def format_stream(name: str, data: bytes) -> list[str]:
    lines = data.decode(errors="surrogateescape").split("\n")
    flags = " no-newline" if lines[-1] else ""
    if not lines[-1]:
        lines.pop()
    if any(escape_line(line) != line.replace("\\", "\\\\") for line in lines):
        return [f"--- {name} escaped{flags}", *map(escape_line, lines)]
    return [f"--- {name}{flags}", *lines]


def parse_stream(lines: list[str], flags: str) -> bytes:
    data = "".join(line + "\n" for line in lines).encode()
    if "no-newline" in flags:
        data = data[:-1]
    if "escaped" in flags:
        data = ESCAPE.sub(lambda m: b"\\" if m[1] == b"\\" else bytes([int(m[1][1:], 16)]), data)
    return data


def format_outcome(outcome: Outcome) -> list[str]:
    lines = format_stream("stdout", outcome.stdout) if outcome.stdout else []
    if outcome.stderr is not None:
        lines += format_stream("stderr", outcome.stderr)
    return [*lines, f"--- status {outcome.status}"]


def trim(lines: list[str]) -> list[str]:
    text = "\n".join(lines).strip("\n")
    return text.split("\n") if text else []


def require_comments(lines: list[str], place: str) -> list[str]:
    for line in lines:
        if line.strip() and not line.startswith("#"):
            raise FormatError(f"{place}: text outside a case: {line!r}")
    return trim(lines)


def parse_body(case: Case, body: list[str]) -> None:
    script: list[str] = []
    streams: dict[str, tuple[list[str], str]] = {}
    section = script
    status = None
    for index, line in enumerate(body):
        if marker := STREAM.fullmatch(line):
            if marker["name"] in streams:
                raise FormatError(f"{case.place}: more than one '--- {marker['name']}'")
            section = []
            streams[marker["name"]] = (section, marker["flags"])
        elif marker := STATUS.fullmatch(line):
            status = int(marker["status"])
            case.notes = require_comments(body[index + 1 :], case.place)
            break
        else:
            section.append(line)
    case.script = "\n".join(trim(script))
    case.compares_stderr = "stderr" in streams
    if status is not None:
        data = {name: parse_stream(*stream) for name, stream in streams.items()}
        case.expected = Outcome(data.get("stdout", b""), data.get("stderr"), status)
    elif case.own:
        raise FormatError(f"{case.place}: an [own] case must end with '--- status N'")


def load(path: Path) -> CaseFile:
    lines = path.read_bytes().removeprefix(codecs.BOM_UTF8).decode().split("\n")
    headers = [(i, match) for i, line in enumerate(lines) if (match := HEADER.fullmatch(line))]
    bounds = [index for index, _ in headers] + [len(lines)]
    cases: dict[str, Case] = {}
    for (start, header), end in zip(headers, bounds[1:], strict=True):
        case = Case(path, start + 1, header["name"], own=bool(header["own"]))
        if case.name in cases:
            raise FormatError(f"{case.place}: a second case named '{case.name}'")
        parse_body(case, lines[start + 1 : end])
        cases[case.name] = case
    return CaseFile(require_comments(lines[: bounds[0]], f"{path}:1"), list(cases.values()))


def save(path: Path, file: CaseFile) -> None:
    blocks = [file.preface]
    for case in file.cases:
        header = f"=== {case.name}{' [own]' if case.own else ''}"
        if case.expected:
            ending = format_outcome(case.expected)
        else:
            ending = ["--- stderr"] if case.compares_stderr else []
        blocks += [[header, case.script, *ending], case.notes]
    path.write_bytes(("\n\n".join("\n".join(b) for b in blocks if b) + "\n").encode())
