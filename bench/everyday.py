"""Everyday lines of many shapes, as whole processes, each against the fastest tool that runs it."""

import json
import random
import re
import shutil
import sysconfig
from pathlib import Path

from against_peers import Bench, mean
from compare import Times, duration, ratio, time_all
from products import Product, Program
from report import print_head, print_row, value_of

# Output goes through a checksum, which both sides pay for, or it would be most of the work.
LINES = r"""
grep -c 'ms=1499' big.log
grep -c INFO big.log
grep -vc INFO big.log
grep -ci 'Timeout' big.log
grep -n ERROR big.log | cksum
grep -cE 'items/[0-9]{2} ok' big.log
grep -cE 'user=[a-z]{2}[0-9]+ path' big.log
grep -cE 'ERROR|WARN' big.log
grep -cE '[0-9]{5} (retry|cached)' big.log
grep -oE 'ms=[0-9]+' big.log | cksum
grep -cw bo17 big.log
grep -cP '(?<=ms=)1[0-9]{3}$' big.log
grep -oP 'user=\K\w+' big.log | cksum
grep -cFf ids.txt big.log
grep -cwFf names.txt code.txt
grep -cxFf numbers.txt numbers.txt
grep -C2 'ms=777$' big.log | cksum
grep -cE '^\s*(def|class) \w+' code.txt
grep -cE '[A-Z][a-z]+Error' code.txt
grep -c '^$' code.txt
grep -c 'größe' prose.txt
grep -ci 'ПОИСК' prose.txt
grep -cE '東京|北京' prose.txt
grep -r 'import socket' source | sort | cksum
grep -rnE 'TODO|FIXME' source | sort | cksum
grep -rli deprecated --include='*.py' source | sort | cksum
grep -rc self source | sort | cksum
grep -rn import source | head -n 20 | wc -l
rg -l 'asyncio' source | sort | cksum
rg -n 'def \w+_async' source | sort | cksum
rg -ic 'error.*TIMEOUT' big.log
rg -c '\w+Exception\d*' code.txt
rg -Uc 'try:\n\s+import' code.txt
rg --files source | sort | cksum
find source -name '*.py' -exec wc -l {} + | sort | grep -v total | cksum
find source -type f -size +20k | sort | cksum
find tree -name '*.txt' | xargs cat | wc -c
ls -R tree | cksum
du -a tree | wc -l
cp -r source copy; rm -r copy
mkdir copy; tar cf - source | tar xf - -C copy; rm -r copy
sed -n '600000,600010p' big.log
sed -n '/ERROR.*timeout/p' big.log | cksum
sed 's/[0-9]\+/N/g' head.log | cksum
sed -E 's/.*user=([a-z]+).*/\1/' head.log | cksum
sed '/^\s*#/d' code.txt | cksum
sed 's/ü/ue/g' prose.txt | cksum
awk '/ERROR/ { print $3, $6 }' big.log | cksum
awk -F, '{ s += $4 } END { print int(s / NR) }' table.csv
awk -F, '$3 == "Oslo" && $4 > 500' table.csv | cksum
awk '{ n[$3]++ } END { for (k in n) print k, n[k] }' big.log | sort | cksum
awk '!seen[$0]++' code.txt | cksum
awk 'NF > 12 { n++ } END { print n }' code.txt
awk -F, '{ printf "%s %.1f\n", $2, $4 / 3 }' table.csv | cksum
sort -u code.txt | cksum
sort -t, -k5,5n -k4,4nr table.csv | cksum
sort -t, -k2,2 table.csv | cksum
sort -rn numbers.txt | cksum
sort prose.txt | cksum
sort -V numbers.txt | cksum
sort -t, -k4,4g table.csv | cksum
cut -d' ' -f3 big.log | sort | uniq -c | sort -rn | head -n 3
cut -d, -f2,4 table.csv | cksum
cut -c1-19 big.log | uniq | wc -l
tr -cs 'A-Za-z' '\n' < code.txt | cksum
tr -d '\r' < table.csv | cksum
wc -l big.log
wc -w prose.txt
wc -m prose.txt
head -n 500000 big.log | tail -n 3
tail -n +500000 big.log | cksum
tail -n 100000 big.log | cksum
cat -n code.txt | cksum
tac code.txt | cksum
paste -d, numbers.txt numbers.txt | cksum
diff -u code.txt edited.txt | tail -n +3 | cksum
cat big.log | cmp - big.log
sha256sum big.log
base64 code.txt | cksum
gzip -c code.txt | gzip -dc | cksum
tar czf - source | tar tzf - | sort | cksum
jq -c 'select(.score > 90) | {id, city}' records.jsonl | cksum
jq -c 'select(.score > 90)' records.jsonl | head -n 3
jq -r '.[] | select(.score == 7) | .id' records.json | cksum
""".strip().splitlines()

