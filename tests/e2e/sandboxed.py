"""What the tests of real programs share."""

import json
import shlex
import uuid

import pytest

from s3_server import BUCKET, PASSWORD, USER, Server

SYSTEM_PYTHON = "/usr/bin/python3"


def python(code):
    return "python3 -c " + shlex.quote(code)


def outcome(result):
    return result.status, result.out, result.err


def configure(shunt, sandbox=None, **keys):
    """Without `sandbox`, the workspace has no `runtimes` key."""
    if sandbox is not None:
        keys["runtimes"] = [{"name": "sandbox", "config": sandbox}]
    shunt.workspace(json.dumps({"mode": "exec", **keys}))


def with_profile(shunt, profile, **keys):
    configure(shunt, profiles={"p": profile}, profile="p", **keys)


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("s3"))
    yield server
    server.kill()


def mount_of(kind, shunt, request):
    """An empty mount of that kind."""
    if kind == "ram":
        return {"vfs": kind}
    if kind != "s3":
        (shunt.folder / "root").mkdir(exist_ok=True)
        return {"vfs": kind, "config": {"root": "root"}}
    config = {
        "bucket": BUCKET,
        "key_prefix": uuid.uuid4().hex,
        "endpoint_url": request.getfixturevalue("s3").url,
        "aws_access_key_id": USER,
        "aws_secret_access_key": PASSWORD,
    }
    return {"vfs": kind, "config": config}
