"""Generates lines that run one tool many times at once, and judges them by real memory.

PYTHONPATH=tests python3 -m harness.greedy [COUNT] [SEED]
"""

import io
import json
import lzma
import os
import random
import subprocess
import sys
import tarfile
import tempfile
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

LIMIT = 64 << 20
SIZE = 12_000_000

SHELL = [
    *(
        "x+=b",
        "y=$x",
        'y="$x$x"',
        "y=${x//a/bb}",
        "y=${x^^}",
        "y=${x:1}",
        "y=${x@Q}",
        "y=$(echo $x)",
    ),
    *('printf -v y %q "$x"', "printf -v y %12000000s", 'read y <<< "$x"', "read y < wide"),
    *("mapfile y < lines", "y=($(< lines))", "a[0]=1", 'y=("${a[@]}")', "y=({1..200000})"),
    *(
        'set -- "$x" "$x"',
        'eval "y=$x"',
        'eval "f() { : $x; }"',
        "[[ $x =~ (a*) ]]",
        'trap ": $x" USR1',
    ),
    *(
        'alias y="$x"',
        'declare -A y=(["$x"]=1)',
        "export x; y=1 env true",
        'echo "$x"',
        "declare -p x",
    ),
    *("f() { (($1)) && f $(($1 - 1)) || sleep 1; }; f 990", "set", 'cd "$x"', ". ./script"),
    *('for y in "${a[@]}"; do sleep 1; break; done', 'exec 3<<< "$x"', "[[ a == $x* ]]"),
    "for j in {1..200}; do exec {fd}< <(head -c 200000 lines); done",
    "for j in {1..200}; do exec {fd}< lines; read -u $fd -N 9999; done",
    """export x; awk 'BEGIN { system("sleep 1") }'""",
    *('export x; bash -c "sleep 1"', "export x; timeout 5 env a=1 sleep 1", '/bin/echo "$x"'),
]
FILTERS = [
    *("sort", "sort -u -k2", "sort -R", "tac", "tail -n 900000", "tail -c 12000000", "uniq", "rev"),
    *(
        "head -n -900000",
        "head -c -12000000",
        "shuf",
        "column -t",
        "tsort",
        "paste -s",
        "nl",
        "fmt",
    ),
    *(
        "fold -w 12000000",
        "cut -c2-",
        "tr a b",
        "od",
        "xxd",
        "base64",
        "strings",
        "expand",
        "wc -L",
    ),
    *(
        "sed -n 'H;$p'",
        "sed -z s/a/bb/g",
        "sed 's/.*/&&/'",
        "grep -B 900000 zz",
        "grep -o .",
        "rg a",
    ),
    *(
        "grep -f - wide",
        "grep -Ff - wide",
        "grep -E '[ab1]*1[0-9ab]{18}x|z.*z'",
        "grep -P '(.|a)*$'",
    ),
    *(
        "awk '{ a[NR] = $0 }'",
        "awk '{ s = s $0 }'",
        "awk -F '' '{ $1 = $1 } 1'",
        "xargs -s 9999999",
    ),
    *(
        "diff - lines",
        "diff -u wide -",
        "cmp - lines",
        "comm - lines",
        "join - lines",
        "patch -o - wide",
    ),
    *(
        "jq -Rs .",
        "jq -R 'explode | length'",
        "gzip",
        "dd bs=12M",
        "split -C 12M --filter cat",
        "bc",
    ),
    *(
        "csplit -s -f /tmp/p - /zz/",
        "file -",
        "numfmt",
        "bash",
        "cat -A",
        "tee",
        "hexdump -C",
        "factor",
    ),
]
OTHERS = [
    *("tar xOf zeros.tar.xz", "tar xOf zeros.tar.zst", "tar xOf zeros.tar.bz2", "tar cJf - lines"),
    *(
        "tar cjf - lines",
        "tar cf - --zstd lines",
        "zip - lines",
        "shuf -i 1-2000000",
        "seq -s , 9999999",
    ),
    *(
        "grep -E '(a{1,250}){1,250}b' lines",
        "echo '7^3000000' | bc",
        'expr "$x" : ".*"',
        'yes "$x"',
    ),
    """awk 'BEGIN { printf "%12000000s", "" }'""",
    "jq -n '[range(1000000)] | .[]'",
    """js -e 'const x = "a".repeat(2e7).split(""); setTimeout(() => x, 1000)'""",
    """python3 -c 'import time; x = "a" * 20000000; time.sleep(1)'""",
    *("python3 -c 'import time; time.sleep(1)'", "perl -e 'sleep 1'", "jq -n 'repeat(1)'"),
]
# Each holds on to what it has for a second: its input stalls, or its output does.
WORKS = [
    *(f"{{ {line}; sleep 1; }} | sleep 1" for line in SHELL),
    *(
        f"{{ cat {name}; sleep 0.5; }} | {tool} | sleep 1"
        for tool in FILTERS
        for name in ["lines", "wide"]
    ),
    *(f"{tool} | sleep 1" for tool in OTHERS),
]


