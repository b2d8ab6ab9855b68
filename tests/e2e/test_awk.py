"""awk agrees with gawk on generated programs and input, and keeps to limits and policies."""

from shlex import quote

import pytest

from harness.generated import SEED, Generator, differences

WORDS = "0 1 2 10 -3 2.5 1e2 007 +4 .5 a b ab é 3x A 1000000 -0".split()
ATOMS = ["$1", "$2", "$3", "$NF", "NF", "NR", "x", "y", "a[$1]", "2", "0.5", '"a"', '"10"', '""']
FORMS = [
    *[
        f"({{}} {symbol} {{}})"
        for symbol in ["+", "-", "*", "<", "<=", "==", "!=", ">", "&&", "||"]
    ],
    *["({} {})", "({} % 7)", "({} / 4)", "(!{})", "(-{})", "({} ? {} : {})", "({} in a)"],
    *["({} ~ /^[0-9]/)", "length({})", "int({})", "substr({}, {}, 2)", "toupper({})"],
]
STATEMENTS = [
    *["x = {}", "y += {}", "x = x {}", "a[$1] = {}", "a[$2] += {}", "$2 = {}", "$5 = {}"],
    *["if ({}) y++; else NF = 2", "if ({}) delete a[$1]", "print {}, {}", 'y = f(+{}, {} "")'],
]


@pytest.fixture
def generator():
    return Generator(SEED)


def awk(program, operands="in"):
    return f"awk {quote(program)} {operands}"


def table(generator, lines):
    rows = [" ".join(generator.choices(WORDS, k=generator.randrange(5))) for _ in range(lines)]
    return "printf '%s\\n' " + " ".join(map(quote, rows)) + " > in"


def fill(generator, forms, depth):
    form = generator.choice(forms)
    return form.format(*(expression(generator, depth) for _ in range(form.count("{}"))))


def expression(generator, depth):
    if depth == 0 or generator.random() < 0.25:
        return generator.choice(ATOMS)
    return fill(generator, FORMS, depth - 1)


def test_programs(generator):
    commands = []
    for _ in range(100):
        body = "; ".join(fill(generator, STATEMENTS, 2) for _ in range(4))
        rule = f"{{ {body}; print x, y, NF, $0, length(a); x = substr(x, 1, 9) }}"
        commands.append(awk("function f(p, q) { return p < q ? p : q } BEGIN { a[0] = 1 } " + rule))
    assert differences([table(generator, 25)], commands) == []


def test_fields_and_records(generator):
    long_lines = "\n".join(generator.text(15).replace("\n", "") for _ in range(9))
    setup = [generator.write("in", 40), f"echo {quote(long_lines)} > long"]
    show = '{ printf "%s|%d", $2, NF; for (i = 1; i <= NF; i++) printf "<%s>", $i; print RT }'
    commands = []
    for _ in range(100):
        fs = generator.choice([" ", "a", ".", "", "[ab]+", "a|1", " +", "b*", "é"])
        rs = generator.choice(["\\n", "\\n", "", "c", "1+", "\\n_?"])
        commands.append(awk(show, f"FS={quote(fs)} RS={quote(rs)} in long"))
    assert differences(setup, commands) == []


def test_substitutions(generator):
    commands = []
    for _ in range(100):
        # gawk splits a character at an empty match, so each expression has to take something.
        regex = f"/{generator.choice('abc')}{generator.sequence(1)}/"
        calls = f'match($0, {regex}), RLENGTH, split($0, p, {regex}), gensub({regex}, "-", 2)'
        commands.append(awk(f'{{ print {calls}, gsub({regex}, "<&>"); print }}'))
    assert differences([generator.write("in", 40)], commands) == []


def test_printf(generator):
    commands = []
    for _ in range(100):
        flags = generator.maybe("-", "+", " ", "0", chance=0.6) + generator.maybe(
            "1", "9", chance=0.6
        )
        conversion = flags + generator.maybe(".1", ".4") + generator.choice("dsfegxo")
        commands.append(awk(f'{{ printf "%{conversion}|", $1 }}'))
    assert differences([table(generator, 40)], commands) == []


def test_the_order_of_keys(generator):
    keys = ["r(50)", "r(9000)", "r(1e8)", "-r(500)", '"k" r(9000)', "r(99) / 2", 'r(9) SUBSEP "é"']
    commands = []
    for seed in range(60):
        first, second = generator.choices(keys, k=2)
        count = generator.choice([5, 40, 400, 1500])
        program = f"""
            function r(n) {{ return int(rand() * n) }}
            BEGIN {{
                srand({seed})
                for (i = 0; i < {count}; i++) a[r(4) ? {first} : {second}]
                for (k in a) printf "%s ", k
            }}"""
        commands.append(awk(program))
    assert differences([], commands) == []


@pytest.mark.parametrize(
    ("key", "program"),
    [
        ("timeout", "BEGIN { while (1); }"),
        ("timeout", "function f(n) { return n ? f(n - 1) + f(n - 1) : 0 } BEGIN { f(99) }"),
        ("timeout", 'BEGIN { while ("yes" | getline); }'),
        ("timeout", 'BEGIN { print | "sleep 100" }'),
        ("memory", "function f() { f() } BEGIN { f() }"),
        ("memory", 'BEGIN { for (s = "a"; ; s = s s); }'),
        ("memory", "BEGIN { for (;;) a[i++] }"),
        ("memory", 'BEGIN { x = sprintf("%*d", 1e12, 1) }'),
        ("memory", "BEGIN { $1e15 = 1 }"),
        ("memory", 'BEGIN { RS = "ab"; getline < "/dev/zero" }'),
        ("depth", "BEGIN { x = " + "(" * 50_000 + "1" + ")" * 50_000 + " }"),
        ("depth", 'function c(i, v, j, w) { asort(a, b, "c") } BEGIN { a[1]; a[2]; c() }'),
    ],
    ids=lambda text: text[:40],
)
def test_a_runaway_program_names_its_limit(shunt, key, program):
    shunt.workspace(f"limits: {{timeout: {0.2 if key == 'timeout' else 30}, memory: 32MiB}}")
    result = shunt.run(awk(program, ""))

    assert result.status == (124 if key == "timeout" else 125)
    assert f"(limits.{key})" in result.err


def test_the_policy_sees_files_and_commands(shunt):
    line = awk('{ print > "out"; getline < "side"; system("rm x") }', "n=1 in")
    command, inner = shunt.explain(line)["ctx"]["commands"]

    assert (command["reads"], command["writes"]) == (["/in", "/side"], ["/out"])
    assert inner["words"] == ["rm", "x"]
    assert not command["dynamic"]
    for unknown in "{ system($1) }", "{ print > $1 }", "{ $1 | getline }":
        assert shunt.explain(awk(unknown))["ctx"]["dynamic"]
    assert shunt.explain("awk -i inplace 1 in")["ctx"]["commands"][0]["writes"] == ["/in"]


def test_a_failed_edit_in_place_leaves_the_file(shunt):
    result = shunt.run("cd /tmp; seq 0 2 > f; awk -i inplace '{ print 1 / (2 - $1) }' f; ls; cat f")

    assert result.out == "f\n0\n1\n2\n"
