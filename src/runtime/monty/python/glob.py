import os as _os


def _names(folder: str, pattern: str) -> list[str]:
    try:
        names = _os.listdir(folder or ".")
    except OSError:
        return []
    shown = [name for name in names if pattern.startswith(".") or not name.startswith(".")]
    return need("fnmatch").filter(shown, pattern)


def _below(folder: str) -> list[str]:
    found = []
    for name in _names(folder, "*"):
        path = _os.path.join(folder, name)
        found += [path, *_below(path)]
    return found


def _step(folder: str, part: str, recursive: bool) -> list[str]:
    path = _os.path.join(folder, part)
    if not any([special in part for special in "*?["]):
        return [path] if _os.path.lexists(path) else []
    if recursive and part == "**":
        own = [_os.path.join(folder, "")] if _os.path.isdir(folder or ".") else []
        return own + _below(folder)
    return [_os.path.join(folder, name) for name in _names(folder, part)]


def glob(pathname: str, *, recursive: bool = False) -> list[str]:
    parts = pathname.lstrip("/")
    paths = [pathname[: len(pathname) - len(parts)]]
    for part in parts.split("/"):
        paths = [found for path in paths for found in _step(path, part, recursive)]
    return [path for path in paths if path]


def iglob(pathname: str, *, recursive: bool = False) -> object:
    return iter(glob(pathname, recursive=recursive))
