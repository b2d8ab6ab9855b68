"""What a worker does with a job: run a command as `python3` would, or evaluate a policy."""

import ast
import builtins
import contextlib
import getopt
import io
import json
import os
import runpy
import sys
import traceback
import types
import warnings
from collections.abc import Callable
from typing import Any

import _shunt_corrections as corrections

Job = dict[str, Any]


def split_options(words: list[str]) -> tuple[dict[str, str], list[str]]:
    """What follows the value of -c or -m belongs to the program."""
    options: dict[str, str] = {}
    while (
        words and words[0].startswith("-") and words[0] != "-" and not {"-c", "-m"} & set(options)
    ):
        if words[0] == "--":
            return options, words[1:]
        try:
            count, found = 1, getopt.getopt(words[:1], "BEIPSVbqsuc:m:W:X:", ["version"])[0]
        except getopt.GetoptError:
            count, found = 2, getopt.getopt(words[:2], "BEIPSVbqsuc:m:W:X:")[0]
        for name, value in found:
            if name == "-W":
                warnings._setoption(value)
            elif name == "-X" and value != "utf8":
                raise getopt.GetoptError(f"option -X {value} not recognized")
        options.update(found)
        words = words[count:]
    return options, words


def open_streams(is_unbuffered: bool) -> None:
    def reopen(fd: int, mode: str, errors: str, by_line: bool) -> Any:
        stream = open(fd, mode, 1 if by_line else -1, "utf-8", errors, "\n", closefd=False)
        stream.buffer.raw.name = ["<stdin>", "<stdout>", "<stderr>"][fd]
        return stream

    sys.stdin = sys.__stdin__ = reopen(0, "r", "surrogateescape", False)
    sys.stdout = sys.__stdout__ = reopen(1, "w", "surrogateescape", is_unbuffered)
    sys.stderr = sys.__stderr__ = reopen(2, "w", "backslashreplace", True)


def run_source(source: str | bytes, name: str, **more: object) -> None:
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(__builtins__=builtins, **more)
    exec(compile(source, name, "exec", dont_inherit=True), vars(main))


def run_program(job: Job) -> None:
    command, *words = (os.fsdecode(word.encode("latin-1")) for word in job["argv"])
    try:
        options, rest = split_options(words)
    except getopt.GetoptError as error:
        print(f"{command}: {error} by Pyodide", file=sys.stderr)
        sys.exit(2)
    open_streams("-u" in options or bool(os.environ.get("PYTHONUNBUFFERED")))
    if {"-V", "--version"} & set(options):
        return print("Python", sys.version.split()[0])

    is_script = not {"-c", "-m"} & set(options) and rest[:1] not in ([], ["-"])
    # A policy must not import what an agent has written.
    if job["kind"] == "run" and not {"-E", "-I"} & set(options):
        sys.path[:0] = filter(None, os.environ.get("PYTHONPATH", "").split(":"))
    if job["kind"] == "run" and not {"-I", "-P"} & set(options):
        folder = os.path.dirname(os.path.realpath(rest[0])) if is_script else ""
        sys.path.insert(0, os.getcwd() if "-m" in options else folder)

    if "-c" in options:
        sys.argv = ["-c", *rest]
        run_source(options["-c"], job["name"] or "<string>")
    elif "-m" in options:
        sys.argv = ["-m", *rest]
        sys.modules["__main__"] = types.ModuleType("__main__")
        runpy._run_module_as_main(options["-m"])
    elif not is_script:
        sys.argv = rest or [""]
        run_source(sys.stdin.buffer.read(), "<stdin>", __file__="<stdin>")
    else:
        sys.argv, path = rest, os.path.abspath(rest[0])
        try:
            with open(path, "rb") as script:
                source = script.read()
        except OSError as error:
            cause = f"[Errno {error.errno}] {error.strerror}"
            print(f"{command}: can't open file {path!r}: {cause}", file=sys.stderr)
            sys.exit(2)
        run_source(source, path, __file__=path)


def without_our_frames(error: BaseException) -> BaseException:
    frame = error.__traceback__
    while frame and frame.tb_frame.f_code.co_filename == "<shunt>":
        frame = frame.tb_next
    return error.with_traceback(frame)


def run(job: Job, ask: Callable[..., int]) -> int:
    status = 0
    try:
        try:
            corrections.apply(ask)
            os.chdir(job["cwd"])
            run_program(job)
        finally:
            with contextlib.suppress(Exception):
                sys.stdout.flush()
    except SystemExit as request:
        status = request.code or 0 if isinstance(request.code, int | None) else 1
        if not isinstance(request.code, int | None):
            print(request.code, file=sys.stderr)
    except BaseException as error:
        sys.excepthook(type(error), without_our_frames(error), error.__traceback__)
        status = 1
    return status & 0xFF


def evaluate(job: Job) -> str:
    tree, scope = (
        ast.parse(job["source"].encode(), job["name"]),
        json.loads(job.get("inputs", "{}")),
    )
    if job["kind"] == "parse":
        return ""
    os.chdir(job["cwd"])
    sys.stdout = sys.stderr = io.StringIO()
    last = tree.body.pop().value if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, job["name"], "exec"), scope)
    value = last and eval(compile(ast.Expression(last), job["name"], "eval"), scope)
    return json.dumps(value, allow_nan=False)


def perform(text: str, ask: Callable[..., int]) -> str:
    """Gives the fields of the job's last frame."""
    job = json.loads(text)
    texts = [os.fsdecode(word.encode("latin-1")) for word in job["env"]]
    os.environ.clear()
    os.environ.update(zip(texts[::2], texts[1::2], strict=True))
    if job["kind"] in ("run", "policy"):
        return json.dumps(["exit", run(job, ask), ""])
    if job["kind"] == "version":
        return json.dumps(["done", 0, f"Python {sys.version.split()[0]} in WebAssembly"])
    try:
        corrections.apply(ask)
        return json.dumps(["done", 0, evaluate(job)])
    except BaseException as error:
        return json.dumps(
            ["done", 1, "".join(traceback.format_exception(without_our_frames(error))).strip()]
        )
