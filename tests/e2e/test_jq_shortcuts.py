"""shunt sorts jq's plain keys itself, and keeps compiled patterns. The answers are libjq's."""

import random

KEYS = {
    "numbers": ["0", "-0", "1", "1.0", "1e0", "-2.5", "7", "1e1000", "-1e1000", "5e-324", "100"],
    "close numbers": ["1", "1.00000000000000000001", "9007199254740993", "9007199254740992"],
    "texts": ['""', '"a"', '"a\\u0000"', '"é"', '"abcdefgh"', '"abcdefgh\\u0000"', '"abcdefghz"'],
    "scalars": ["null", "true", "false", "3", '"3"', "-1"],
    "anything": ["nan", "1", "[]", "[1]", "{}", '"a"'],
}


def test_plain_keys_sort_as_nested_ones_do(shunt):
    dice = random.Random(1)
    for name, keys in KEYS.items():
        rows = (f"[{dice.choice(keys)}, {dice.choice(keys)}, {n}]" for n in range(200))
        shunt.write(f"in/{name}", f"[{','.join(rows)}]")
    shunt.workspace("mounts: {/in: {vfs: disk, config: {root: in}}}")
    uses = [f"{verb}_by(KEY)" for verb in ["sort", "group", "unique"]]

    def run(filters):
        result = shunt.run(f"jq -c '{', '.join(filters)}' /in/*")
        assert result.status == 0
        return result.out

    for key in [".[0]", ".[0], .[1]", ".[0] | numbers", "empty"]:
        plain = run(use.replace("KEY", key) for use in uses)
        assert plain == run(use.replace("KEY", f"[{key}]") for use in uses)
    assert run(["(map(.[0]) | sort, unique)", "(map(.[:2]) | sort)"]) == run(
        ["(map(.[0]) | sort_by([.]), unique_by([.]))", "(map(.[:2]) | sort_by([.]))"]
    )


def test_a_kept_pattern_keeps_its_flags_apart(shunt):
    line = """jq -nc '[range(2) as $round | ("a", "b", "c", "d", "e") as $one | "aB" |
        test($one), test($one; "i"), (try test("(") catch null)] | map(select(. != null))'"""
    once = "true,true,false,true" + ",false" * 6
    assert shunt.run(line).out == f"[{once},{once}]\n"


def test_lines_give_the_same_on_several_workers_as_on_one(shunt):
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
    shunt.write("in/ends badly", "\r\n".join([*rows, '{"n": []}\n']))
    # The name of a builtin that reads further keeps a filter on one worker.
    loop = """for f in /in/*; do for filter in '.n + 1' . '.name | debug' 'bad(' 'range(.n % 2)'; do
        jq -r "$filter {0}" "$f" 2>/err | cksum; echo "$PIPESTATUS"; grep -v '#' /err | cksum
        done; cat "$f" | jq -c "{{n: (.n + 1)}} {0}" 2>&1 | cksum; done"""
    shunt.workspace("mode: write\nmounts: {/in: {vfs: disk, config: {root: in}}}")
    several, one = (shunt.run(loop.format(word)).out for word in ["# other", "# input"])
    assert several == one
    assert {"0", "3", "5"} <= set(one.split("\n"))


def test_endless_output_from_one_of_many_lines_flows(shunt):
    line = "seq -f '[%g]' 90000 >/tmp/f; jq 'select(.[0] == 80000) | repeat(7)' /tmp/f | head -n 2"
    assert shunt.run(line).out == "7\n7\n"


def test_results_are_not_held_back_while_the_input_is_silent(shunt):
    line = """seq -f '[%g]' 90000 >/tmp/f; { cat /tmp/f; printf '[7'; sleep 5; } | jq '.[0]' |
        { timeout 3 grep -qx 90000; echo $?; kill 0; }"""
    assert shunt.run(line).out == "0\n"
