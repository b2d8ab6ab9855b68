"""Monty's patterns are in the dialect of a Rust library. These are translated from Python's."""

import re as _native

VERBOSE = 64
X = VERBOSE
UNICODE = 32
U = UNICODE

_CLASS = r"\[\^?\]?(?:\\.|[^\]\\])*\]"
_PIECE = _native.compile(rf"(?s)\\.|{_CLASS}|.")
_VERBOSE_PIECE = _native.compile(rf"(?s)\\.|{_CLASS}|#[^\n]*|.")
_TEMPLATE_PIECE = r"(?s)\\g<[^>]*>|\\0[0-7]{0,2}|\\[0-7]{3}|\\[0-9]{1,2}|\\.|[^\\]+|\\"
_CONTROLS = {
    "a": "\a",
    "b": "\b",
    "f": "\f",
    "n": "\n",
    "r": "\r",
    "t": "\t",
    "v": "\v",
    "\\": "\\",
}
_OTHER_SPELLING = {r"\Z": r"\z", r"\<": "<", r"\>": ">"}
_cache = {}


def _translate(piece: str) -> str:
    if piece[0] != "[" or len(piece) == 1:
        return _OTHER_SPELLING.get(piece, piece)
    # Rust nests classes, and has the operators && and ~~.
    members = _native.findall(r"(?s)\\.|.", piece[1:-1])
    return "[" + "".join(["\\" + m if m in "[&~" else m for m in members]) + "]"


def _template_part(piece: str) -> str | list:
    """Literal text, or a group's name or number in a list."""
    if piece[0] != "\\":
        return piece
    rest = piece[1:]
    if rest.startswith("g<"):
        return [int(rest[2:-1]) if rest[2:-1].isdigit() else rest[2:-1]]
    if rest.isdigit():
        return chr(int(rest, 8)) if rest[0] == "0" or len(rest) == 3 else [int(rest)]
    if rest not in _CONTROLS and (not rest or (rest.isascii() and rest.isalpha())):
        raise _native.error(f"bad escape {piece}")
    return _CONTROLS.get(rest, piece)


def _expander(template: str) -> object:
    parts = [_template_part(piece) for piece in _native.findall(_TEMPLATE_PIECE, template)]
    return lambda match: "".join(
        [part if isinstance(part, str) else match.group(part[0]) or "" for part in parts]
    )


class Pattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self.flags = flags | UNICODE
        if flags & VERBOSE:
            pieces = [p for p in _VERBOSE_PIECE.findall(pattern) if p[0] not in "# \t\n\r\f\v"]
        else:
            pieces = _PIECE.findall(pattern)
        pieces = [_translate(piece) for piece in pieces]
        flags &= ~(VERBOSE | UNICODE)
        self._plain = self._for_line = _native.compile("".join(pieces), flags)
        # `$` also matches before a last newline. That takes a slower engine, so it is kept apart.
        if "$" in pieces and not flags & _native.MULTILINE:
            pieces = [r"(?:$|(?=\n\z))" if piece == "$" else piece for piece in pieces]
            self._for_line = _native.compile("".join(pieces), flags)

    def _for(self, string: str) -> object:
        return self._for_line if string.endswith("\n") else self._plain

    def search(self, string: str) -> object:
        return self._for(string).search(string)

    def match(self, string: str) -> object:
        return self._for(string).match(string)

    def fullmatch(self, string: str) -> object:
        return self._for(string).fullmatch(string)

    def findall(self, string: str) -> list:
        return self._for(string).findall(string)

    def finditer(self, string: str) -> object:
        return iter(self._for(string).finditer(string))

    def split(self, string: str, maxsplit: int = 0) -> list:
        return self._for(string).split(string, maxsplit)

    def sub(self, repl: object, string: str, count: int = 0) -> str:
        if isinstance(repl, str) and "\\" not in repl:
            return self._for(string).sub(repl, string, count)
        return self.subn(repl, string, count)[0]

    def subn(self, repl: object, string: str, count: int = 0) -> tuple:
        replace = _expander(repl) if isinstance(repl, str) else repl
        matches = list(self.finditer(string))[: max(count, 0) if count else None]
        pieces, done = [], 0
        for found in matches:
            replacement = replace(found)
            pieces += [string[done : found.start()], "" if replacement is None else replacement]
            done = found.end()
        return "".join(pieces) + string[done:], len(matches)

    def __repr__(self) -> str:
        flags = repr(self._plain).removeprefix(f"re.compile({self._plain.pattern!r}")
        return f"re.compile({self.pattern!r}{flags}"


def compile(pattern: str | Pattern, flags: int = 0) -> Pattern:
    if isinstance(pattern, Pattern):
        if flags:
            raise ValueError("cannot process flags argument with a compiled pattern")
        return pattern
    if (pattern, flags) not in _cache:
        if len(_cache) >= 512:
            _cache.clear()
        _cache[pattern, flags] = Pattern(pattern, flags)
    return _cache[pattern, flags]


def search(pattern: str, string: str, flags: int = 0) -> object:
    return compile(pattern, flags).search(string)


def match(pattern: str, string: str, flags: int = 0) -> object:
    return compile(pattern, flags).match(string)


def fullmatch(pattern: str, string: str, flags: int = 0) -> object:
    return compile(pattern, flags).fullmatch(string)


def findall(pattern: str, string: str, flags: int = 0) -> list:
    return compile(pattern, flags).findall(string)


def finditer(pattern: str, string: str, flags: int = 0) -> object:
    return compile(pattern, flags).finditer(string)


def split(pattern: str, string: str, maxsplit: int = 0, flags: int = 0) -> list:
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern: str, repl: object, string: str, count: int = 0, flags: int = 0) -> str:
    return compile(pattern, flags).sub(repl, string, count)


def subn(pattern: str, repl: object, string: str, count: int = 0, flags: int = 0) -> tuple:
    return compile(pattern, flags).subn(repl, string, count)
