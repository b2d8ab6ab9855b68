"""Prints docs/commands.md, from the manual of the shunt program that is its argument."""

import re
import subprocess
import sys
from dataclasses import dataclass

INTRODUCTION = """\
# Commands

shunt serves these and [bash's builtins](bash.md) itself, except `python3` and `node`, which go to a
runtime. In a session, `man NAME` and `NAME --help` explain the options and give their long
spellings, and `man -k WORD` searches the summaries.

A command with an option that is not listed goes to the host's program of that name in
[the sandbox](sandbox.md), before anything is read or written. The same rules hold there, and
`shunt explain` names the option. If the session cannot run that program, or it would not see the
session's jobs and mounts, as with `ps` and `df`, the tool refuses the option by name.

`make docs` writes this page from the commands' specs.

| Command | Summary | Options |
| --- | --- | --- |
"""


@dataclass
class Entry:
    name: str
    summary: str
    options: list[str]

    def row(self) -> str:
        options = f"`{' '.join(self.options)}`" if self.options else ""
        cells = [f"`{self.name}`", self.summary, options]
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def run(program: str, *words: str) -> str:
    argv = [program, "-c", 'man "$@"', "shunt", *words]
    return subprocess.run(
        argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True, text=True
    ).stdout


def parse(page: str) -> Entry:
    name, summary = page.split("\n")[0].strip().split(" - ", 1)
    section = page.partition("\nOPTIONS\n")[2].partition("\nDESCRIPTION\n")[0]
    spellings = re.findall(r"^    (-[^ ,=\[\n]+)", section, re.MULTILINE)
    spellings.sort(key=lambda option: (option.startswith("--"), option.lower(), option.isupper()))
    return Entry(name, summary, spellings)


def main(program: str) -> None:
    names = sorted({line.split()[0] for line in run(program, "-k", ".").splitlines()})
    pages = re.split(r"^NAME\n", run(program, *names), flags=re.MULTILINE)[1:]
    sys.stdout.write(INTRODUCTION + "".join(parse(page).row() for page in pages))


if __name__ == "__main__":
    main(sys.argv[1])
