"""python3 -m json.tool"""

import json
import sys

FLAGS = {
    "--sort-keys": {"sort_keys": True},
    "--no-ensure-ascii": {"ensure_ascii": False},
    "--compact": {"indent": None, "separators": (",", ":")},
    "--no-indent": {"indent": None},
    "--tab": {"indent": "\t"},
}

options = {"indent": 4}
by_line = False
paths = []
words = sys.argv[1:]
while words:
    word = words.pop(0)
    if word in FLAGS:
        options.update(FLAGS[word])
    elif word == "--json-lines":
        by_line = True
    elif word.startswith("--indent=") or (word == "--indent" and words):
        options["indent"] = int(word.partition("=")[2] or words.pop(0))
    elif (word.startswith("-") and word != "-") or len(paths) == 2:
        sys.stderr.write(f"json.tool: error: unrecognized arguments: {word}\n")
        sys.exit(2)
    else:
        paths.append(word)

source = open(paths[0]) if paths and paths[0] != "-" else sys.stdin
try:
    values = [json.loads(text) for text in (source.readlines() if by_line else [source.read()])]
except ValueError as error:
    sys.exit(error)
target = open(paths[1], "w") if len(paths) == 2 else sys.stdout
target.write("".join([json.dumps(value, **options) + "\n" for value in values]))