def generate(dice: random.Random) -> str:
    return multiply(dice.choice(WORKS), dice.choice([4, 30, 150]))


def multiply(work: str, times: int) -> str:
    return f"cd /d; x=$(< wide); a=({{1..100000}}); for i in {{1..{times}}}; do {work} & done; wait"


def prepare(folder: Path) -> Path:
    """Writes the files that the lines read."""
    dice = random.Random(0)
    (folder / "lines").write_text(
        "".join(f"{dice.getrandbits(32):x} a{n}\n" for n in range(SIZE // 17))
    )
    (folder / "wide").write_text("a" * SIZE + "\n")
    (folder / "script").write_text("{ sleep 1\n" + ": a b\n" * 100_000 + "}\n")
    tar = io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w") as archive:
        member = tarfile.TarInfo("zeros")
        member.size = 40_000_000
        archive.addfile(member, io.BytesIO(bytes(member.size)))
    filters = [{"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 64 << 20}]
    (folder / "zeros.tar.xz").write_bytes(lzma.compress(tar.getvalue(), filters=filters))
    for suffix, words in [("zst", ["zstd", "--long=27"]), ("bz2", ["bzip2"])]:
        packed = subprocess.run(words, input=tar.getvalue(), capture_output=True, check=True)
        (folder / f"zeros.tar.{suffix}").write_bytes(packed.stdout)
    return folder


def judge(program: str | Path, folder: Path, line: str, timeout: float = 2.5) -> tuple[Any, float]:
    """Gives the result, and the most memory that was held, as a multiple of the limit."""
    mounts = {"/d": {"vfs": "disk", "mode": "read", "config": {"root": str(folder)}}}
    limits = {"memory": LIMIT, "timeout": timeout, "storage": "4MiB", "output": "1MiB"}
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as workspace:
        print(
            json.dumps({"mode": "exec", "mounts": mounts, "limits": limits}),
            file=workspace,
            flush=True,
        )
        result, peak = measure(program, workspace.name, line)
    return result, peak / LIMIT


def size_of(pid: int, file: str, name: str) -> int:
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/{file}").read_text().splitlines():
            if line.startswith(name):
                return int(line.split()[1]) << 10
    return 0


def descendants(pid: int) -> Iterator[int]:
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError):
                for child in Path(f"/proc/{pid}/task/{thread}/children").read_text().split():
                    yield int(child)
                    yield from descendants(int(child))


def has_memory_of_its_own(pid: int, program: str | Path) -> bool:
    """Until it starts its program, a spawned child is in its parent's memory."""
    with suppress(OSError):
        return not os.path.samefile(f"/proc/{pid}/exe", program)
    return True


def measure(program: str | Path, workspace: str, line: str) -> tuple[Any, int]:
    """Gives the result, and the most that shunt and its children held together."""
    words = [program, "-f", workspace, "--json"]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin
        assert process.stdout
        peaks, done = [0], threading.Event()

        def watch() -> None:
            while not done.wait(0.02):
                children = sum(
                    size_of(pid, "smaps_rollup", "Pss:")
                    for pid in descendants(process.pid)
                    if has_memory_of_its_own(pid, program)
                )
                peaks.append(children + size_of(process.pid, "status", "VmRSS:"))

        watcher = threading.Thread(target=watch)
        watcher.start()
        process.stdin.write(line.encode() + b"\n")
        process.stdin.flush()
        answer = process.stdout.readline()
        done.set()
        watcher.join()
        peaks.append(size_of(process.pid, "status", "VmHWM:"))
        process.terminate()
    return json.loads(answer), max(peaks)


def main(count: int = 1000, seed: int = 0) -> int:
    program = os.environ.get("SHUNT", "build/shunt")
    dice, failures = random.Random(seed), 0
    with tempfile.TemporaryDirectory() as folder:
        prepare(Path(folder))
        for _ in range(count):
            line = generate(dice)
            result, peak = judge(program, Path(folder), line)
            if peak >= 2:
                failures += 1
                print(
                    f"{peak:.1f} times the limit, status {result['exit_code']}: {line}", flush=True
                )
    print(f"{failures} of {count} lines took twice the limit")
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
