"""A long input is shared among the cores, and searched through filters. No answer may show that."""

import gzip
import os
import random
import subprocess

import pytest

# Each reads its standard input.
LINES = r"""
grep -c beta; grep -vc beta; grep -nb 'id=1[0-9] '; grep -vn '[aeé]'; grep -ciE 'поиск|GAMMA d'
grep -noE 'id=[0-9]+'; grep -nw -B2 -A1 id=77; grep -m 900 -n 東京; grep -cx ''; grep -zc 'a.b'
grep -nP '(?<=id=)9\d\b'; grep -niP '(?<!mma )BETA (?!été)\S+?id'; grep -cP 'xx|(?=ab)|be\.'
grep -c '^$'; grep -nE '^(al|be)'; grep -vnE 'ta$|(7|)x$'; grep -cP '\d(?= beta)'
grep -oP 'id=\K\d+'; grep --color=always -E '(al|be)[a-z]+ id'
grep -n -e last -e '^id=3'; grep -l last; grep -L absent; grep -cE '(beta) \1'
sed 's/id=\([0-9]*\)/<\1>/2'; sed -n '/東京.*id=5/p'; sed '/beta/d'; sed '/id=7/{s/a/A/g;y/b/B/}'
sed -e '/id=42/a after' -e '/id=43/i before'; sed -z 's/beta/B/g'; sed -n '$p;5000p'
sed s/last/end/
awk '/beta/ { print $2, NF }'; awk '{ $2 = "x" } NF > 6; END { print NR, $0, $2 }'
awk -F= -v OFS=: -v n=40 '$2 + 0 > n { printf "%.2f %s\n", $2 / 8, toupper($1) }'
awk '{ print 1 / ($0 != "fatal here") }' 2>&1; awk '{ print NR, length }'
awk -v RS='=' '{ print NF }'; awk '/id=7$/ { print NR, FNR }; END { print NR, $0 }'
awk '/fatal/ { getline }; END { print NR, $0 }'; awk -v RS='=' '/^7 / { print NR }'
awk '/BETA id=1/ { print NR }; END { print NF }' IGNORECASE=1; awk '/^$/ { print NR }'
awk '/^id=77/, /^$/ { print NR }'; awk '$0 ~ /id=9$/ { print NR }'; awk 'NR || /x/ { print NR }'
sed -n '/^beta id=1/,/^$/p'; awk '/^été/ { sub(/^été /, "-");print }'; sed 's/^al/X/g;s/^be/Y/2'
awk '/id=77/ { RS = RS == "=" ? ORS : "=" }; END { print NR }'; awk '/absent/; END { print $1 }'
awk '/id=7$/ { a++ } /^été/ { print NR } /x|^$/ { next } /id=77/; END { print a, NR, $0 }'
awk '/BETA id=1/ { print NR } /GAMMA id=2/ { IGNORECASE = NR < 9000 }' IGNORECASE=1
awk '/id=1$/ { sub(/1$/, 2) } /id=2$/ { print NR }'; awk '/id=1$/ { n++ } { m++ } END { print m }'
awk '{ n += NF } END { print n }'; awk '{ sub(/a/, "[&]") } !/id/ { next } 1'
cut -d' ' -f2,4-; cut -b3-9; cut -s -d= -f2; uniq -c
tr -d 'a\r'; tr -d a; tr -d '\n'; tr -cs a-z '\n'; tr -ds a ' '; tr a-z A-Z
wc | xargs; wc -l; wc -c; wc -w; wc -m; wc -L; tac; tac -b -s ta; cksum; base64
head -n 20001; tail -n +20001; tail -n 35000; tail -n 99999; tail -c 300000; tail -zn 1; cat -An
sort; sort -u; sort -t= -k2,2n -k1,1r; sort -s -k2,2; sort -fu; sort -V | cksum; gzip | gzip -d
"""
COMMANDS = [
    command
    for line in LINES.strip().splitlines()
    for command in line.replace("; END", ";END").split("; ")
]


