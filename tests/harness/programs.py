"""Generates valid shell programs, and compares what they do on shunt and on real bash.

For a long run: PYTHONPATH=tests python3 -m harness.programs COUNT [FIRST_SEED]
"""

import random
import re
import subprocess
import sys

from harness.shells import SHUNT, sandbox

BATCH = 250
START = (
    "x=3 y='a b' z= p=/d/e.f.g; a=(1 'two 2' '' x*); declare -A m=([k]=v [2]=w); set -- p 'q r' '';"
    ' f() { echo "f$#:$*"; return $#; }; echo 1 >x1; echo 2 >x2\n'
)
END = '\necho "$?"; declare -p x y z a m; echo "$#:$*"'
DRIVER = r"""
while IFS= read -r -d '' program; do
  mkdir /tmp/$((++n)); cd /tmp/$n
  bash -c "$program" bash </dev/null 2>/dev/null; printf '\36%d\37' $?
done"""

# <name> stands for one of that name's forms. When a program is deep enough, that is its first.
# Loops are bounded, and nothing depends on timing: a reader always reads to the end.
GRAMMAR = {
    "list": ["<command>", "<command>; <list>", "<command>\n<list>", "<command> <and> <list>"],
    "and": ["&&", "||"],
    "command": [
        *["echo <word>", "echo <words>", "printf '[%s]' <words>; echo", "printf <format> <words>"],
        *["<var>=<word>", "<var>+=<word>", "a[<index>]=<word>", "a=(<words>)", "a+=(<words>)"],
        *["m[<key>]=<word>", "unset <var>", "unset 'a[<index>]'", "unset 'm[<key>]'"],
        *["declare <flag> <var>=<word>", "export <var>", "<var>=<word> f <words>", "f <words>"],
        *["set -- <words>", "shift <small>", "IFS=<separators>", "<option>", "(( <sum> ))"],
        *["[[ <test> ]]", "[ <word> <compare> <word> ]", "test <unary> <word>", "false", "echo $?"],
        *["{ <list>; }", "( <list> )", "{ ! <test_command>; }", "( <list>; exit <small> )"],
        *["if <list>; then <list>; fi", "if <test_command>; then <list>; else <list>; fi"],
        *["for <var> in <words>; do <body>; done", "for i in 1 2; do <body>; done"],
        "( for ((k = 0; k < 2; k++)); do <body>; done )",
        "( n=0; while ((n++ < 2)); do <body>; done )",
        "case <word> in <glob>) <list> <case_end> <glob>|<glob>) <list> ;; *) echo other; esac",
        "{ g() { local <var>=<word>; <list>; return <small>; }; g <words>; }",
        "( <list> ) | <filter>",
        'echo <words> | while read <read> y z; do echo "$y/$z"; done',
        *["read <read> <var> <var> <<< <word>", "read <read> -a a <<< <word>"],
        *["mapfile -t a < <(printf '%s\\n' <words>)", "printf -v <var> <format> <words>"],
        *[
            "{ cat <<E\n<quoted> <quoted>\nE\n}",
            "{ <list>; } >out; cat out",
            "eval echo '$x' <literal>",
        ],
        *[
            "echo <word> >>x1; cat <x1",
            "{ echo <word> >&3; } 3>&1",
            "( trap 'echo bye $?' EXIT; <list> )",
        ],
        *[
            "( set -e; <list>; echo end )",
            "( set -u; <list> )",
            "( set -o pipefail; <test_command> | cat )",
        ],
        *["{ ( <list> ) & wait $!; }", 'echo "${PIPESTATUS[*]}"', "getopts ab: <var> -a -b<word>"],
    ],
    "test_command": ["true", "false", "[[ <test> ]]", "(( <sum> ))", "f <words>"],
    "body": ["<list>", "<list>; <test_command> && break", "<test_command> || continue; <list>"],
    "case_end": [";;", ";&", ";;&"],
    "filter": ["cat", "wc -l", "tr a-z A-Z", "sort", "tail -n 2", "sed s/a/b/", "{ read y; cat; }"],
    "option": ["set -f", "set +f", "shopt -s nullglob", "shopt -s nocasematch", "unset IFS"],
    "flag": ["-x", "-l", "-u", "-i", "+i", "-g"],
    "read": ["", "-r", "-n 2", "-d b"],
    "separators": [":", "''", "' :'", "a", "$'\\n'"],
    "format": ["'%s\\n'", "'%3s|%-3s|'", "'%d,'", "'%q '", "'%b;'", "'%.1s%x'", "%c"],
    "test": [
        *["<unary> <word>", "<word> <compare> <word>", "<word> == <glob>", "<word> != <glob>"],
        *[
            "<word> =~ <regex>",
            "! ( <test> )",
            "<test> <and> <test>",
            "<word> < <word>",
            "-v <var>",
        ],
    ],
    "regex": ["^a", "(a|b)+", "[0-9]$", "'.'", "^(.)(.*)$"],
    "unary": ["-n", "-z", "-e", "-f"],
    "compare": ["=", "!=", "-eq", "-lt", "-ge"],
    "words": ["<word>", "<word> <words>", "<word> <word>", "<word>{<literal>,b}", "{1..<small>}"],
    "word": ["<part>", "<part>", "<part><part>", '"<quoted>"', '"<quoted> <quoted>"'],
    "part": [
        *["<literal>", "<literal>", "<expansion>", "<expansion>", '"<quoted>"', "''", "'a b'"],
        *["$'\\t'", "\\*", "x*", "x[12]", "'$x'", "\\ ", "a:b"],
    ],
    "literal": ["a", "b", "ab", "A", "1", "0", "12", "-3", "é", "x1", "a.b"],
    "quoted": ["<literal>", "<expansion>", "<expansion>", "<expansion><literal>", "*", "\\$", " "],
    "expansion": [
        *[
            "${<name>}",
            "${<name>}",
            "${#<name>}",
            "${<name><default><operand>}",
            "${<var>:=<literal>}",
        ],
        *["${<name><strip><glob>}", "${<name><replace><glob>/<operand>}", "${<name><case>}"],
        *["${<name>: <number>}", "${<name>: <number>:<number>}", "${<name>@<transform>}"],
        *["${!a[@]}", "${!m[*]}", "$#", "$(( <sum> ))", "$( <list> )", "`echo <literal>`"],
        "${BASH_REMATCH[1]}",
    ],
    "operand": ["<literal>", "", "<expansion>", '"<quoted>"', "a b"],
    "name": [
        "x",
        "y",
        "z",
        "p",
        "u",
        "1",
        "2",
        "@",
        "*",
        "a",
        "a[@]",
        "a[*]",
        "a[<index>]",
        "m[<key>]",
    ],
    "var": ["x", "y", "z"],
    "key": ["k", "2", "j"],
    "index": ["0", "1", "2", "5", "-1", "1+1"],
    "default": ["-", ":-", "+", ":+"],
    "strip": ["#", "##", "%", "%%"],
    "replace": ["/", "//", "/#", "/%"],
    "case": ["^", "^^", ",", ",,"],
    "transform": ["Q", "U", "E", "a"],
    "glob": [
        "a",
        "*",
        "?",
        "a*",
        "*.",
        "[a-b]",
        "[!a]*",
        "*[[:digit:]]",
        '"<literal>"',
        "?<glob>",
        "$y",
    ],
    "small": ["0", "1", "2"],
    "number": ["0", "1", "2", "-1", "-2", "7"],
    "sum": [
        *[
            "<number>",
            "<var>",
            "( <sum> <operator> <sum> )",
            "( <sum> <operator> <sum> )",
            "a[<index>]",
        ],
        *[
            "( <var> <assign> <sum> )",
            "<var>++",
            "--<var>",
            "! <sum>",
            "~ <sum>",
            "$#",
            "0x1f",
            "2#11",
        ],
        "( <sum> ? <sum> : <sum> )",
    ],
    "operator": "+ - * / % ** << >> < <= == != & | ^ && || ,".split(),
    "assign": ["=", "+=", "*=", "%=", "|="],
}
# Where bash is at odds with its own manual. docs/bash.md lists these.
KNOWN = re.compile(
    r"""\{!?(\*|[am]\[\*\]).*\{!?(@|a\[@\]) | \{!?(@|a\[@\]).*\{!?(\*|[am]\[\*\])
      | IFS=''(?s:.*)\{!m | <<E\n.*/.*\$\(
      | (\?|&&|\|\|)[^;\n]*\*\*\ [-~(] | EXIT(?s:.*):-\d\}.*\|\ while""",
    re.VERBOSE,
)
SYMBOL = re.compile(rf"<({'|'.join(GRAMMAR)})>")
NESTING = {"list", "word", "words", "expansion", "sum", "test", "glob"}


