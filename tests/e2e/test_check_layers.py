"""scripts/check_layers.py, on small trees of its own."""

import subprocess
import sys

import pytest

from harness.shells import ROOT


def check(folder, name, text):
    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_text(f"// The first line.\n{text}\n")
    command = [sys.executable, ROOT / "scripts" / "check_layers.py", folder]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("src/vfs/a.cc", '#include "shell/shell.h"', "vfs/ may not include shell/shell.h"),
        ("src/vfs/a.cc", '#include "../shell/shell.h"', "by its path from src/"),
        ("src/server/a.cc", '#include "cli/a.h"', "server/ may not include cli/a.h"),
        ("src/server/a.cc", '#include "vfs/a.h"', "server/ may not include vfs/a.h"),
        ("src/cli/a.cc", '#include "policy/a.h"', "cli/ may not include policy/a.h"),
        ("include/shunt/a.h", "#include <fmt/core.h>", "only itself and standard headers"),
        ("src/shell/a.cc", "#include <fstream>", "reaches the host"),
        ("src/shell/a.cc", 'int fd = ::open("a", 0);', "may not call open()"),
        ("src/shell/a.cc", "if (1'000 > n) return fork();  // It's bad.", "may not call fork()"),
        ("src/commands/text/a.cc", 'f(\'"\', std::getenv("A"));', "may not call getenv()"),
        ("src/commands/a.h", "if (a && execvp(b, c)) {}", "may not call execvp()"),
        ("src/commands/a.h", "exit(1);", "may not call exit()"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, name, text, message):
    done = check(tmp_path, name, text)
    assert done.returncode == 1
    assert done.stdout.startswith(f"{name}:2: ")
    assert message in done.stdout


@pytest.mark.parametrize(
    "name, text",
    [
        ("src/shell/a.cc", '#include "vfs/files.h"\n#include "shunt/limits.h"'),
        ("src/shell/a.cc", 'f("exit(1)", R"x(" system(a))x");  // fork()'),
        ("src/shell/a.cc", "a.exit(); b->open(); Jobs::kill(); bool open() const; reopen();"),
        ("src/shell/a.cc", "const auto link = [] {}; link();"),
        ("src/vfs/a.cc", 'open("a", 0);'),
    ],
)
def test_what_only_looks_like_a_fault_passes(tmp_path, name, text):
    done = check(tmp_path, name, text)
    assert (done.returncode, done.stdout) == (0, "layers: 1 files, 0 faults\n")


def test_a_new_folder_must_be_given_its_place(tmp_path):
    assert "extra is not a layer" in check(tmp_path, "src/extra/a.cc", "").stdout