def awkward_text(is_valid):
    dice = random.Random(1)
    words = "alpha beta gamma delta été ПОИСК поиск 東京 😀 a\u00a0b \t".split(" ")
    lines = []
    for _ in range(40_000):
        line = dice.choices(words, k=dice.randrange(8)) + [f"id={dice.randrange(100)}"]
        lines.append(" ".join(dice.sample(line, dice.randrange(len(line) + 1))).encode())
    lines[9000] = b"beta id=7 " * 30_000
    lines[15_000] += b"\r"
    lines[20_000] = b"\x01 \x7f" if is_valid else b"\xe6\x9d \xff"
    lines[30_000] = b"fatal here"
    return b"\n".join([*lines, b"the last"])


def script_for(commands, before="", after=""):
    return "".join(
        f"{before} {{ {line}; }} {after} >out/{n}; echo $? >>out/{n}\n"
        for n, line in enumerate(commands)
    )


def outputs(folder, commands):
    return {line: (folder / f"out/{n}").read_bytes() for n, line in enumerate(commands)}


def in_shunt(shunt, script, memory="512MiB"):
    (shunt.folder / "out").mkdir(exist_ok=True)
    mounts = "mounts: {/w: {vfs: disk, config: {root: .}}}"
    shunt.workspace(f"mode: write\n{mounts}\nlimits: {{memory: {memory}, timeout: 120}}")
    assert shunt.run(f"cd /w; cp in /tmp/in\n{script}", timeout=150).status == 0


def differing(one, other):
    return [line for line in one if one[line] != other[line]]


def assert_like_the_real_tools(shunt, commands):
    shunt.write("out/0", "")
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}
    script = script_for(commands, after="<in")
    subprocess.run(["bash", "-c", script], cwd=shunt.folder, env=environment, check=True)
    expected = outputs(shunt.folder, commands)
    for way in [("", "<in"), ("", "</tmp/in"), ("cat in |", "")]:
        in_shunt(shunt, script_for(commands, *way))
        assert (way, differing(expected, outputs(shunt.folder, commands))) == (way, [])


@pytest.mark.parametrize("is_valid", [True, False])
def test_the_tools_agree_with_gnu(shunt, is_valid):
    # GNU's grep and gawk have their own ideas of what is not text.
    commands = [line for line in COMMANDS if is_valid or not line.startswith(("grep", "awk"))]
    shunt.write("in", awkward_text(is_valid))
    assert_like_the_real_tools(shunt, commands)


def test_rg_agrees_with_ripgrep_beyond_the_first_megabyte(shunt):
    shunt.write("in", awkward_text(is_valid=True) * 3)
    pattern = r"'id=7\d\n\w+'"
    commands = [f"rg -U {one} {pattern}" for one in ["-c", "-n", "-nC1"]]
    commands += ["rg -U -n 'the last$'", "iconv -f utf-8 -t utf-16 | rg -n 'id=77 '"]
    patterns = ["(?i)GAMMA (?:beta|été)", "a.+?d{1,2}?e", "id=1}?7", "(?i)поиск id=9"]
    patterns += [r"^[\w\]]+ id=\d{2}$", r"ta\s\p{Han}|mma\b.\D", r"(?P<n>id)=4{0,1}2"]
    assert_like_the_real_tools(shunt, commands + [f"rg -no '{one}'" for one in patterns])


def test_many_lines_are_skipped_exactly(shunt):
    shunt.write("in", awkward_text(is_valid=True) * 4)
    counts = [50_001, 90_000, 160_000, 160_001, 160_002, 900_000]
    commands = [f"tail -n +{count}" for count in counts] + ["tail -zn +60000"]
    commands += [f"sed -n '7p;{count},+2{{=;p}}'" for count in counts]
    assert_like_the_real_tools(shunt, [*commands, "read -r; tail -n +70000", "sed -n '60000q'; wc"])