def expand(dice: random.Random, name: str, room: int) -> str:
    forms = GRAMMAR[name]
    is_leaf = not any(SYMBOL.search(form) for form in forms)
    form = dice.choice(forms) if room > 0 or is_leaf else forms[0]
    inner = room - (name in NESTING)
    return SYMBOL.sub(lambda symbol: expand(dice, symbol[1], inner), form)


def generate(seed: int) -> str:
    dice = random.Random(seed)
    while True:
        commands = [expand(dice, "command", dice.randint(2, 4)) for _ in range(dice.randint(2, 5))]
        if not KNOWN.search(program := "\n".join(commands)):
            return program


def outcomes(shell: list[str], programs: list[str]) -> list[bytes]:
    given = "".join(f"{START}{program}{END}\0" for program in programs).encode()
    done = subprocess.run([*shell, "-c", DRIVER], input=given, stdout=subprocess.PIPE, check=True)
    return done.stdout.split(b"\37")[:-1]


def differences(programs: list[str]) -> list[tuple[str, bytes, bytes]]:
    """Each program whose stdout or status differs, with bash's and shunt's."""
    sides = outcomes([*sandbox(), "bash"], programs), outcomes([str(SHUNT)], programs)
    return [row for row in zip(programs, *sides, strict=True) if row[1] != row[2]]


def main(count: int, first: int = 0) -> int:
    total = 0
    for start in range(first, first + count, BATCH):
        seeds = range(start, min(start + BATCH, first + count))
        for program, theirs, ours in differences([generate(seed) for seed in seeds]):
            print(f"{program}\n  bash:  {theirs!r}\n  shunt: {ours!r}\n", flush=True)
            total += 1
    print(f"{total} of {count} programs differ")
    return 1 if total else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
