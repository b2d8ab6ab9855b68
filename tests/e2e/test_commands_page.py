"""docs/commands.md says what the program does."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/commands.md").read_text()


def test_the_page_is_current(shunt):
    script = [sys.executable, ROOT / "scripts/commands_page.py", shunt.program]

    assert subprocess.check_output(script, env=shunt.env, text=True) == PAGE, "run `make docs`"


def test_the_page_has_every_command():
    table = (ROOT / "src/commands/table.inc").read_text()

    listed = re.findall(r"^\| `(.+?)`", PAGE, re.MULTILINE)
    assert set(re.findall(r'\("(.+)"', table)) - set(listed) == set()