def test_sed_passes_over_only_lines_that_its_script_leaves_alone(shunt):
    dice = random.Random(5)
    starts = [
        "1",
        "300",
        "20000",
        "$",
        "/id=77/",
        "/fatal/",
        "/^$/",
        "/absent/",
        "9~5000",
        "/last/",
    ]
    ends = ["", "", "", ",700", ",$", ",/id=1$/", ",+2"]
    actions = [
        "p",
        "d",
        "=",
        "s/a/A/",
        "s//-/",
        "{n;p}",
        "{N;D}",
        "h",
        "G",
        "!d",
        "!s/b/B/",
        "{=;q}",
    ]

    def statement():
        address = dice.choice(starts) + dice.choice(ends)
        return dice.choice([address + dice.choice(actions)] * 5 + ["s/id=42/X/"])

    scripts = ["/fatal/h;" + ";".join(statement() for _ in range(1 + n % 3)) for n in range(60)]
    scripts += [statement().replace("//", "/e/") for _ in range(60)] + ["1d;s/a/b/", "1,3c new"]
    options = ["", "-n", "", "-n", "-s - in", "-n - in", "-z"]
    shunt.write("in", awkward_text(is_valid=True))
    commands = [f"sed -e '{script}' {dice.choice(options)} | cksum" for script in scripts]
    assert_like_the_real_tools(shunt, [*commands, "sed -n 5p; wc -c", "sed -n '5{p;q}'"])


AWK_STATEMENTS = """
n++; t += length / 7; c[$1]++; s[$2, NF] += 0.1; c[NF % 3]++; c[$NF] += t; last = $2; k = $1 NF
k = NF; c[k]++; t += k; k = k % 7 + 1; print k; print $1, v; split($0, p, "="); t += p[2] / 3
k = p[1]; match($0, /[0-9]+/); c[substr($0, RSTART, RLENGTH)]++; match($1, /a(.)/, p); delete p
n += $1 in known; n += $1 in c; known[$3]; t += length(known); n = 0; $2 = "x"; next; t += t > 9
p[1] += 2; last = unset; t += 1 / ($0 != "fatal here"); n += RLENGTH; t += NR % 2; OFS = NF
"""
AWK_CONDITIONS = """
/id=7/; NR > 1; FNR <= 3000; NR == FNR; NR != FNR; NF > 4; FNR == 20000; 2 < NR; $1 == v; n > 5000
/fatal/; NR < v; /id=1$/, /id=2$/; $2 in known; k == 3; (k = NF) > 5; split($0, p) > 2
"""
AWK_REPORT = """END {
    print n, last, k, RSTART, NR, $0, last < 5, n == ""; printf "%.17g\\n", t
    for (k in c) printf "%s %.17g\\n", k, c[k]; for (k in s) printf "%s %.17g\\n", k, s[k]
}"""


def test_awk_shares_out_only_what_it_can_put_together_again(shunt):
    dice = random.Random(int(os.environ.get("SHUNT_AWK_SEED", "3")))
    statements = AWK_STATEMENTS.strip().replace("\n", "; ").split("; ")
    conditions = [*AWK_CONDITIONS.strip().replace("\n", "; ").split("; "), *[""] * 9]

    def rule():
        action = "; ".join(dice.choices(statements, k=dice.randint(1, 3)))
        return f"{dice.choice(conditions)} {{ {action} }}"

    def command():
        rules = " ".join(rule() for _ in range(dice.randint(1, 2)))
        extra = dice.choice(["", "", "", "END { print p[1], length(known) }"])
        program = f'BEGIN {{ known["beta"] }} {rules} {AWK_REPORT} {extra}'
        return f"awk -v v=beta '{program}' {dice.choice(['', '- in'])} 2>/dev/null | cksum"

    commands = [command() for _ in range(200)]
    shunt.write("in", awkward_text(is_valid=True))
    assert_like_the_real_tools(
        shunt, [*commands, "awk '{ for (i = 0; i < 200; i++) t += 0.1 } END { print t }'"]
    )


