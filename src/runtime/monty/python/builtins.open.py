_open = open


def open(
    file: object,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
) -> object:
    if file == 0:
        stdin = need("sys").stdin
        return stdin.buffer._loaded() if "b" in mode else need("io").StringIO(stdin.read(), newline)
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
