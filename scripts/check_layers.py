"""Checks what each layer may include, and that tools and the shell leave the host alone."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from sources import ROOT, cpp_files, includes, line_at

# A layer may include itself, those before it and the public API.
LAYERS = "base store syntax vfs net toolkit commands runtime shell policy workspace".split()
# Each of these includes only itself, those before it here, base/, store/ and the public API.
FRONT_ENDS = ["server", "cli"]
PUBLIC_API = "shunt"

# These reach files, programs and variables only through the context that they are given.
CONFINED = ["commands", "shell"]
HOST_FUNCTIONS = """
    open open64 openat openat2 creat fopen fopen64 freopen opendir scandir tmpfile mkstemp mkdtemp
    stat lstat fstatat statx statfs statvfs access faccessat readlink readlinkat realpath
    mkdir mkdirat mkfifo mknod rmdir unlink unlinkat rename renameat link linkat symlink symlinkat
    chmod fchmodat chown lchown truncate utime utimes utimensat chdir chroot getcwd umask glob
    fork vfork clone system popen posix_spawn posix_spawnp dlopen syscall socket kill raise
    execl execle execlp execv execve execvp execvpe fexecve
    getenv secure_getenv setenv putenv unsetenv clearenv setlocale tzset
    exit _exit _Exit quick_exit
""".split()
HOST_HEADERS = ["filesystem", "fstream", "iostream", "dirent.h", "spawn.h", "dlfcn.h"]

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | R"(\w*)\(.*?\)\1" | "(?:\\.|[^"\\])*"
      | \b\d[\w']* | '(?:\\.|[^'\\\n])*'""",
    re.VERBOSE | re.DOTALL,
)
# The first group is what shows the name to be a member's, or that of a variable being declared.
HOST_CALL = re.compile(
    r"(\.|->|\b(?!std\b)\w+::|\b(?!return\b|else\b|do\b)\w+[>&*]* )?"
    rf"\b({'|'.join(HOST_FUNCTIONS)})\s*\("
)


def include_faults(layer: str, text: str) -> Iterator[tuple[int, str]]:
    stack = LAYERS if layer in LAYERS else ["base", "store", *FRONT_ENDS]
    allowed = stack[: stack.index(layer)] if layer in stack else []
    for line, name in includes(text):
        target = name.split("/")[0] if "/" in name else ""
        if ".." in name.split("/"):
            yield line, f"name {name} by its path from src/"
        elif target in LAYERS + FRONT_ENDS and target not in [layer, *allowed]:
            yield line, f"{layer}/ may not include {name}"
        elif layer == PUBLIC_API and "." in name and target != PUBLIC_API:
            yield line, f"the public API may include only itself and standard headers, not {name}"
        elif layer in CONFINED and name in HOST_HEADERS:
            yield line, f"{layer}/ may not include <{name}>, which reaches the host"


def call_faults(layer: str, text: str) -> Iterator[tuple[int, str]]:
    code = COMMENT_OR_LITERAL.sub(lambda match: '""' + "\n" * match[0].count("\n"), text)
    # A lambda, say, may have one of the names. It then hides the host's function.
    local_names = set(re.findall(r"\bauto&? (\w+)", code))
    for match in HOST_CALL.finditer(code):
        if not match[1] and (match[2] not in local_names or code[match.start() - 1] == ":"):
            yield line_at(code, match.start()), f"{layer}/ may not call {match[2]}()"


def faults_in(folders: tuple[str, ...], text: str) -> Iterator[tuple[int, str]]:
    layer = folders[0]
    if layer not in [*LAYERS, *FRONT_ENDS, PUBLIC_API]:
        yield 1, f"{layer} is not a layer that scripts/check_layers.py knows"
        return
    yield from include_faults(layer, text)
    if layer in CONFINED and "worker" not in folders:  # A worker is a program of its own.
        yield from call_faults(layer, text)


def main(root: Path) -> int:
    paths = [path.relative_to(root) for top in ("include", "src") for path in cpp_files(root / top)]
    faults = [
        f"{path}:{line}: {message}"
        for path in paths
        for line, message in faults_in(path.parts[1:], (root / path).read_text())
    ]
    print(*faults, f"layers: {len(paths)} files, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else ROOT))
