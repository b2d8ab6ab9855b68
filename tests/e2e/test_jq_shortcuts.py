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
