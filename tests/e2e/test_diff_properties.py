"""Compares diff and patch with GNU's on generated texts."""

import shlex

from harness.generated import SEED, Generator, differences

STYLES = ["", "-u", "-U0", "-U1", "-c", "-C1", "-e", "-n", "-y", "-y -W41", "-yt -W20", "-DX"]
STYLES += ["-q", "-up", "-c -F^b", "-y --left-column", "-y --suppress-common-lines"]
OPTIONS = ["-i", "-b", "-w", "-Z", "-E", "-B", "-I^a", "-d", "-t", "-T", "-s", "--color=always"]
OPTIONS += ["--strip-trailing-cr", "--suppress-blank-empty", "--horizon-lines=2"]
ODD_LINES = [
    "",
    "",
    " ",
    "a",
    "A",
    "a ",
    " a",
    "a\r",
    "a b",
    "a  b",
    "a\tb",
    "a       b",
    "ab",
    ".",
]


class Texts(Generator):
    def line(self, kinds):
        if kinds is ODD_LINES:
            return self.choice(kinds)
        return self.maybe("", "}", chance=0.3) or str(self.randrange(kinds))

    def lines(self, count, kinds):
        return [self.line(kinds) for _ in range(count)]

    def edited(self, lines, kinds, edits):
        lines = list(lines)
        for _ in range(edits):
            at, most = self.randint(0, len(lines)), self.choice([1, 1, 3, 30])
            lines[at : at + self.randint(0, most)] = self.lines(self.randint(0, most), kinds)
        return lines

    def save(self, name, lines):
        text = "\n".join(lines) + self.maybe("\n", chance=0.85)
        return f"printf %s {shlex.quote(text)} > {name}"

    def pair(self, kinds, size):
        lines = self.lines(self.randint(0, size), kinds)
        return lines, self.edited(lines, kinds, self.randint(0, 2 + size // 15))


def each_batch(seed, count, command):
    """In batches, since a script is one argument and those have a limit."""
    texts = Texts(seed)
    return [
        row
        for _ in range(count // 25)
        for row in differences([], [command(texts) for _ in range(25)])
    ]


def test_diff_chooses_the_same_hunks():
    def command(texts):
        old, new = texts.pair(texts.choice([2, 5, 40, 10**4]), texts.choice([8, 40, 400]))
        options = texts.choice(["", "-u", "-d"])
        return f"{texts.save('a', old)}; {texts.save('b', new)}; diff {options} -La -Lb a b"

    assert each_batch(SEED, 250, command) == []


def test_diff_prints_each_style_the_same():
    def command(texts):
        old, new = texts.pair(ODD_LINES, 25)
        options = " ".join([texts.choice(STYLES), *texts.sample(OPTIONS, texts.randrange(3))])
        return f"{texts.save('a', old)}; {texts.save('b', new)}; diff {options} -La -Lb a b"

    assert each_batch(SEED, 400, command) == []


def test_patch_turns_one_text_into_the_other():
    def command(texts):
        old, new = texts.pair(texts.choice([3, 40, ODD_LINES]), 40)
        style = texts.choice(["", "-u", "-U0", "-c", "-C1"])
        return (
            f"{texts.save('a', old)}; {texts.save('b', new)}; cp a c; diff {style} a b > p; "
            "{ patch --binary c p && diff c b && patch --binary -R c p && diff c a; }"
        )

    assert each_batch(SEED, 150, command) == []


def test_patch_finds_the_same_places_in_a_changed_text():
    def command(texts):
        kinds = texts.choice([4, 40, 10**4])
        old = texts.lines(texts.randint(1, 60), kinds)
        new, drifted = (texts.edited(old, kinds, texts.randint(1, 4)) for _ in range(2))
        files = {"a": old, "b": new, "c": texts.choice([drifted] * 5 + [new])}
        # GNU's reject files lose the note of a missing newline, so these texts have theirs.
        saves = [f"printf '%s\\n' {shlex.join(lines)} > {name}" for name, lines in files.items()]
        style = texts.choice(["", "-u", "-u", "-U1", "-c"])
        options = texts.maybe("-f", "-N", "-t", "-R", "-F0", "-F3", "-s", "--dry-run", chance=0.6)
        return (
            f"rm -f c*; {'; '.join(saves)}; diff {style} -La -Lb a b > p; "
            f"{{ patch {options} c p; echo $?; head -999 c*; }}"
        )

    assert each_batch(SEED, 250, command) == []
