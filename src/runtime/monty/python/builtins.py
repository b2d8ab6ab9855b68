import binascii as _binascii

_sys = need("sys")
_open, _print, _sorted, _min, _max = open, print, sorted, min, max
_enumerate, _filter, _map, _zip, _round = enumerate, filter, map, zip, round

IOError = OSError
EnvironmentError = OSError
# Monty cannot define an exception, so these two borrow classes that it never raises. The
# traceback gives the first its name back, and a closed pipe ends the program before the second.
EOFError = _binascii.Incomplete
BrokenPipeError = TimeoutError

exit = _sys.exit
quit = _sys.exit


def input(prompt: object = "") -> str:
    _sys.stdout.write(str(prompt))
    line = _sys.stdin.readline()
    if not line:
        raise EOFError("EOF when reading a line")
    return line.removesuffix("\n")


def print(
    *values: object, sep: str = " ", end: str = "\n", file: object = None, flush: bool = False
) -> None:
    text = (" " if sep is None else sep).join([str(value) for value in values])
    (_sys.stdout if file is None else file).write(text + ("\n" if end is None else end))


def open(
    file: object,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> object:
    if file == 0:
        if "b" in mode:
            return _sys.stdin.buffer._loaded()
        return need("io").StringIO(_sys.stdin.read(), newline)
    try:
        return _open_path(file, mode, encoding, errors, newline)
    except OSError as error:
        # Monty has made the path absolute.
        kinds = [FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError, OSError]
        kind = [kind for kind in kinds if isinstance(error, kind)][0]
        if not str(error).startswith("[Errno"):
            raise
        raise kind(f"{str(error).partition(': ')[0]}: {str(file)!r}") from None


def _open_path(
    file: object, mode: str, encoding: str | None, errors: str | None, newline: str | None
) -> object:
    if "r" in mode and "b" not in mode and "+" not in mode and (errors or encoding):
        codec = (encoding or "utf-8").lower().replace("_", "-")
        if errors or codec not in ("utf-8", "utf8"):
            text = _decode(_open(file, "rb").read(), codec, errors or "strict")
            return need("io").StringIO(text, newline)
    opened = _open(file, mode, encoding=encoding, newline=newline)
    if "r" in mode:
        opened.seek(0)  # This reads it, which Monty cannot do from inside list() or enumerate().
    return opened


def _decode(data: bytes, codec: str, errors: str) -> str:
    if codec in ("latin-1", "latin1", "iso-8859-1"):
        return "".join([chr(byte) for byte in data])
    if codec == "utf-8-sig":
        return data.decode("utf-8", errors).removeprefix("\ufeff")
    return data.decode(codec, errors)


def round(number: float, ndigits: int | None = None) -> float:
    """Monty's scales a float before it rounds, and so makes 2.68 of 2.675, which is less."""
    if isinstance(number, float) and ndigits is not None and 0 <= ndigits < 300:
        return float(f"{number:.{ndigits}f}")
    return _round(number, ndigits)


# A key that looks at files cannot run inside Monty's own versions of these three.


def sorted(items: list, *, key: object = None, reverse: bool = False) -> list:
    items = list(items)
    keys = items if key is None else [key(item) for item in items]
    return [items[i] for i in _sorted(range(len(items)), key=lambda i: keys[i], reverse=reverse)]


def _pick(choose: object, values: tuple, key: object, default: dict) -> object:
    items = list(values[0] if len(values) == 1 else values)
    if key is None or not items:
        return choose(items, **default)
    keys = [key(item) for item in items]
    return items[choose(range(len(items)), key=lambda i: keys[i])]


def min(*values: object, key: object = None, **default: object) -> object:
    return _pick(_min, values, key, default)


def max(*values: object, key: object = None, **default: object) -> object:
    return _pick(_max, values, key, default)


# Monty's versions of these four return lists, which next() does not take.


def enumerate(*arguments: object, **options: object) -> object:
    return iter(_enumerate(*arguments, **options))


def filter(*arguments: object) -> object:
    return iter(_filter(*arguments))


def map(*arguments: object) -> object:
    return iter(_map(*arguments))


def zip(*arguments: object, **options: object) -> object:
    return iter(_zip(*arguments, **options))
