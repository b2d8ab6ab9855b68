"""jq's in-process engine gives what libjq does, which a folder for modules brings into play."""

import os
import random
import re
import shlex
import shutil

import pytest

from harness.jq_filters import PATTERNS, TEXTS, jq_filter, record
from test_jq_parser import document

FILTER_COUNT = int(os.environ.get("SHUNT_JQ_FILTERS", "4000"))
WORKSPACE = """
    mode: write
    mounts: {/in: {vfs: disk, mode: write, config: {root: in}}}
    limits: {timeout: 600}"""


def outcomes(shunt, commands, jq="jq"):
    """The output, messages and status of each."""
    script = "".join(
        f"{line.replace('JQ', jq)} 2>&1; printf '\\35%d\\36' $?\n" for line in commands
    )
    shunt.write("in/script", script.encode())
    result = shunt.run("bash /in/script >/in/out", timeout=600)
    assert (result.status, result.err) == (0, "")
    return (shunt.folder / "in/out").read_bytes().split(b"\36")[:-1]


def assert_as_libjq(shunt, commands):
    """Returns the share of them that needs no worker."""
    shunt.workspace(WORKSPACE)
    sides = outcomes(shunt, commands), outcomes(shunt, commands, "jq -L /none")
    assert [row for row in zip(commands, *sides, strict=True) if row[1] != row[2]][:5] == []
    shunt.program = shutil.copy(shunt.program, shunt.folder / "without-workers")
    alone = outcomes(shunt, commands)
    return sum(not outcome.endswith(b"\035125") for outcome in alone) / len(commands)


def test_generated_filters(shunt):
    dice = random.Random(FILTER_COUNT)
    for n in range(50):
        shunt.write(f"in/{n}", f"{record(dice)}\n{record(dice)}\n".encode())
    options = ["-c", "-c", "-r", "", "-S", "-j --tab", "-e --indent 1"]
    commands = [
        f"JQ {dice.choice(options)} --arg given é --argjson x 1.0 --"
        f" {shlex.quote(jq_filter(dice))} /in/{dice.randrange(50)}"
        for _ in range(FILTER_COUNT)
    ]
    assert assert_as_libjq(shunt, commands) > 0.4


