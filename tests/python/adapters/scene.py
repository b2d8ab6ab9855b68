"""What the tests of every adapter have in common."""

import runpy
from pathlib import Path

import shunt

ROOT = Path(__file__).parents[3]
COUNT_LINE = "cut -d, -f2 /data/orders.csv | grep -c Lisbon"
COUNT = str((ROOT / "examples/data/orders.csv").read_text().count("Lisbon"))
REMOVE_LINE = "rm /data/orders.csv"

# The text hides both asks, so each comes while the line runs.
TWO_ASKS = (
    "echo run >> /tmp/log; echo start; c=$(echo rm); $c /tmp/a; echo mid; $c /tmp/b; echo end"
)


def example(name):
    return runpy.run_path(str(ROOT / "examples" / "python" / f"{name}.py"))["answer"]


def check_outputs(outputs):
    """Those of COUNT_LINE and REMOVE_LINE."""
    assert len(outputs) == 2
    assert COUNT in outputs[0].splitlines()
    assert "Read-only file system" in outputs[1]


class AskAboutGuarded(shunt.Policy):
    def pre_ops(self, ctx):
        if ctx.write and ctx.path.startswith("/tmp/guarded"):
            return shunt.Ask("it is guarded")
        return None


def asking_workspace(**options):
    rules = {"commands": {"ask": [{"reason": "it removes", "commands": ["rm"]}]}}
    ws = shunt.Workspace(
        profiles={"p": rules}, profile="p", policies=[AskAboutGuarded()], **options
    )
    if "state" not in options:
        ws.run("touch /tmp/a /tmp/b")
    return ws


def left(ws):
    return [name for name in ws.files.listdir("/tmp") if name in ("a", "b")]
