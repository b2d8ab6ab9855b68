"""An overlay on a bucket, through either mount."""

import json

import pytest

from rclone_server import RCLONE
from s3_mount import output
from s3_server import BUCKET, PASSWORD, USER

TEXT = b"1\n2\n3\n4\n5\n"


@pytest.fixture(params=["s3", "rclone"])
def bucket(request, shunt, s3, minio):
    for name in ["a", "b", "d/c", "kind"]:
        s3.put(name, TEXT, ContentType="text/csv")
    keys = f"access_key_id={USER},secret_access_key={PASSWORD}"
    remote = f":s3,provider=Minio,endpoint='{minio.url}',{keys}:{BUCKET}/{s3.prefix}"
    config = s3.config if request.param == "s3" else {"remote": remote, "program": str(RCLONE)}
    mount = {"vfs": request.param, "overlay": True, "config": config}
    shunt.workspace(json.dumps({"mode": "exec", "mounts": {"/m": mount}}))
    shunt.options += ["--state", "state.db"]
    return s3


def files(bucket):
    return {key: bucket.get(key) for key in bucket.keys() if key.rpartition("/")[2]}


def test_changes_wait_for_an_apply(shunt, bucket):
    before = files(bucket)
    line = (
        "cd /m; sed -i s/1/one/ a; rm b kind; mv d e; mkdir kind; echo x >kind/x; chmod +x kind/x"
    )
    output(shunt.run(line))
    assert files(bucket) == before
    assert "-1\n+one\n" in output(shunt.do("diff"))
    output(shunt.do("apply"))
    assert files(bucket) == {"a": TEXT.replace(b"1", b"one"), "e/c": TEXT, "kind/x": b"x\n"}
    assert output(shunt.do("diff")) == ""
    if '"s3"' in (shunt.folder / "workspace.yaml").read_text():
        assert [bucket.head(name)["ContentType"] for name in ["a", "e/c"]] == ["text/csv"] * 2
    assert output(shunt.run("ls /m")) == "a\ne\nkind\n"


def test_a_conflict_is_refused_and_can_be_merged(shunt, bucket):
    output(shunt.run("sed -i s/1/one/ /m/a; echo new >/m/new"))
    bucket.put("a", TEXT.replace(b"5", b"five"))
    result = shunt.do("apply")
    assert (result.status, "a merge can combine" in result.err) == (1, True)
    assert "new" not in bucket.keys()
    assert shunt.do("apply", "--merge").status == 0
    assert bucket.get("a") == b"one\n2\n3\n4\nfive\n"


def test_a_write_rests_on_an_earlier_lines_read(shunt, bucket):
    output(shunt.run("cat /m/a"))
    bucket.put("a", b"theirs\n")
    output(shunt.run("echo mine >/m/a"))
    assert (shunt.do("apply").status, bucket.get("a")) == (1, b"theirs\n")


def test_a_link_is_refused_before_anything_is_written(shunt, bucket):
    output(shunt.run("echo new >/m/a; ln -s a /m/z"))
    assert "/m/z: this mount has no symbolic links" in shunt.do("apply").err
    assert bucket.get("a") == TEXT
