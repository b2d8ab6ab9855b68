import re as _re


def _literal(text: str) -> str:
    return "".join([c if c.isalnum() or ord(c) > 127 else f"\\x{ord(c):02x}" for c in text])


def _translate(piece: str) -> str:
    if piece in ("*", "?"):
        return ".*" if piece == "*" else "."
    if len(piece) == 1:
        return _literal(piece)
    negated = piece[1] == "!"
    ranges = _re.findall(r"(?s).-.|.", piece[1 + negated : -1])
    members = [_literal(r[0]) + "-" + _literal(r[-1]) for r in ranges if r[0] <= r[-1]]
    if not members:
        return "." if negated else r"[^\s\S]"
    return "[" + "^" * negated + "".join(members) + "]"


def filter(names: list[str], pat: str) -> list[str]:
    pieces = _re.findall(r"(?s)\[!.[^\]]*\]|\[[^!][^\]]*\]|.", pat)
    pattern = _re.compile("".join([_translate(piece) for piece in pieces]), _re.DOTALL)
    return [name for name in names if pattern.fullmatch(name)]


def fnmatch(name: str, pat: str) -> bool:
    return bool(filter([name], pat))


fnmatchcase = fnmatch