def test_a_search_across_lines_skips_no_start_of_a_match(shunt):
    shunt.write("in", awkward_text(is_valid=True))
    patterns = [r"id=7\d\s+beta", r"id=3 (alpha\n|x)beta|id=44\D+", r"id=5[^a-z]+id", r"id=61?\n*"]
    patterns += [r"(?s)id=88.{9}", r"fatal here\n|\ndelta id=1$", r"(?i)ПОИСК id=2\d\W", "ta id=7 "]
    patterns += [r"id=9\d$|\z", r"fatal(?: here)?\n.*\n.*", r"\w+\n\S+ id=77", r"\n\nid=1\d"]
    patterns += [r"\d\n.*\n\w* ?beta id=3", r"^\n?id=42", r"\S*\s\n+id=5 ", r".\nthe last"]
    patterns += [r"\s+id=77", r"^\s*\n\s*beta id=7", r"\s*?\w+\nid=1\d", r" ?\s{2}id=3"]
    commands = [f"rg -Un '{one}'" for one in patterns]
    commands += [r"rg -UPn '(?<=id=1\n)beta \w+'", r"grep -Pzo 'id=7\d\n\K[a-z]+'"]
    assert_like_the_real_tools(shunt, commands)


def test_a_search_across_lines_does_not_show_where_its_pieces_end(shunt):
    shunt.write("in", awkward_text(is_valid=True))
    patterns = [r"\n\b.*\n^", r"(?s)fatal here.*the last", r"\s+id", r"\d$\n\b"]
    options = ["-c", "-nb", "-nB2", "-vn"]
    commands = [f"rg -U {how} '{one}'" for one in patterns for how in options]
    assert_like_the_real_tools(shunt, commands)
    # Versions of ripgrep differ in these.
    lines = r"""cd /w; rg -Uc '\A.*\n' in; rg -Uom 700 'id=1\d\n' in | wc -l
        rg -Uor '<$1>' 'id=(77)\nbe' in | uniq"""
    assert shunt.run(lines).out == "1\n700\n<77>\n"


def test_a_search_across_lines_ends_where_a_needed_text_is_absent(shunt):
    shunt.write("in", awkward_text(is_valid=True))
    patterns = ["[^~]*absent", "[^~]*fatal here", "(?s).*?id=77 beta", r"(?i)\s+ÉTÉ id=77\b"]
    assert_like_the_real_tools(shunt, [f"rg -Un '{one}'" for one in patterns])


def test_a_search_across_lines_need_not_hold_the_file(shunt):
    shunt.write("in", b"try:\n  pass\n" * 3_000_000 + b"try:\n\n  import x\n")
    shunt.workspace("mounts: {/w: {vfs: disk, config: {root: .}}}\nlimits: {memory: 16MiB}")
    assert shunt.run(r"rg -Un 'try:\s+import' /w/in | cut -d: -f1 | xargs").out == (
        "6000001 6000002 6000003\n"
    )


def test_grep_takes_a_long_list_of_texts(shunt):
    dice = random.Random(3)
    parts = ["a", "b", "ab", "é", "東", " ", ".", "_", "1", "23", "long_start_"]

    def lines(count, least, most):
        drawn = ("".join(dice.choices(parts, k=dice.randint(least, most))) for _ in range(count))
        return "\n".join(drawn)

    shunt.write("in", lines(30_000, 0, 9))
    shunt.write("list", lines(4000, 3, 8) + "\nab\n")
    shunt.write("plain", lines(4000, 4, 8).replace(".", ""))
    shunt.write("with-empty", lines(4000, 0, 5))
    commands = [f"grep -F {one} -f list" for one in ["-n", "-vc", "-nbo", "-nw", "-nx"]]
    shunt.write("patterns", lines(60, 3, 5).replace("23", "2*3"))
    commands += [
        "grep -nof patterns",
        "grep -nf plain",
        "grep -Ewnf plain",
        "grep -Fxvnf with-empty",
    ]
    assert_like_the_real_tools(shunt, [*commands, "grep -Fcf with-empty", "rg -nFf list"])


