"""Generates jq filters and their inputs. Most are valid, and most use only what runs in-process."""

import random
import re
from collections.abc import Callable

SYMBOL = re.compile(r"<([a-z]+)>")
NUMBERS = """0 1 2 3 -1 7 10 100 -0 0.0 1.0 1.50 -2.5 0.1 0.000001 0.0000001 1e2 1E-3 2.5e+3 1e-05
    007 100000000000000000000 9007199254740993 0.30000000000000004 1.00000000000000000001 1e17
    123456789012345678""".split()
TEXTS = r"""|a|b|ab|A b|a,b,,c|1|1.50|08|é|Straße|東京 x1|a\nb\n|q\"\\\t/|\u007f\u0001|\ud83d\ude00
|abcdefgh|abcdefghz|[1,{\"a\":2}]|x-12 y_3|a\u0000""".replace("\n", "").split("|")
PATTERNS = r"""a ^a b$ ^$ a|b [a-c]+ [^a] \\d+ \\w+ \\s \\bx (?i)A ss . a.b ^.{2}$ (a)?b é \\. .*?b
    (?<n>\\d+) (?<n>[a-z])(?<m>b)? (?:a|b), [\\w-]+ x* (a|b)+ [[:alpha:]] a{,2} \\h (?<n>.)$ [a-]
    \\S+\\s , a+? a** ( [] a{2}? \\n""".split()
WORDS = """length keys keys_unsorted type not tostring tojson fromjson tonumber ascii_downcase add
    ascii_upcase floor ceil round sqrt fabs min max sort unique reverse flatten first last any all
    to_entries from_entries paths .. recurse values nulls booleans numbers strings arrays objects
    iterables scalars empty @csv @tsv @text @json"""

# <name> stands for one of that name's forms. When a filter is deep enough, that is its first.
GRAMMAR = {
    "filter": [
        *["<value>"] * 6,
        *["<value>, <filter>", "<value> as $x | <filter>", "<path> <assign> <value>"],
        *["del(<path>)", "<path> |= <any>", "<value> | <any>", "<value> | <word>"],
        *["reduce <list>[] as $x (<value>; <any>)", "<value> <operator> <value>"],
        "reduce .rows[] as $r ({}; .[$r.s] += $r.n)",
    ],
    "value": [
        ".n",
        *["<number>", "<text>", "<list>", "<object>", "<test>"] * 2,
        *["null", "$x", "$given", ".none", "(<filter>)", "(<value> // <value>)", "<path>"],
        *["if <test> then <filter> end", "if <test> then <filter> elif <value> then 1 else 2 end"],
        *["first(<filter>)", "limit(<small>; <filter>)", "try <value> catch .", "<value>?"],
        *["<list>[<small>]", "(<list> | <pick>)", "getpath([<key>, <key>])", "<object>[<key>]?"],
    ],
    "any": [".", "<word>", "<word>?", ". <operator> <constant>", ".[]?", ".n?", "[.]", ". + $x"],
    "number": [
        *[".n", ".m", "<literal>", "-<number>", "(<value> | length)", "(<number> | <rounding>)"],
        *["<number> <arithmetic> <number>", "(<number> <arithmetic> <number>)", ".numbers[]"],
        *["(.numbers | add)", "range(<small>)", "range(<literal>; <small>)", "(<text> | tonumber)"],
    ],
    "text": [
        *[".s", ".t", '"<content>"', '"<content>\\(<filter>)-\\(<value>)"', "<text> + <text>"],
        *["(<value> | <format>)", "(<list> | join(<text>))", "(<list> | <row>)", ".texts[]"],
        *["(<text> | <edit>)", "(<text> | <edit>)", "<text>[<small>:<small>]", ".t[<small>:]"],
    ],
    "list": [
        *[".numbers", ".texts", ".rows", ".mixed", "[<filter>]", "[]", "<list>[:<small>]"],
        *["(<list> | map(<any>))", "(<list> | <arrange>)", "(.rows | <by>(<filter>))"],
        *["(.rows | map(<filter>))", "(.rows | map(select(<test>)))", "(<list> <sign> <list>)"],
        *["(<text> | split(<text>))", "(<text> / <text>)", "(<object> | to_entries)"],
        *["[paths(<any>)]", "(<object> | keys)", "(<list> | <by>(<any>))"],
    ],
    "object": [
        *[".o", ".", ".wide", "{<member>}", "{<member>, <member>}", "(<object> + <object>)"],
        *["(<object> * <object>)", "(<object> | with_entries(<entry>))", "(.rows | add)"],
        *["(<object> | map_values(<any>))", '(<text> | capture("<pattern>"<flags>))'],
    ],
    "member": ["n", "a: <value>", '"s"', "$x", "(<text>): <value>", "if: <value> | <any>"],
    "test": [
        *["true", "<value> <compare> <value>", "<number> <compare> <number>", "has(<key>)"],
        *["(<test>) and <test>", "(<test>) or <test>", "(<value> | not)", "(<text> | <asks>)"],
        *["(<list> | <each>(<any>))", "<each>(.rows[]; <test>)", "(<value> | IN(<filter>))"],
        *["(<list> | contains(<list>))", "(<object> | contains(<object>))", "(<text> | <asks>)"],
    ],
    "path": [
        *[".n", ".o.a", ".new.a", ".rows[].n", ".numbers[<small>]", ".mixed[]", ".mixed[].a?"],
        *["(.n, .o.b)", "(.o, .o.a)", "(.rows[] | select(<test>) | .s)", ".wide[<text>]", "."],
        *['."s"', '.o.["a"]', ".mixed[][]?", "(.numbers[] | select(. > 1))", ".texts[1:]"],
    ],
    "edit": [
        *["ascii_downcase", "ascii_upcase", "ltrimstr(<text>)", "rtrimstr(<text>)"],
        *['sub("<pattern>"; "_"<flags>)', 'gsub("<pattern>"; "[\\(.n)]")', 'gsub("<pattern>"; "")'],
    ],
    "asks": [
        *["startswith(<text>)", "endswith(<text>)", "contains(<text>)"],
        *['test("<pattern>"<flags>)'] * 3,
    ],
    "entry": [".", "select(.value | <any>)", '.key |= "k" + .', ".value = <constant>"],
    "pick": ["min", "max", "add", "first", "last", "index(<constant>)", "max_by(<any>)"],
    "constant": ["1", "<literal>", '"<content>"', "null", "[1]", "{}", "false"],
    "key": ['"a"', '"n"', '"o"', "0", '"k3"'],
    "flags": ["", "", '; "i"', '; "g"', '; "x"'],
    "small": "1 0 2 -1 -2 9 1.5 null".split(),
    "by": "sort_by group_by unique_by min_by".split(),
    "arrange": "sort unique reverse flatten".split(),
    "rounding": "floor ceil round sqrt fabs".split(),
    "format": "tostring tojson type @text @json".split(),
    "row": ["@csv", "@tsv"],
    "each": ["any", "all"],
    "sign": ["+", "-"],
    "arithmetic": "+ - * / %".split(),
    "compare": "== != < <= > >=".split(),
    "assign": "= += -= *= /= //=".split(),
    "operator": "+ - * / % == != < >= // and or".split(),
    "word": WORDS.split(),
    "literal": NUMBERS,
    "content": TEXTS,
    "pattern": PATTERNS,
}
DAMAGE = [*'.,|()[]{}":;?-$ =/1e_', "", "..", " as $y ", " end", "?//", "and", "::", "#", "\\("]


