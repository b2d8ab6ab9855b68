"""jq's quick parser gives what libjq's own does, which takes over at a bare number."""

import json
import random

ATOMS = [0, -1, 1.50, 1e300, 10**30, "", "a", "é", 'q"\\\n\u0001😀', "x" * 5000, None, True, False]
DAMAGE = [
    *'{}[],:"\\ \n\t-+.e01nt',
    "\x00",
    "\x1e",
    "\ufeff",
    "nan",
    "1.0",
    "\\ud800",
    "[" * 300,
    "",
]


def value(dice, depth):
    size = dice.randrange(4)
    if depth > 0 and (depth > 3 or dice.random() < 0.5):
        return dice.choice(ATOMS)
    if dice.random() < 0.5:
        return [value(dice, depth + 1) for _ in range(size)]
    return {str(dice.choice(ATOMS)): value(dice, depth + 1) for _ in range(size)}


def document(dice):
    spelling = {"indent": dice.choice([None, 1]), "ensure_ascii": dice.random() < 0.5}
    values = [json.dumps(value(dice, 0), **spelling) for _ in range(3)]
    text = dice.choice(["", " ", "\n", "\r\n"]).join(values) + dice.choice(["", "\n"])
    for _ in range(dice.randrange(3)):
        marks = [at for at, c in enumerate(text) if c != "x"]
        at = dice.choice(marks)
        text = text[:at] + dice.choice(DAMAGE) + text[at + dice.randrange(2) :]
    return text[: dice.randrange(len(text))] if dice.random() < 0.1 else text


def test_values_positions_and_errors_are_the_same(shunt):
    dice = random.Random(1)
    for n in range(600):
        shunt.write(
            f"in/{n}", document(dice).encode().replace(b"\xa9", dice.choice([b"\xa9", b"\xff"]))
        )
    shunt.workspace("mounts: {/in: {vfs: disk, config: {root: in}}}")
    loop = """for f in /in/*; do for option in -c -cs; do
        {{ printf '{} '; cat $f; }} | jq $option 'select(. != {{}} and . != 0)
            | [(arrays | .[1:]), objects, input_line_number]' 2>&1; echo "$f $?"; done; done"""
    quick, real = (shunt.run(loop.format(first)).out.split("\n") for first in ["{}", " 0"])
    assert quick == real
    assert 100 < sum("parse error" in line for line in quick) < 1000