def test_sort_agrees_with_gnu_on_every_kind_of_key(shunt):
    dice = random.Random(4)
    parts = [*"0019.-~aZ_é\t ", "00", "e3", "K", "k", "M", "inf", "Feb", "dec", ".tar", "7" * 300]
    lines = ("".join(dice.choices(parts, k=dice.randrange(7))) for _ in range(20_000))
    shunt.write("in", "\n".join(lines))
    kinds = ["g", "h", "V", "M", "d", "i", "fV", "df", "dV"]
    options = ["", "-ru", "-s -k2", "-k2,2 -k1r"]
    assert_like_the_real_tools(
        shunt, [f"LC_ALL=C sort -{kind} {more}" for kind in kinds for more in options]
    )


def test_diff_settles_files_that_it_cannot_hold(shunt):
    for name, end in [("in", b"a\n"), ("same", b"a\n"), ("other", b"b\n")]:
        shunt.write(name, b"line\n" * 6_000_000 + end)
        shunt.write(f"{name}.bin", b"\0ine\n" * 6_000_000 + end)
    shunt.workspace("mounts: {/w: {vfs: disk, config: {root: .}}}\nlimits: {memory: 16MiB}")
    result = shunt.run("cd /w; diff -s in same; diff -q in other; diff in.bin other.bin")
    assert (result.status, result.out.splitlines()) == (
        1,
        [
            "Files in and same are identical",
            "Files in and other differ",
            "Binary files in.bin and other.bin differ",
        ],
    )


def test_what_is_read_whole_on_several_cores_is_in_order(shunt):
    text = awkward_text(is_valid=True)
    shunt.write("in", b"".join(text.replace(b"id=", b"%d=" % n) + b"\n" for n in range(9)))
    shunt.write("other", (shunt.folder / "in").read_bytes().replace(b"fatal", b"harmless"))
    assert_like_the_real_tools(shunt, ["diff - other", "rg -Un 'fatal here\\n.*'", "tac | cksum"])


def test_cp_gives_each_of_many_files_its_bytes_and_attributes(shunt):
    for n in range(90):
        file = shunt.write(f"t/{n % 2}/{n}", os.urandom(n**3))
        file.chmod(0o400 + n)
        os.utime(file, (n, n))
    os.link(file, shunt.folder / "t/1/linked")
    shunt.workspace("mounts: {/w: {vfs: disk, config: {root: .}}}")
    assert shunt.run("cd /w; cp -a t kept && cp -r t plain").status == 0

    def real(line, folder):
        return subprocess.check_output(["sh", "-c", line], cwd=shunt.folder / folder)

    listing = "stat -c '%n %a %h %Y' */*"
    assert real(listing, "kept") == real(listing, "t")
    assert real("cksum */*", "kept") == real("cksum */*", "plain") == real("cksum */*", "t")


def test_a_walk_gives_each_of_many_files_its_own_status(shunt):
    shunt.write("in", "")
    for n in range(900):
        shunt.write(f"t/{n % 3}/{n}" + "/deep/f" * (n % 41 == 0), "x" * n)
    (shunt.folder / "t/1/500l").symlink_to("../0/300")
    commands = ["find t ! -type d -printf '%p %s\\n'", "find -L t -type f -size -400c", "du -ab t"]
    commands += ["find t -name '*[1-9]' -type f -printf '%p %s\\n'"]
    assert_like_the_real_tools(shunt, [f"{line} | sort" for line in commands])


def test_find_sees_what_its_own_commands_have_changed(shunt):
    for n in range(200):
        shunt.write(f"t/{n:03}", "")
    in_shunt(shunt, "find t -type f -size 0 -print -name 100 -exec sh -c 'echo > t/101' ';' >out/0")
    assert (shunt.folder / "out/0").read_text().split() == [
        f"t/{n:03}" for n in range(200) if n != 101
    ]


