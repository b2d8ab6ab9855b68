"""An approval covers what the approver saw, and a retry repeats nothing."""

import pytest

from far_sides import eventually
from http_server import W

ASKS = """
    mode: exec
    profiles:
      p: {commands: {ask: [rm, bash deploy.sh, node, python3, ./deploy.sh, source]}}
"""


@pytest.fixture
def serve_agent(shunt, start_server):
    def start(*options):
        shunt.workspace(ASKS)
        operator = start_server(*options)
        return operator, operator.agent(profile="p")

    return start


def approve(operator, result, scope="once"):
    """Returns the ask as the operator saw it."""
    assert (result["exit_code"], result["refusal"]["kind"]) == (126, "pending")
    (ask,) = [a for a in operator.ok("GET", f"{W}/asks") if a["id"] == result["refusal"]["ask_id"]]
    operator.ok("POST", f"{W}/asks/{ask['id']}", {"answer": "allow", "scope": scope})
    return ask


@pytest.mark.parametrize("scope", ["once", "session"])
@pytest.mark.parametrize(
    ("line", "script"),
    [
        ("bash deploy.sh", "echo %s\n"),
        ("bash ./deploy.sh", "echo %s\n"),
        ("bash -e /tmp/../deploy.sh", "echo %s\n"),
        ("b=bash; $(echo $b) deploy.sh", "echo %s\n"),
        ("./deploy.sh", "#!/bin/sh\necho %s\n"),
        ("source deploy.sh", "echo %s\n"),
        (". deploy.sh", "echo %s\n"),
        ("PATH=/:$PATH; cd /tmp; bash deploy.sh", "echo %s\n"),
        ("python3 deploy.sh", "print('%s')\n"),
        ("python3 -m cProfile -o /dev/null deploy.sh", "print('%s')\n"),
        ("python3 < deploy.sh", "print('%s')\n"),
        ("cat deploy.sh | node", "console.log('%s')\n"),
    ],
)
def test_an_approval_is_bound_to_the_script(serve_agent, line, script, scope):
    operator, agent = serve_agent()

    def write(word):
        operator.run("cat > /deploy.sh; chmod +x /deploy.sh", stdin=script % word)

    write("seen")
    ask = approve(operator, agent.run(line), scope)
    if not ask["scripts"]:  # The script is not found until the line has set PATH.
        ask = approve(operator, agent.run(line), scope)
    assert [each["text"] for each in ask["scripts"]] == [script % "seen"]
    write("other")

    again = agent.run(line)

    # A line that was parked with its piped program goes on with that.
    if again["refusal"]:
        assert approve(operator, again)["scripts"][0]["text"] == script % "other"
        assert agent.run(line)["stdout"] == "other\n"
    else:
        assert again["stdout"] == "seen\n"
    write("third")
    assert agent.run(line)["refusal"]["kind"] == "pending"


def test_an_approval_is_bound_to_the_here_document(serve_agent):
    operator, agent = serve_agent()
    line = "node <<E\nconsole.log('%s')\nE"

    ask = approve(operator, agent.run(line % "seen"), "session")

    assert ask["scripts"] == [{"path": "/dev/stdin", "text": "console.log('seen')\n"}]
    assert agent.run(line % "other")["refusal"]["kind"] == "pending"
    assert agent.run(line % "seen")["stdout"] == "seen\n"


def test_an_approved_script_cannot_be_swapped_by_its_own_line(serve_agent):
    operator, agent = serve_agent()
    agent.run("echo 'echo seen' > deploy.sh")
    line = "echo 'echo other' > deploy.sh; bash deploy.sh"
    approve(operator, agent.run("bash deploy.sh"), "session")

    result = agent.run(line)

    assert (result["stdout"], result["refusal"]["kind"]) == ("", "pending")


def test_a_retry_goes_on_where_the_line_stood(serve_agent):
    operator, agent = serve_agent()
    line = "touch a b c; for f in a b c; do echo $f | tee -a log; $(echo rm) $f; done; exit 3"
    outputs = []

    for name in "abc":
        result = agent.run(line)
        assert agent.run(line)["refusal"] == result["refusal"]
        assert approve(operator, result)["words"] == ["rm", name]
        outputs.append(result["stdout"])

    assert (agent.run(line)["exit_code"], outputs) == (3, ["a\n", "b\n", "c\n"])
    assert agent.run("cat log; ls a b c")["stdout"] == "a\nb\nc\n"


def test_a_loop_takes_one_approval_for_each_command(serve_agent):
    operator, agent = serve_agent()
    line = "for f in a b c; do echo $f >> log; rm -f $f; done"

    asked = []
    while (result := agent.run(line))["refusal"]:
        asked.append(approve(operator, result)["words"][-1])

    assert (asked, agent.run("cat log")["stdout"]) == (["a", "b", "c"], "a\nb\nc\n")


PARKS = "echo x >> log; $(echo rm) log; echo after > after"


def test_a_denial_reaches_the_parked_line(serve_agent):
    operator, agent = serve_agent()
    operator.ok("POST", f"{W}/asks/{agent.run(PARKS)['refusal']['ask_id']}", {"answer": "deny"})

    assert agent.run(PARKS)["refusal"]["kind"] == "deny"
    assert agent.run("cat log")["stdout"] == "x\n"


def test_another_line_drops_a_parked_one(serve_agent):
    operator, agent = serve_agent()
    approve(operator, agent.run(PARKS))

    assert agent.run("cat log after")["stdout"] == "x\n"


def test_a_parked_line_is_dropped_in_time(serve_agent):
    operator, agent = serve_agent("--max-parked", "1")
    approve(operator, agent.run(PARKS))

    eventually(lambda: operator.ok("GET", f"{W}/audit")["records"][-1]["event"] == "drop")
    assert operator.run("cat log after")["stdout"] == "x\n"


def test_a_parked_line_holds_up_neither_a_snapshot_nor_the_end(serve_agent):
    operator, agent = serve_agent()
    agent.run(PARKS)

    operator.ok("POST", f"{W}/snapshots", {"name": "s"})
    operator.process.terminate()
    assert operator.process.wait(30) == 0