# Here the work is to reach thousands of small files or directories, or to run a search that looks
# around.
HARD_LINES = r"""
head -qn1 tree/*/*/* | cksum
sed -n 1p tree/*/*/* | cksum
awk 'FNR == 1' tree/*/*/* | cksum
md5sum tree/*/*/* | cksum
stat -c %s tree/*/*/* | cksum
grep -c the tree/*/*/* | sort | cksum
rg -c the tree | sort | cksum
find packages -name '*.js' | sort | cksum
ls -R packages | cksum
du -s packages
grep -rl m61 packages | sort | cksum
wc -c packages/*/lib/*/index.js | cksum
find packages -type f | head | wc -l
file --mime-type source/*.py | cksum
rg -UPc '(?s)def.*?(?=\nclass)' code.txt
rg -UPo '(?s)def \w+\(.*?(?=\n\S)' code.txt | cksum
grep -Pzo '(?s)(?<=class ).*?(?=\nclass)' code.txt | cksum
""".strip().splitlines()

LOOPS = [
    "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done; echo $i",
    "n=0; for w in $(seq 100000); do case $w in *7) n=$((n + 1));; esac; done; echo $n",
    "n=0; while IFS=, read -r a b c; do n=$((n + ${#b})); done < <(head -n 50000 table.csv);"
    " echo $n",
    'declare -A h; for i in {1..50000}; do h[k$((i % 999))]+=x; done; echo "${#h[@]}"',
]

MOUNTS = ["disk", "overlay"]

# Where ripgrep takes the same words as grep, once these letters are gone.
LIKE_RIPGREP = re.compile(r"grep -([a-zA-Z0-9]*) ?")


def write_tables(folder: Path, dice: random.Random) -> None:
    cities = ["Oslo", "Lima", "Kyoto", "Accra", "Perth", "Zürich"]
    rows = [
        (n, f"user{dice.randrange(10**5)}", dice.choice(cities), dice.random() * 1000, n % 89)
        for n in range(400_000)
    ]
    (folder / "table.csv").write_text("".join("%d,%s,%s,%.2f,%d\r\n" % row for row in rows))  # noqa: UP031
    (folder / "numbers.txt").write_text("".join(f"{dice.randrange(10**9)}\n" for _ in rows))
    records = ({"id": n, "name": name, "city": at, "score": k + 9} for n, name, at, _, k in rows)
    (folder / "records.jsonl").write_text(
        "".join(json.dumps(next(records)) + "\n" for _ in range(100_000))
    )
    (folder / "ids.txt").write_text(
        "".join(f"/{n} \n" for n in dice.sample(range(10**4, 10**5), 1000))
    )


def write_source(folder: Path, dice: random.Random) -> None:
    """The source code is that of the running Python's library."""
    library = Path(sysconfig.get_path("stdlib"))
    lines: list[str] = []
    for path in sorted(library.rglob("*.py")):
        if "site-packages" not in path.parts and "test" not in path.parts:
            text = path.read_text(errors="replace")
            copy = folder / "source" / path.relative_to(library)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(text)
            lines += text.splitlines(keepends=True)
    (folder / "code.txt").write_text(code := "".join(lines))
    names = sorted(set(re.findall(r"def (\w{6,})", code)))
    (folder / "names.txt").write_text("\n".join(dice.sample(names, 1000)) + "\n")
    for _ in range(200):
        lines[dice.randrange(len(lines))] = "edited\n"
    (folder / "edited.txt").write_text("".join(lines))