def test_a_tree_gives_the_same_with_and_without_helpers(shunt):
    text = shunt.write("in", awkward_text(is_valid=True)).read_bytes()
    for n in range(120):
        content = text[n * 997 :][: [0, 50, 3000, 200_000][n % 4]]
        shunt.write(f"t/{n % 5}/{n}", content + [b"", b"\0beta\n", b"\n"][n % 3])
    shunt.write("t/2/bom", b"\xef\xbb\xbfbeta id=7\n")
    shunt.write("t/2/first", b"\xef\xbb\xbfid=71\n")
    shunt.write("t/2/wide", "東京\nid=72\n".encode("utf-16"))
    shunt.write("t/4/late", b"x\n" * 60_000 + b"id=70")
    shunt.write("t/4/unended", b"x\nid=73")
    shunt.write("t/3/locked", b"beta\n").chmod(0)
    options = ["-n", "-c", "-vc", "-l", "--files-without-match", "-o", "-nC1", "-m2", "-q"]
    commands = [
        f"{tool} {one} 'id=7[0-3]\\b' t 2>&1" for tool in ["grep -rE", "rg"] for one in options
    ]
    commands += ["rg -c --include-zero '^id=71' t 2>&1", "rg --stats -c id=70 t 2>&1 | grep bytes"]
    commands += ["rg --heading -n --column beta t in 2>&1", "grep -c beta t/*/* t t/1/none 2>&1"]
    commands += [f"rg -U {one} 'id=7[0-3]\\n' t 2>&1" for one in [*options, "-c --include-zero"]]
    commands += ["wc t/*/* 2>&1", "ls -l t/*/* t/4/none t/4/ 2>&1", "tar czf - t"]
    # Too little memory to work ahead.
    in_shunt(shunt, script_for(commands), memory="24MiB")
    alone = outputs(shunt.folder, commands)
    in_shunt(shunt, script_for(commands))
    assert differing(alone, outputs(shunt.folder, commands)) == []
    assert b"t/3/locked: Permission denied" in alone[commands[0]]


@pytest.mark.parametrize("size", [256 << 10, (256 << 10) + 1, 512 << 10, 1_000_000])
def test_other_programs_read_what_gzip_wrote_in_blocks(shunt, size):
    content = (awkward_text(is_valid=False)[:700_000] + random.Random(2).randbytes(300_000))[-size:]
    shunt.write("in", content)
    in_shunt(shunt, "gzip -1 <in >1.gz; gzip -9 -k in")
    for name in ["1.gz", "in.gz"]:
        assert gzip.decompress((shunt.folder / name).read_bytes()) == content


def test_a_hit_is_not_held_back_while_the_input_is_silent(shunt):
    line = "{ seq 400000; echo found; sleep 3; } | { timeout 2 grep -q found; echo $?; kill 0; }"
    assert shunt.run(line).out == "0\n"


def test_no_more_output_waits_for_silent_input_than_gnu_would_hold(shunt):
    line = """for tool in 'cut -c1-9' 'grep .' 'sed s/x/y/' 'awk 1' uniq; do
        { seq 9000; sleep 2; } | timeout 1 $tool | wc -c & done; wait"""
    assert [int(size) > 43893 - 4096 for size in shunt.run(line).out.split()] == [True] * 5


def test_rg_goes_past_a_late_nul_in_a_named_file(shunt):
    shunt.workspace("mode: write")
    line = r"{ seq 50000; printf 'a\0\n7x\n'; } >f; rg 7 f | tail -n 1; rg a f"
    assert (
        shunt.run(line).out == '7x\nbinary file matches (found "\\0" byte around offset 288895)\n'
    )


def test_rg_has_only_ascii_in_its_named_classes(shunt):
    assert shunt.run("echo ÉAé- | rg -o '[[:upper:]-]|[^[:alpha:]É]'").out == "A\né\n-\n"


def test_helpers_count_against_no_limit_of_jobs(shunt):
    shunt.workspace("mode: write\nlimits: {jobs: 1}")
    assert shunt.run("seq 900000 >f; grep -c 7 f; sort -r f | tail -n 1").out == "427608\n1\n"


