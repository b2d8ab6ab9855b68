_sys = need("sys")

exit = _sys.exit
quit = _sys.exit


def input(prompt: object = "") -> str:
    _sys.stdout.write(str(prompt))
    line = _sys.stdin.readline()
    if not line:
        raise need("builtins.errors").EOFError("EOF when reading a line")
    return line.removesuffix("\n")


def print(
    *values: object, sep: str = " ", end: str = "\n", file: object = None, flush: bool = False
) -> None:
    text = (" " if sep is None else sep).join([str(value) for value in values])
    (_sys.stdout if file is None else file).write(text + ("\n" if end is None else end))