def test_generated_filters_on_all_inputs_at_once(shunt):
    dice = random.Random(FILTER_COUNT)
    for n in range(50):
        shunt.write(f"in/{n}", f"{record(dice)}\n{record(dice)}\n".encode())
    shapes = [
        *["[ALL | F]", "[ALL | (F)] | length", "[ALL.numbers[]?] | add", "[ALL][1] | F"],
        *["reduce (ALL | F) as $v ([]; [$v] + .)", "reduce ALL as $v ({}; .a = ($v | F))"],
        *["reduce ALL as $v (.; 1), 2", "[ALL, (F)]", "[ALL] | [ALL]", "[ALL | ALL]", "[ALL] + ."],
        *["[ALL + {}]", "[first(ALL)]", "[ALL.n], .", "{a: [ALL.s]}", "ALL | F", "[ALL[F]]"],
    ]
    commands = []
    for _ in range(FILTER_COUNT // 2):
        option, source = dice.choice([("-n", "inputs"), ("-s", ".[]")] * 9 + [("", "inputs")])
        text = dice.choice(shapes).replace("ALL", source).replace("F", jq_filter(dice))
        files = " ".join(f"/in/{dice.randrange(50)}" for _ in range(dice.randint(1, 2)))
        commands.append(f"JQ -c {option} --arg given é --argjson x 1.0 {shlex.quote(text)} {files}")
    assert assert_as_libjq(shunt, commands) > 0.3


def test_reduce_changes_in_place_only_what_nothing_else_holds(shunt):
    dice = random.Random(3)
    keys = ["($i % 3 | tostring)", '"k\\($i)"', '"a"', '"\\(length)"'] * 4 + ["$i", "null"]
    values = ["1", "$i", "[$i]", "{n: $i}", "length", "(.a // 0)", "null", "keys"] * 2
    values += [".", "[.]", "{old: .}", "$old", "empty", "(1, 2)"]
    edits = [".[K] = V", ".[K] += V", ".[K] |= V", ".[K].n += 1", ".[K][K] = V", ". + {(K): V}"]
    edits += [". + V", "del(.[K])", "del(.[K].n)", ".[K] //= V", "(V as $old | E | E)", "E | E"]
    edits += ["if $i % 2 == 0 then E else . end", "if $i == 2 then V else E end", "(.a // .)"]

    def expand(text):
        choices = {"K": keys, "V": values, "E": edits}
        return re.sub("[KVE]", lambda symbol: expand(dice.choice(choices[symbol[0]])), text)

    def command():
        step = expand("E")
        # A state that holds itself or its parts may double at each step.
        count = 4 if re.search(r"\.(?![\[\w])|\$old|\.a ", step.replace(". +", "")) else 40
        start = dice.choice(["{}", "$old", "null"])
        text = f"{{a: 1}} as $old | [reduce range({count}) as $i ({start}; {step}), $old]"
        return f"JQ -nc {shlex.quote(text)}"

    assert assert_as_libjq(shunt, [command() for _ in range(2000)]) > 0.4


def test_an_array_that_is_added_to_stays_as_it_was(shunt):
    grown = "reduce range(5) as $i ([]; . + [$i])"
    uses = ["(. + [7]), (. + [8]), .", "[. + ([7], [8, 9], [])]", ". + . + .", "[.[:2] + [7], .]"]
    uses += ["(. + [7]) as $a | (. + [8]) as $b | [$a + [1], $b + [2], $a]", ". + [.] | . + [.]"]
    assert assert_as_libjq(shunt, [f"JQ -nc '{grown} | {use}'" for use in uses]) == 1


def test_raw_lines(shunt):
    dice = random.Random(2)
    pieces = [b"1", b"2", b"a,b", b"\n", b"\n", b"7\n", b"\r\n", "é".encode()] * 5
    pieces += [b"\xef\xbb\xbf", b"\xff", b"\0", b"x" * 4094, "é".encode() * 3000]
    for n in range(300):
        shunt.write(f"in/{n}", b"".join(dice.choices(pieces, k=dice.randrange(12))))
    uses = ["-R .", "-R '., tonumber'", "-Rs .", "-Rs 'length, .[]'", "-Re 'select(. == \"7\")'"]
    uses += ["-Rnc '[inputs | split(\",\")]'", "-Rn '[inputs | tonumber] | add'", "-Rn ."]
    commands = []
    for _ in range(1000):
        files = " ".join(f"/in/{dice.randrange(305)}" for _ in range(dice.randint(1, 3)))
        words = dice.choice(uses)
        commands.append(dice.choice([f"JQ {words} {files}", f"cat {files} 2>&- | JQ {words}"]))
    assert assert_as_libjq(shunt, commands) > 0.3


def test_each_pattern_on_each_text(shunt):
    commands = [
        f"""JQ -nc '"{text}" | test("{pattern}"; "{flags}"), gsub("{pattern}"; "_"; "{flags}")'"""
        for pattern in PATTERNS
        for text in [*TEXTS, r"\n", r"b\n\n", r"a\rb\r\n"]
        for flags in ["", "i"]
    ]
    assert assert_as_libjq(shunt, commands) > 0.3


def test_damaged_input_in_several_files(shunt):
    dice = random.Random(1)
    for n in range(400):
        scrap = dice.choice(["", "1", "2 ", '"a"', "[", "]", "null\n"])
        text = dice.choice([document(dice), document(dice), scrap, record(dice, 1)])
        shunt.write(f"in/{n}", text.encode().replace(b"\xa9", dice.choice([b"\xa9", b"\xff"])))
    commands = []
    for _ in range(1000):
        files = " ".join(f"/in/{dice.randrange(410)}" for _ in range(dice.randint(1, 4)))
        words = dice.choice(
            ["-c .", "-cs .", "-e 'arrays | .[0]'", "-c '1, .a'", "-s 'map(.a)'", "-n '[inputs]'"]
        )
        commands.append(dice.choice([f"JQ {words} {files}", f"cat {files} 2>&- | JQ {words}"]))
    assert assert_as_libjq(shunt, commands) > 0.1


def test_long_inputs_with_something_odd_in_the_middle(shunt):
    rows = [f'{{"n": {n}, "name": "é{n % 97}", "pad": "{"x" * (n % 50)}"}}' for n in range(30_000)]
    odd_rows = {
        "clean": rows[20_000],
        "damaged": '{"n": 1,, "a": 2}',
        "spread": '{"n":\n' + "\n" * 200_000 + "7}",
        "text": '{"n": "seven"}',
        "long": f'{{"n": 1, "name": "{"y" * 400_000}"}}',
        "marked": "\n".join(["\ufeff{}"] * 40_000),
        "bare": "7 8\n9",
    }
    for name, row in odd_rows.items():
        shunt.write(f"in/{name}", "\n".join([*rows[:20_000], row, *rows[20_000:]]))
    shunt.write("in/crlf", "\r\n".join([*rows, '{"n": []}\n']))
    shunt.write("in/one-line", "".join([*rows, '{"n": []}', *rows]))
    shunt.write("in/pretty", "\n".join([*rows, '{"n": []}', *rows]).replace(",", ",\n"))
    uses = ["-r '.name, .n + 1'", "'range(.n % 2)'", "-cs 'group_by(.name)[] | map(.n) | add'"]
    uses += ["-nc '[inputs | {name, n: (.n + 1)}]'", "-R 'fromjson | .n + 1'", "-Rs length"]
    commands = [
        line
        for name in [*odd_rows, "crlf", "one-line", "pretty"]
        for words in uses
        for line in [f"JQ {words} /in/clean /in/{name}", f"cat /in/{name} | JQ {words}"]
    ]
    summed = [
        f"{{ {line} 2>&1; echo $? >/status; }} | cksum; (exit $(</status))" for line in commands
    ]
    assert assert_as_libjq(shunt, summed) > 0.3


@pytest.mark.parametrize(
    ("words", "printed"),
    [
        ("-n 'reduce range(20000) as $i ({}; .a[$i | tostring] = $i) | .a | length'", "20000"),
        ("-n 'reduce range(300) as $i (1; [.]) | flatten[]'", "1"),
        ("-n 'limit(1; range(1e12))'", "0"),
        ("""-n --arg a "$(printf %17000000s)" '$a | length'""", "17000000"),
    ],
)
def test_what_is_too_large_for_the_engine_goes_to_libjq(shunt, words, printed):
    result = shunt.run(f"jq {words}")
    assert (result.out, result.status) == (f"{printed}\n", 0)


def test_inputs_may_be_larger_than_the_memory(shunt):
    shunt.workspace("limits: {memory: 64MiB}")
    rows = """awk 'BEGIN { for (n = 0; n < 400000; n++) printf "[%d, \\"%300s\\"]\\n", n, "" }'"""
    result = shunt.run(f"{rows} | jq -n 'reduce inputs[0] as $n (0; . + $n)'")
    assert (result.out, result.status) == (f"{sum(range(400_000))}\n", 0)


def test_own_definitions_replace_builtins(shunt):
    line = "export HOME=/tmp; jq -n '[1] | length'; echo 'def length: 7;' >~/.jq; jq -n length"
    assert shunt.run(line).out == "1\n7\n"


@pytest.mark.parametrize(
    "work", ["range(1e6) as $a | range(1e6) | empty", "reduce range(99) as $i (1; [., .]) | . == ."]
)
def test_the_time_limit_holds(shunt, work):
    shunt.workspace("limits: {timeout: 0.2}")
    assert shunt.run(f"jq -n '{work}'").status == 124


def test_a_kept_pattern_of_libjq_keeps_its_flags_apart(shunt):
    line = """jq -nc '[range(2) as $round | ("a", "b", "c", "d", "e") as $one | "aB" |
        test($one), test($one; "i"), (try test("(") catch null)] | map(select(. != null))'"""
    once = "true,true,false,true" + ",false" * 6
    assert shunt.run(line).out == f"[{once},{once}]\n"


def test_endless_output_from_one_of_many_lines_flows(shunt):
    work = "select(.[0] == 80000) | range(1e5) | range(1e5) | 7"
    assert shunt.run(f"seq -f '[%g]' 90000 >/tmp/f; jq '{work}' /tmp/f | head -n 2").out == "7\n7\n"


def test_results_are_not_held_back_while_the_input_is_silent(shunt):
    line = """seq -f '[%g]' 90000 >/tmp/f; { cat /tmp/f; printf '[7'; sleep 5; } | jq '.[0]' |
        { timeout 3 grep -qx 90000; echo $?; kill 0; }"""
    assert shunt.run(line).out == "0\n"
