"""grep, sed, head, tail and wc agree with GNU's on generated commands and input."""

from shlex import quote

import pytest

from harness.generated import SEED, Generator, differences


@pytest.fixture
def generator():
    return Generator(SEED)


def small_files(generator):
    # One of them always lacks its last newline.
    return [generator.write("a", 12), generator.write("b", 5), "printf ab >> b", ": > empty"]


def test_expressions_match_the_same_text(generator):
    # The short file is searched by the backtracker, and most of the long one by RE2.
    setup = [generator.write("short", 25), generator.write("long", 1200)]
    commands = []
    for _ in range(120):
        pattern = f"{generator.maybe('-i', '-x')} -E {quote(generator.extended())}"
        commands += [f"grep -nob {pattern} short", f"grep -n {pattern} long"]
        commands += [f"grep -o {quote(generator.basic())} long"]
    assert differences(setup, commands) == []


def test_grep_options_combine(generator):
    options = (
        "-v -c -n -b -o -w -x -i -l -L -H -h -m2 -A1 -B2 -C1 -A0 -q -T -Z -z --color=always".split()
    )
    commands = []
    for _ in range(400):
        chosen = " ".join(generator.sample(options, generator.randint(1, 4)))
        patterns = generator.sample(
            ["a", "ab", "b", "c", "é", "A", "1", "aa"], generator.randint(1, 3)
        )
        files = generator.choice(["a", "a b", "empty b missing", "- < a"])
        syntax = generator.maybe("-F", "-E")
        commands.append(f"grep {syntax} {chosen} -e {' -e '.join(patterns)} {files}")
    assert differences(small_files(generator), commands) == []


def test_substitutions(generator):
    commands = []
    for _ in range(300):
        # GNU sed splits a character at an empty match, so each expression has to take something.
        pattern = f"({generator.atom(0)}+)({generator.sequence(0)})" + generator.maybe("$", r"\1")
        replacement = "".join(
            generator.choices(["&", r"\1", r"\2", "-", r"\U", r"\u", r"\E", r"\n"], k=3)
        )
        flags = generator.maybe("g", "2", "2g", "I", "gp", chance=0.7)
        commands.append(f"sed -E {quote(f's/{pattern}/{replacement}/{flags}')} a")
    assert differences([generator.write("a", 30)], commands) == []


def statement(generator, depth):
    first = generator.maybe("1", "2", "5", "$", "/a/", "/^b/", "2~3", "0~4", chance=0.7)
    last = generator.maybe(",3", ",7", ",$", ",/b/", ",+2", ",~4") if first else ""
    address = generator.maybe("0,/a/", chance=0.05) or first + last
    address += generator.maybe("!", chance=0.15) if address else ""
    if depth > 0 and generator.random() < 0.15:
        return f"{address}{{\n{statement(generator, 0)}\n{statement(generator, 0)}\n}}"
    simple = [*"=dFgGhHlnNpPxzq", "Q", "b", "t", "T", "l 5", "s/a/x/", "s/.$//p", "y/abé/éAb/"]
    with_text = ["a one", "i\\  two", "c\\\nx\\\ny", "r b", "R b", "w /dev/stdout", "{N;D}"]
    return address + generator.choice(simple + with_text)


def test_sed_scripts(generator):
    commands = []
    for _ in range(600):
        script = "\n".join(statement(generator, 1) for _ in range(generator.randint(1, 4)))
        if "D" in script and any(letter in script for letter in "gGx"):
            continue  # It might never end.
        if "F" in script and "$" in script:
            continue  # After looking for the last line, GNU's F names the next file.
        files = generator.choice(["a", "b a", "a empty b"])
        commands.append(
            f"sed {generator.maybe('-n')} {generator.maybe('-s')} {quote(script)} {files}"
        )
    assert differences(small_files(generator), commands) == []


def test_counts_and_excerpts_of_long_input(generator):
    setup = [generator.write("a", 900), r"printf '\1\377x\tあ' >> a"]
    setup += ["for i in {1..40}; do cat a; seq 300; done > long"]
    commands = ["wc -lwmcL long", "wc long a", "cat long | wc -wm", "LC_ALL=C wc -wmL long"]
    for _ in range(25):
        count = generator.choice([0, 1, 7, 5000, 40000, 300000])
        tool = generator.choice(
            ["head -n ", "head -n -", "head -c -", "tail -n ", "tail -n +", "tail -c "]
        )
        commands += [f"{tool}{count} long | wc", f"cat long | {tool}{count} | wc"]
    commands += [
        f"grep -anb {context} '^299$' long | wc" for context in ["-B700", "-C2", "-vA1", "-m30 -A9"]
    ]
    assert differences(setup, commands) == []
