"""Schemathesis makes requests from the OpenAPI document, and holds each answer to it."""

import subprocess
import sys
from pathlib import Path

from http_server import TOKEN

# Many bodies that the document allows name what does not exist, or are no workspace file.
SETTINGS = """
    [checks]
    positive_data_acceptance.enabled = false
    [[operations]]
    exclude-operation-id = ["deleteWorkspace"]
    parameters = {{ "path.id" = "default", "query.session_id" = "{session}" }}
"""


def test_generated_requests_get_the_described_answers(start_server, shunt, database):
    # Its lines are random text, and so get no real program and no folder of the host.
    shunt.workspace("{mode: write, runtimes: [], limits: {timeout: 2}}")
    operator = start_server("--state", database)
    shunt.write("schemathesis.toml", SETTINGS.format(session=operator.agent().session_id))
    result = subprocess.run(
        [Path(sys.executable).with_name("schemathesis"), "run", f"{operator.url}/v1/openapi.json"]
        + [f"--header=Authorization: Bearer {TOKEN}", "--max-examples=10", "--seed=1", "--no-color"]
        + ["--phases=coverage,fuzzing", "--exclude-path=/v1/events"],
        cwd=shunt.folder,
        env=shunt.env,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    made = operator.ok("POST", "/v1/workspaces", {})
    assert operator.run("echo alive", f"/v1/workspaces/{made['id']}")["stdout"] == "alive\n"
