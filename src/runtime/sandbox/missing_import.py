"""Prints the first module that the program on stdin imports and this interpreter lacks.

The argument is the program's file, or empty. Modules beside the program are read in turn.
"""

import sys

# The session's own files must not stand in for what is imported here.
sys.path[:] = [folder for folder in sys.path if folder]

import ast  # noqa: E402
import os  # noqa: E402
from collections.abc import Iterator  # noqa: E402
from importlib.util import find_spec  # noqa: E402

CATCHES_IT = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


def is_optional(node: ast.AST) -> bool:
    if isinstance(node, ast.Try):
        caught = [handler.type or ast.Name("BaseException") for handler in node.handlers]
        names = {getattr(part, "id", "") for kind in caught for part in ast.walk(kind)}
        return not names.isdisjoint(CATCHES_IT)
    return isinstance(node, ast.If) and any(
        word in ast.dump(node.test) for word in ("TYPE_CHECKING", "platform", "version_info")
    )


def imports(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module
    elif not is_optional(node):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def first_missing(source: bytes, home: str, seen: "set[str]") -> str:
    for module in imports(ast.parse(source)):
        top = module.partition(".")[0]
        if top in seen or top in sys.modules:
            continue
        seen.add(top)
        spec = find_spec(top)
        if spec is None:
            return top
        origin = spec.origin or ""
        if origin in (os.path.join(home, f"{top}.py"), os.path.join(home, top, "__init__.py")):
            with open(origin, "rb") as file:
                if missing := first_missing(file.read(), home, seen):
                    return missing
    return ""


def main() -> None:
    home = os.path.dirname(os.path.realpath(sys.argv[1])) if sys.argv[1] else os.getcwd()
    sys.path.insert(0, home)
    print(first_missing(sys.stdin.buffer.read(), home, set()))


main()
