"""What the tests of real programs share."""

import json
import shlex
import uuid

from s3_server import BUCKET, PASSWORD, USER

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
        "endpoint_url": request.getfixturevalue("minio").url,
        "aws_access_key_id": USER,
        "aws_secret_access_key": PASSWORD,
    }
    return {"vfs": kind, "config": config}
