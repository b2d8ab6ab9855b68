"""The lines that are timed, and the seeded files that they read."""

import json
import random
from pathlib import Path

SMALL_SETUP = """mkdir -p /tmp/w/src; cd /tmp/w; seq 20 > n.txt; : > src/a.py; : > src/b.txt
printf '%s\\n' id,name,score 1,ada,90 2,bo,75 3,cy,82 > t.csv
printf '%s\\n' 'INFO start' 'ERROR disk' 'WARN slow' 'ERROR net' 'INFO stop' > app.log"""

# Each may run any number of times. The text of every run differs by a comment.
SMALL = [
    "echo hi",
    "cat app.log",
    "ls src",
    "head -n 2 t.csv",
    "tail -n 3 n.txt",
    "wc -l < n.txt",
    "grep -c ERROR app.log",
    "cat app.log | grep ERROR | wc -l",
    "grep -nE 'WARN|stop' app.log",
    "cut -d, -f2 t.csv | sort -r",
    "cut -d' ' -f1 app.log | sort | uniq -c | sort -rn",
    "sed 's/ERROR/E/' app.log",
    "awk -F, 'NR > 1 { s += $3 } END { print s }' t.csv",
    "tr a-z A-Z < app.log",
    "find src -name '*.py'",
    "x=5; echo $((x * 7))",
    'for f in src/*; do echo "${f##*/}"; done',
    "if [ -f t.csv ]; then echo yes; else echo no; fi",
    "echo text > out.txt && cat out.txt",
    "mkdir -p d/e && cp t.csv d/e && rm -r d",
    "printf '%s=%05d\\n' a 1 b 2",
    'echo "$(basename src/a.py .py)"',
    "cat <<E\none\ntwo\nE",
    "seq 5 | xargs echo",
]

LOOPS = {
    "arithmetic": "s=0; for ((i = 0; i < 100000; i++)); do ((s += i * 3 % 7)); done; echo $s",
    "function calls": 'f() { local a=$1; r=$a; }; for i in {1..30000}; do f "$i"; done; echo $r',
    "string operations": "for i in {1..30000}; do p=/a/b/file$i.txt; b=${p##*/}; u=${b/file/F};"
    " n=${#u}; done; echo ${u%.txt} $n",
    "while read": "n=0; while read -r t l rest; do [[ $l == ERROR ]] && ((n++)); done"
    " < head.log; echo $n",
}

# A job whose output is large ends in `tail`, which checks it without being most of the work.
BULK = {
    "grep, literal": "grep -c timeout {}",
    "grep, regex": "grep -cE 'user=[a-z]+[0-9]*7 .*ms=[0-9]{{3}}$' {}",
    "wc": "wc < {} | xargs",
    "cut": "cut -d' ' -f3,6 {} | tail -n 2",
    "tr": "tr a-z A-Z < {} | tail -n 2",
    "sed": "sed 's/user=/name=/' {} | tail -n 2",
    "awk": 'awk \'{{ n[$2]++ }} END {{ print n["INFO"], n["ERROR"] }}\' {}',
    "sort": "sort {} | tail -n 2",
    "uniq": "uniq -c -w 13 {} | tail -n 2",
}

TREES = {"grep -r": "grep -rl needle tree | wc -l", "find": "find tree -name '*7.txt' | wc -l"}

JQ = "jq -c 'map(select(.score > 50) | .score) | [add, length]' records.json"

# With N in place of {}, each should take time in proportion to N.
GROWING = {
    "appending to a string": "s=; for ((i = 0; i < {}; i++)); do s+=word; done",
    "appending to an array": "a=(); for ((i = 0; i < {}; i++)); do a+=(word); done",
    "appending to a file": ": > /tmp/f; for ((i = 0; i < {}; i++)); do echo word >> /tmp/f; done",
    "a large directory": "mkdir /tmp/d; for ((i = 0; i < {}; i++)); do : > /tmp/d/$i; done;"
    " ls /tmp/d | wc -l; rm -r /tmp/d",
}

RUNAWAYS = [
    "while :; do :; done",
    "sleep 100",
    "yes | grep -c x",
    "awk 'BEGIN { for (;;); }'",
    "for i in {1..50}; do sort /data/big.log; done > /dev/null",
    "while :; do x=({1..2000000}); done",
    "python3 -c 'while True: pass'",
    "node -e 'for (;;);'",
    "jq -n 'last(repeat(1))'",
]

EXPRESSION = (
    '"monty" if any(p.startswith("/jobs/") for c in ctx["commands"] for p in c["paths"]) else None'
)
PROGRAM = """import json, os
ctx = json.loads(os.environ["MIRAGE_POLICY_CTX"])
if any(p.startswith("/jobs/") for c in ctx["commands"] for p in c["paths"]):
    print(json.dumps({"kind": "route", "runtime": "monty"}))
"""


def log_lines(dice: random.Random, size: int) -> list[str]:
    users = [f"{dice.choice(['ada', 'bo', 'cyrus', 'dee'])}{n}" for n in range(500)]
    events = ["ok"] * 12 + ["retry", "cached", "timeout"]
    lines: list[str] = []
    while size > 0:
        second = len(lines) // 8
        lines.append(
            f"2026-01-{1 + second // 86400:02}T{second // 3600 % 24:02}"
            f":{second // 60 % 60:02}:{second % 60:02}"
            f" {dice.choice(['INFO'] * 8 + ['WARN', 'ERROR'])} user={dice.choice(users)}"
            f" path=/api/v1/items/{dice.randrange(10**5)} {dice.choice(events)}"
            f" ms={dice.randrange(1500)}\n"
        )
        size -= len(lines[-1])
    return lines


def write_files(folder: Path) -> None:
    dice = random.Random(1)
    lines = log_lines(dice, 50_000_000)
    (folder / "big.log").write_text("".join(lines))
    (folder / "huge.log").write_text("".join(lines) * 10)
    (folder / "head.log").write_text("".join(lines[:50_000]))
    for n in range(10_000):
        path = folder / "tree" / f"d{n // 1000}" / f"e{n // 50 % 20}" / f"f{n}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(lines[n * 20 : n * 20 + 20]) + ("needle\n" if n % 100 == 0 else ""))
    records = [{"id": n, "text": lines[n], "score": dice.randrange(100)} for n in range(87_000)]
    (folder / "records.json").write_text(json.dumps(records))