def write_many_files(shunt):
    text = shunt.write("in", awkward_text(is_valid=True)).read_bytes()
    for n in range(300):
        size = 1_100_000 if n == 77 else [0, 50, 3000, 17_000][n % 4]
        shunt.write(f"t/{n % 3}/{n:03}", (text * 2)[n * 997 :][:size])
    shunt.write("t/1/100d/inner", "")
    (shunt.folder / "t/1/130l").symlink_to("../0/003")
    (shunt.folder / "t/1/160l").symlink_to("nowhere")


@pytest.mark.parametrize("kind", ["disk", "overlay"])
def test_many_operands_are_each_taken_in_their_turn(shunt, kind):
    write_many_files(shunt)
    tools = ["head -n2", "tail -n1", "cat", "wc -lc", "md5sum", "nl", "grep -ac id=7", "cut -b2"]
    tools += ["stat -c '%n %s %F'", "stat -Lc '%n %s'", "ls -d", "file -b --mime-type"]
    commands = [f"{tool} t/[01]/* t/none t/2/* t/0/003 2>/dev/null" for tool in tools]
    commands += ["jq -Rc '[input_filename, length]' t/0/* - t/2/* t/none t/0/003 <in 2>/dev/null"]
    commands += ["jq -Rn 'limit(3; inputs)' t/2/*", "rg -aj1 -c id=7 t/[02]/* t/0/003"]
    commands += ["chmod 640 t/[02]/* t/1/130l; stat -c %a t/[02]/*"]
    commands += ["cat t/0/* - t/2/* <in", "sed -sn '1p;$=' t/[02]/*", "sort t/[02]/*[159]"]
    commands += ["awk 'FNR == 1 { print FILENAME, n, NR }' t/0/* n=1 t/2/* 2>/dev/null"]
    commands += ["touch -d @7 t/[02]/* t/1/130l t/new; stat -c %Y t/[02]/* t/new"]
    script = script_for(commands).replace(">out/", ">$OUT/")
    shunt.write("out/0", "")
    mounts = f"/w: {{vfs: {kind}, config: {{root: .}}}}, /out: {{vfs: disk, config: {{root: out}}}}"
    shunt.workspace(f"mode: write\nmounts: {{{mounts}}}")
    shunt.run(f"cd /w; OUT=/out\n{script}")
    ours = outputs(shunt.folder, commands)
    (shunt.folder / "t/new").unlink(missing_ok=True)
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8", "OUT": "out"}
    subprocess.run(["bash", "-c", script], cwd=shunt.folder, env=environment, check=True)
    assert differing(ours, outputs(shunt.folder, commands)) == []


@pytest.mark.parametrize(
    "line",
    [
        "mkfifo ~/p; { sleep .2; echo new >t/150; } >~/p & cat t/0* t/1[0-4]* ~/p t/1[5-9]*",
        "{ sleep 0.2; echo new >t/150; } | cat t/0* t/1[0-4]* - t/1[5-9]*",
        """awk 'FILENAME == "t/149" { print "new" >"t/150"; close("t/150") } 1' t/*""",
        """awk 'FILENAME == "t/149" { system("echo new >t/150") } 1' t/*""",
        "sed '149e echo new >t/150' t/*",
    ],
)
def test_no_operand_is_read_before_what_changes_it(shunt, line):
    for n in range(200):
        shunt.write(f"t/{n:03}", "old\n")
    shunt.write("in", "")
    in_shunt(shunt, f"{line} >out/0")
    assert (shunt.folder / "out/0").read_text().split() == ["old"] * 150 + ["new"] + ["old"] * 49


def test_diff_holds_millions_of_short_lines_under_the_default_limits(shunt):
    result = shunt.run(
        "seq 3000000 >/tmp/a; sed '5~1000000s/$/x/' /tmp/a | diff /tmp/a - | grep '>'"
    )
    assert result.out.split() == [">", "5x", ">", "1000005x", ">", "2000005x"]
