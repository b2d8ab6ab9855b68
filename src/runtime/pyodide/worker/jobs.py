"""What a worker does with a job: run a command as `python3` would, or evaluate a policy."""

import ast
import atexit
import builtins
import contextlib
import gc
import getopt
import io
import json
import os
import random
import runpy
import sys
import time
import traceback
import types
import warnings
from collections.abc import Callable
from typing import Any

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


def flush_open_files() -> bool:
    """As the end of the interpreter would. False if something could not be written."""
    is_complete = True
    files = [one for one in gc.get_objects() if isinstance(one, io.IOBase)]
    # Closing a compressor or a text layer writes to the layer below it.
    for file in sorted(
        files, key=lambda one: (type(one).__module__ == "_io", not hasattr(one, "buffer"))
    ):
        try:
            if not file.closed and file.writable():
                file.flush() if type(file).__module__ == "_io" else file.close()
        except OSError as error:
            os.write(2, f"Exception ignored while flushing {file!r}: {error}\n".encode())
            is_complete = False
        except (ValueError, AttributeError):
            pass  # It is detached, or was never set up.
    return is_complete


def run(job: Job) -> int:
    texts = [os.fsdecode(text.encode("latin-1")) for text in job["env"]]
    os.environ.update(zip(texts[::2], texts[1::2], strict=True))
    status = 0
    try:
        try:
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
    atexit._run_exitfuncs()
    return status & 0xFF if flush_open_files() else 120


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


def perform(text: str, sleep: Callable[[int], None]) -> str:
    """Gives the fields of the job's last frame."""

    def sleep_for(seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        sleep(round(seconds * 1000))

    job = json.loads(text)
    time.sleep = sleep_for  # Pyodide's own keeps the processor busy.
    os.environ.clear()
    # The other entries are now folders of the session's.
    sys.path[:] = [folder for folder in sys.path if folder.endswith(".zip")][:1]
    sys.dont_write_bytecode = True
    random.seed()  # The snapshot holds its state.
    if job["kind"] in ("run", "policy"):
        return json.dumps(["exit", run(job), ""])
    if job["kind"] == "version":
        return json.dumps(["done", 0, f"Python {sys.version.split()[0]} in WebAssembly"])
    try:
        return json.dumps(["done", 0, evaluate(job)])
    except BaseException as error:
        return json.dumps(
            ["done", 1, "".join(traceback.format_exception(without_our_frames(error))).strip()]
        )
