import re as _native


def subn(pattern: object, repl: object, string: str, count: int = 0, flags: int = 0) -> tuple:
    matches = list(_native.finditer(pattern, string, flags))[: count or None]
    if isinstance(repl, str):
        return _native.sub(pattern, repl, string, count=count, flags=flags), len(matches)
    pieces, done = [], 0
    for match in matches:
        replacement = repl(match)
        pieces += [string[done : match.start()], "" if replacement is None else replacement]
        done = match.end()
    return "".join(pieces) + string[done:], len(matches)


def sub(pattern: object, repl: object, string: str, count: int = 0, flags: int = 0) -> str:
    if isinstance(repl, str):
        return _native.sub(pattern, repl, string, count=count, flags=flags)
    return subn(pattern, repl, string, count=count, flags=flags)[0]