def write_packages(folder: Path, dice: random.Random) -> None:
    """As in node_modules, there are nearly as many directories as files."""
    for n in range(500):
        for name in ["package.json", "lib/core/index.js", "lib/util/index.js", "README.md"]:
            path = folder / f"packages/m{n}" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f'require("m{dice.randrange(500)}")\n' * dice.randrange(1, 40))


def write_files(folder: Path) -> None:
    dice = random.Random(2)
    write_tables(folder, dice)
    write_source(folder, dice)
    words = "der über Straße schön и это найти текст の です 大阪 été déjà the of".split() * 40
    words += ["größe", "поиск", "東京"]
    (folder / "prose.txt").write_text(
        "".join(" ".join(dice.choices(words, k=12)) + "\n" for _ in range(200_000))
    )
    write_packages(folder, dice)


def rivals_of(line: str) -> dict[str, str]:
    """The line as each rival takes it."""
    rivals = {"ripgrep" if line.startswith("rg ") else "GNU": line}
    if line.startswith("awk "):
        rivals["mawk"] = f"m{line}"
    if (grep := LIKE_RIPGREP.match(line)) and "--include" not in line:
        letters = re.sub("[Er]", "", grep[1])
        rivals["ripgrep"] = f"rg {letters and '-'}{letters} {line[grep.end() :]}"
    return rivals


def time_line(bench: Bench, line: str) -> tuple[dict[str, Times], str, Times]:
    """shunt's times on each mount, and the name and times of the fastest rival that is right."""
    products: dict[str, Product] = {
        name: Program("bash", "-c", text, cwd=bench.data) for name, text in rivals_of(line).items()
    }
    program = str(Path(shutil.which(bench.program) or "").resolve())
    for mount in MOUNTS:
        options = ["-f", f"everyday-{mount}.yaml", "-c", f"cd /data; {line}"]
        products[mount] = Program(program, *options, cwd=bench.data)
    times = time_all(products, "")
    own = {mount: times.pop(mount) for mount in MOUNTS}
    right = [name for name in times if not isinstance(times[name], str)]
    fastest = min(right, key=lambda name: value_of(ratio(times[name], own["disk"])))
    return own, fastest, times[fastest]


def everyday(bench: Bench) -> None:
    if not (bench.data / "prose.txt").exists():
        write_files(bench.data)
    for mount in MOUNTS:
        mounts = f"mounts: {{/data: {{vfs: {mount}, config: {{root: .}}}}}}"
        (bench.data / f"everyday-{mount}.yaml").write_text(f"mode: write\n{mounts}")
    columns = ["shunt", "The fastest rival", "Its time ÷ shunt's", "The same on a new overlay"]
    print_head("Everyday lines", "Line", *columns)
    ratios: dict[str, dict[str, float]] = {mount: {} for mount in MOUNTS}
    for line in LINES + HARD_LINES + LOOPS:
        own, rival, theirs = time_line(bench, line)
        gains = {mount: ratio(theirs, own[mount]) for mount in MOUNTS}
        print_row(f"`{line}`", duration(own["disk"]), rival, *gains.values())
        for mount, gain in gains.items():
            ratios[mount][line] = value_of(gain)
    tools, hard, loops = (
        [ratios["disk"][line] for line in lines] for lines in (LINES, HARD_LINES, LOOPS)
    )
    on_overlay = [ratios["overlay"][line] for line in LINES]
    bench.report.at_least("everyday lines, over the fastest rival: geometric mean", 3, mean(tools))
    bench.report.at_least("everyday lines, over the fastest rival: the least", 1, min(tools))
    bench.report.at_least("the same on a new overlay: geometric mean", 2, mean(on_overlay))
    bench.report.at_least("hard lines, over the fastest rival: the least", 1, min(hard))
    bench.report.at_least("everyday loops, over bash: the least", 10, min(loops))