def expand(dice: random.Random, name: str, room: int) -> str:
    forms = GRAMMAR[name]
    if name == "pattern":
        return dice.choice(forms)
    is_leaf = not any(SYMBOL.search(form) for form in forms)
    form = dice.choice(forms) if room > 0 or is_leaf else forms[0]
    return SYMBOL.sub(lambda symbol: expand(dice, symbol[1], room - 1), form)


def jq_filter(dice: random.Random) -> str:
    text = expand(dice, "filter", dice.randint(3, 6))
    if dice.random() < 0.15:
        at = dice.randrange(len(text) + 1)
        text = text[:at] + dice.choice(DAMAGE) + text[at + dice.randrange(2) :]
    return text


def record(dice: random.Random, depth: int = 0) -> str:
    def number() -> str:
        return dice.choice(NUMBERS[:14] if dice.random() < 0.8 else NUMBERS)

    def text() -> str:
        return f'"{dice.choice(TEXTS)}"'

    def anything() -> str:
        containers = [f"[{number()}, {text()}]", f'{{"a": {number()}}}', "[]", "{}"]
        return dice.choice([number(), text(), "null", "true", "false", *containers])

    def listed(make: Callable[[], str]) -> str:
        return f"[{', '.join(make() for _ in range(dice.randrange(6)))}]"

    wide = ", ".join(f'"k{dice.randrange(40)}": {n}' for n in range(dice.choice([2, 30, 60])))
    members = {
        **{"n": number(), "m": number(), "s": text(), "t": text(), "wide": f"{{{wide}}}"},
        "o": f'{{"b": {anything()}, "a": {anything()}, "{dice.choice("abc")}": {anything()}}}',
        **{"numbers": listed(number), "texts": listed(text), "mixed": listed(anything)},
        "rows": listed(lambda: record(dice, 1)) if depth == 0 else "[]",
    }
    return "{" + ",".join(f'"{name}":{value}' for name, value in members.items()) + "}"
