"""A file that is open when an overlay first changes it reads as on a disk."""

import pytest

from sandboxed import configure, outcome

FOLLOW = """tail {} -s 0.01 a > /tmp/seen 2>&1 &
until [ -s /tmp/seen ]; do sleep 0.01; done; echo more >> a
timeout 10 bash -c 'until grep -q more /tmp/seen; do sleep 0.01; done'
sleep 0.1; kill $!; cat /tmp/seen"""


@pytest.mark.parametrize("kind", ["disk", "overlay"])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("exec 3< a; read -ru3; echo more >> a; cat <&3", "two\nmore\n"),
        ("exec 3< a 4< a; echo new > a; cat <&3; cat /dev/fd/4", "new\nnew\n"),
        ("exec 3< a; mv a b; echo more >> b; echo other > a; cat <&3", "one\ntwo\nmore\n"),
        ("exec 3< a; rm a; echo other > a; cat <&3", "one\ntwo\n"),
        ("exec 3< a; sed -i s/one/1/ a; cat <&3", "one\ntwo\n"),
        (
            "exec 3< a; echo more >> a; python3 -c 'print(open(0).read(), end=\"\")' <&3",
            "one\ntwo\nmore\n",
        ),
        (
            "while read -r w; do echo $w; [ $w = one ] && echo more >> a; done < a; :",
            "one\ntwo\nmore\n",
        ),
        (FOLLOW.format("-f"), "one\ntwo\nmore\n"),
        (FOLLOW.format("-F"), "one\ntwo\nmore\n"),
    ],
    ids=range(9),
)
def test_a_reader_sees_the_change(shunt, kind, line, expected):
    shunt.write("root/a", "one\ntwo\n")
    configure(shunt, mounts={"/m": {"vfs": kind, "config": {"root": "root"}}})
    assert outcome(shunt.run(f"cd /m; {line}")) == (0, expected, "")
