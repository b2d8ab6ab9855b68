"""What the rewritten lines of a program call."""

iterate = iter


def delete(container: dict | list, key: object) -> None:
    if not isinstance(container, (dict, list)):
        raise NotImplementedError(f"Monty cannot delete an item of {type(container).__name__}")
    container.pop(key)


def seek(file: object, *where: int) -> int:
    if type(file).__name__ in ("TextIOWrapper", "BufferedWriter") and "w" in file.mode:
        raise NotImplementedError("Monty cannot seek in a file that it writes")
    return file.seek(*where)


def join_lines(lines: list) -> str | bytes:
    lines = list(lines)
    return (b"" if lines and isinstance(lines[0], bytes) else "").join(lines)


def system_exit(code: object = None) -> SystemExit:
    """A message that is a number stands for that status."""
    if code is None:
        return SystemExit()
    if isinstance(code, int):
        return SystemExit(str(int(code)))
    text = str(code)
    return SystemExit(text + "\n" if not text or text.lstrip("-").isdigit() else text)
