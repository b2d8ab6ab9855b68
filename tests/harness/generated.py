"""Generates expressions, inputs and commands, and runs many of them on shunt and on GNU's tools."""

import os
import random
import shlex
from pathlib import Path

from harness.case_file import Case
from harness.shells import run_on_bash, run_on_shunt

# Set SHUNT_SEED to explore further.
SEED = int(os.environ.get("SHUNT_SEED", "1"))
MARK = "\n@@@@ "
SETS = [".", "[ab]", "[^a]", "[a-c]", "[[:alpha:]]", "[[:digit:]]", r"\w", r"\W", r"\s", "[é1]"]
REPEATS = ["*", "*", "+", "?", "{2}", "{1,2}", "{2,}"]


class Generator(random.Random):
    def maybe(self, *choices: str, chance: float = 0.3) -> str:
        return self.choice(choices) if self.random() < chance else ""

    def text(self, lines: int) -> str:
        words = ["".join(self.choices("aaabbcA1 _é.", k=self.randrange(9))) for _ in range(lines)]
        return "\n".join(words) + self.maybe("\n", chance=0.8)

    def write(self, name: str, lines: int) -> str:
        return f"printf %s {shlex.quote(self.text(lines))} > {name}"

    def atom(self, depth: int) -> str:
        if depth > 0 and self.random() < 0.25:
            return "(" + "|".join(self.sequence(depth - 1) for _ in range(self.randint(1, 2))) + ")"
        return self.maybe(*SETS, chance=0.4) or self.choice(["a", "b", "c", "ab", "é", " ", "A"])

    def sequence(self, depth: int) -> str:
        return "".join(self.atom(depth) + self.maybe(*REPEATS) for _ in range(self.randint(1, 3)))

    def extended(self, edges: bool = True) -> str:
        start = self.maybe("^", *[r"\<", r"\b"] * edges, chance=0.25)
        end = self.maybe("$", *[r"\>", r"\b"] * edges, chance=0.25)
        return start + self.sequence(2) + end + self.maybe("|" + self.sequence(0), chance=0.15)

    def basic(self) -> str:
        return "".join("\\" + c if c in "(){}|+?" else c for c in self.extended())


def differences(setup: list[str], commands: list[str]) -> list[tuple[str, str, str]]:
    """Runs the commands in one shell on each side. Returns those that differ, with the results."""
    lines = [
        f"{command} 2>&1; printf %s {shlex.quote(MARK)}$?{shlex.quote(MARK)}"
        for command in commands
    ]
    case = Case(Path(__file__), 0, "generated", own=False, script="\n".join(setup + lines))
    sides = []
    for outcome in run_on_bash(case), run_on_shunt(case):
        parts = outcome.stdout.decode(errors="backslashreplace").split(MARK)
        sides.append(
            [f"{out}[{status}]" for out, status in zip(parts[:-1:2], parts[1::2], strict=True)]
        )
    return [row for row in zip(commands, *sides, strict=True) if row[1] != row[2]]
