"""sort, uniq, cut, tr and printf agree with GNU's and bash's on generated commands and input."""

from shlex import quote

from harness.generated import SEED, Generator, differences

FIELDS = [
    *[
        "",
        "a",
        "A",
        "b",
        "ab",
        "é",
        "a-b",
        "_x",
        "jan",
        "DEC",
        "v1.10",
        "v1.9",
        "prefix-of-a-long-key",
    ],
    *[
        "0",
        "-0",
        "1",
        "01",
        "-1",
        "10",
        "1.5",
        "1.50",
        "-.5",
        "2K",
        "-1M",
        "1e3",
        "+2",
        "prefix-of-a-l",
    ],
    *[
        "12345678901234567",
        "12345678901234568",
        "-12345678901234567",
        "-1234567890123",
        "1234567890123",
    ],
]


def table(generator, name, lines):
    def line():
        fields = generator.choices(FIELDS, k=generator.randint(0, 4))
        return "".join(
            field + generator.choice([" ", "  ", "\t", ":", ":", ""]) for field in fields
        )

    text = "\n".join(line() for _ in range(lines)) + generator.maybe("\n", chance=0.7)
    return f"printf %s {quote(text)} > {name}"


def check(make_command, count):
    generator = Generator(SEED)
    setup = [
        table(generator, "a", 30),
        table(generator, "b", 8),
        table(generator, "long", 500),
        ": > e",
    ]
    assert differences(setup, [make_command(generator) for _ in range(count)]) == []


def test_sort():
    def position(g):
        letters = g.maybe(*"bdfghiMnnnrrV", "nr", chance=0.4)
        return f"{g.randint(1, 3)}{g.maybe('.1', '.2', '.4', '.0')}{letters}"

    def command(g):
        keys = [
            f"-k{position(g)}{g.maybe(',' + position(g), chance=0.7)}"
            for _ in range(g.randint(0, 2))
        ]
        options = g.sample(
            [f"-{letter}" for letter in "bdfghiMnnrrsuVcm"] + ["-t:"] * 4, g.randint(0, 3)
        )
        return " ".join(
            ["sort", *options, *keys, g.choice(["a", "a b e", "long", "- < b", "b absent"])]
        )

    check(command, 500)


def test_uniq():
    options = "-c -d -D -u -i -f1 -s2 -w1 -w3 -z --group --group=both"
    options += " --all-repeated=separate --all-repeated=prepend"

    def command(g):
        chosen = " ".join(g.sample(options.split(), g.randint(0, 3)))
        return f"sort {g.choice(['a', 'long', 'e'])} | uniq {chosen}"

    check(command, 200)


def test_cut():
    ranges = ["1", "2", "3", "9", "1-2", "2-", "-2", "3-4", "2-3"] * 4 + [
        "0",
        "3-1",
        "-",
        "x",
        "",
        "1-2-3",
    ]

    def command(g):
        mode = g.choice(
            ["-b", "-c", "-f", "-d: -f", "-d: -f", "-d' ' -f", "-d '' -f", "-d$'\\n' -f"]
        )
        options = g.sample(["-s", "--complement", "--output-delimiter=__", "-z"], g.randint(0, 2))
        chosen = quote(",".join(g.choices(ranges, k=g.randint(1, 3))))
        return " ".join(["cut", mode, chosen, *options, g.choice(["a", "b e b", "absent b"])])

    check(command, 400)


def test_tr():
    parts = "a b 1 - a-z A-Z 0-9 z-a \\n \\t \\072 \\\\ [ ] é [:upper:] [:lower:]"
    parts += " [:digit:] [:space:] [:punct:] [:no:] [x*] [y*2] [=a=]"

    def command(g):
        sets = [
            "".join(g.choices(parts.split(), k=g.randint(1, 2)))
            for _ in range(g.choice([1, 2, 2, 2]))
        ]
        options = g.sample(["-c", "-d", "-s", "-t"], g.randint(0, 2))
        return " ".join(["tr", *options, "--", *map(quote, sets), "< a"])

    check(command, 500)


def test_printf():
    values = ["0", "7", "-12", "255", "0x1f", "010", "3.14159", "-2.5e3", "'a", "", "é b", "a\\tb"]

    def conversion(g):
        flags = g.maybe("-", "+", " ", "0", "-+")
        sizes = g.maybe("1", "6", "12") + g.maybe(".0", ".2", ".8")
        return f"%{flags}{sizes}{g.choice('diuoxXfeEgGsssb')}|"

    def command(g):
        words = [
            "".join(conversion(g) for _ in range(g.randint(1, 3))),
            *g.choices(values, k=g.randint(0, 4)),
        ]
        return (
            "{ "
            + " ".join([g.choice(["printf", "env printf"]), *map(quote, words)])
            + " 2>/dev/null; }"
        )

    check(command, 400)
