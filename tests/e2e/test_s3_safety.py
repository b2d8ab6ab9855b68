"""The s3 mount loses nothing, whatever the server or another writer does."""

import json
import ssl
import subprocess
import uuid

import pytest

from s3_mount import output
from s3_server import KMS_KEY, Relay

MIB = 1 << 20
PROLOG = b'<?xml version="1.0" encoding="UTF-8"?>\n'
CHANGED = "Someone else has changed the file meanwhile"


def is_change(request):
    return request.method == "PUT" or "uploadId" in request.path and request.method == "POST"


@pytest.mark.parametrize("answer", [b"", PROLOG, PROLOG + b"<CopyObjectRes", b"<Other/>"])
def test_a_copy_counts_only_with_its_result(shunt, s3, relay, answer):
    s3.put("f", b"text")
    shunt.env["AWS_MAX_ATTEMPTS"] = "2"
    answers = [answer] * 3
    relay.spoil = lambda request: answers.pop() if request.method == "PUT" and answers else None
    result = shunt.run("mv /s3/f /s3/g")
    assert (result.status, "does not confirm" in result.err, s3.keys()) == (1, True, ["f"])
    output(shunt.run("mv /s3/f /s3/g"))
    assert (s3.keys(), s3.get("g"), answers) == (["g"], b"text", [])


def test_an_upload_ends_only_with_its_result_and_has_equal_parts(shunt, s3, relay):
    s3.configure(part_mib="5")
    answers = [PROLOG]
    relay.spoil = lambda r: (
        answers.pop() if r.method == "POST" and "uploadId" in r.path and answers else None
    )
    output(shunt.run(f"head -c {16 * MIB} /dev/zero >/s3/f"))
    assert (s3.head("f")["ContentLength"], answers) == (16 * MIB, [])
    sizes = [int(r.headers["content-length"]) for r in relay.requests if r.method == "PUT"]
    assert sizes == [5 * MIB] * 3 + [MIB]


@pytest.mark.parametrize("sent", [b"1\n2\n3\n", [b"1\n2\n3\n"], [b"1\n", b"2\n3\n"], [b"1"]])
@pytest.mark.parametrize("line", ["cat /s3/f", "grep -rc . /s3", "cp -r /s3 /tmp", "mv /s3/f /tmp"])
def test_another_size_than_the_listed_one_is_an_error(shunt, s3, relay, sent, line):
    for name in "def":
        s3.put(name, b"1\n")
    relay.spoil = lambda r: sent if r.method == "GET" and r.path.endswith("/f") else None
    result = shunt.run(line)
    assert (result.status != 0, "S3: The server" in result.err) == (True, True)
    assert s3.keys() == ["d", "e", "f"]


TRAITS = {
    "ContentType": "text/csv;  charset=utf-8",
    "CacheControl": "max-age=60",
    "ContentDisposition": "attachment",
    "Metadata": {"owner": "two  spaces"},
    "StorageClass": "REDUCED_REDUNDANCY",
    "ServerSideEncryption": "aws:kms",
    "SSEKMSKeyId": f"arn:aws:kms:{KMS_KEY}",
}


@pytest.mark.parametrize(
    "line",
    [
        "sed -i s/old/new/ f",
        "sed -i.bak s/old/new/ f",
        "echo new >>f",
        "echo new >f",
        f"head -c {9 * MIB} /dev/zero >>f",
        "tr o n <f >draft && mv draft f",
        "sleep 1; touch f",
        "mv f g; mv g f",
        "mkdir d; mv f d; mv d e; mv e/f .",
    ],
)
def test_an_object_keeps_its_traits(shunt, s3, line):
    s3.put("f", b"old\n", Tagging="team=a%20b&x=1", **TRAITS)
    output(shunt.run(f"cd /s3; {line}"))
    head = s3.head("f")
    assert {name: head.get(name) for name in TRAITS} == TRAITS
    tags = s3.client.get_object_tagging(Bucket=s3.bucket, Key=s3.prefix + "f")["TagSet"]
    assert {tag["Key"]: tag["Value"] for tag in tags} == {"team": "a b", "x": "1"}


def test_a_new_object_gets_its_type_from_its_name(shunt, s3):
    s3.put("packed", b"\x1f\x8b", ContentEncoding="gzip")
    output(shunt.run("cd /s3; echo | tee a.HTML b draft packed >c.json; mv draft d.css"))
    types = [s3.head(name)["ContentType"] for name in ["a.HTML", "b", "c.json", "d.css"]]
    assert types == ["text/html", "binary/octet-stream", "application/json", "text/css"]
    assert "ContentEncoding" not in s3.head("packed")


@pytest.mark.parametrize(
    ("before", "line"),
    [
        (b"old\n", "echo mine >>f"),
        (b"old\n", "echo mine >f"),
        (b"old\n", f"head -c {9 * MIB} /dev/zero >f"),
        (b"old\n", "sed -i s/old/mine/ f"),
        (b"old\n", "x=$(cat f); echo >other; echo $x >f"),
        (None, "echo mine >f"),
    ],
)
def test_the_second_of_two_writers_fails(shunt, s3, relay, before, line):
    if before:
        s3.put("f", before)
    pending = [b"theirs\n"]

    def overtake(request):
        if is_change(request) and pending:
            s3.put("f", pending.pop())

    relay.spoil = overtake
    result = shunt.run(f"cd /s3; {line}")
    assert (result.status != 0, CHANGED in result.err, s3.get("f")) == (True, True, b"theirs\n")


def test_a_move_keeps_a_source_that_has_changed(shunt, s3, relay):
    s3.put("f", b"old")
    relay.spoil = lambda request: s3.put("f", b"new") if request.method == "PUT" else None
    assert (CHANGED in shunt.run("mv /s3/f /s3/g").err, s3.get("f")) == (True, b"new")


@pytest.mark.parametrize("line", ["mv /a/d/f /b/d/f", "mv /a/d /b/d/new", "mv /a/d /b/d/e/new"])
def test_a_move_between_two_mounts_of_one_bucket_loses_nothing(shunt, s3, line):
    for name in ["d/e/g", "d/f"]:
        s3.put(name, b"text")
    mount = {"vfs": "s3", "config": s3.config}
    shunt.workspace(json.dumps({"mode": "write", "mounts": {"/a": mount, "/b": mount}}))
    assert ("are the same file" in shunt.run(line).err, s3.keys()) == (True, ["d/e/g", "d/f"])
    output(shunt.run("mv /a/d /b/other"))
    assert s3.get("other/f") == b"text"


def test_two_mounts_of_one_bucket_show_the_same_file(shunt, s3):
    s3.put("d/f", b"text")
    inner = {**s3.config, "key_prefix": s3.prefix.rstrip("/") + "/d"}
    mounts = {"/a": {"vfs": "s3", "config": s3.config}, "/b": {"vfs": "s3", "config": inner}}
    shunt.workspace(json.dumps({"mode": "exec", "mounts": mounts}))
    assert shunt.run("[ /a/d/f -ef /b/f ] && [ /a/d -ef /b ] && ! [ /a -ef /b ]").status == 0
    moved = shunt.run("""python3 -c 'import shutil; shutil.move("/a/d/f", "/b/f")'""")
    assert ("SameFileError" in moved.err, s3.keys()) == (True, ["d/f"])


def test_a_server_without_conditions_still_takes_writes(shunt, s3, relay):
    relay.spoil = lambda request: 501 if "if-none-match" in request.headers else None
    assert output(shunt.run("echo a >/s3/f; echo b >>/s3/f; cat /s3/f")) == "a\nb\n"


def test_an_open_descriptor_replaces_nothing_until_it_has_something(shunt, s3):
    s3.put("f", b"old")
    s3.put("g", b"old")
    shunt.lines("exec 3>/s3/f 4>/s3/g", "true", "exec 4>&-")
    assert (s3.get("f"), s3.get("g")) == (b"old", b"")
    shunt.lines("exec 3>/s3/f", "echo new >&3")
    assert s3.get("f") == b"new\n"


@pytest.mark.parametrize("rule", ["hide", "deny", "ask"])
def test_nothing_is_fetched_ahead_that_a_rule_would_stop(shunt, s3, relay, rule):
    for name in ["a", "b", "c", "d.key", "e"]:
        s3.put(name, b"text\n")
    paths = ["/s3/*.key"]
    profile = (
        {"paths": {rule: paths}} if rule == "hide" else {"commands": {rule: [{"paths": paths}]}}
    )
    s3.beside = {"profiles": {"p": profile}, "profile": "p"}
    s3.configure()
    assert shunt.run("ls /s3 >/dev/null; cat /s3/{a,b,c,e}").out == "text\n" * 4
    assert [r.path for r in relay.requests if "d.key" in r.path] == []


def test_a_bucket_under_object_lock_takes_uploads(shunt, s3, relay):
    s3.bucket = uuid.uuid4().hex
    s3.client.create_bucket(Bucket=s3.bucket, ObjectLockEnabledForBucket=True)
    rule = {"DefaultRetention": {"Mode": "GOVERNANCE", "Days": 1}}
    s3.client.put_object_lock_configuration(
        Bucket=s3.bucket, ObjectLockConfiguration={"ObjectLockEnabled": "Enabled", "Rule": rule}
    )
    s3.configure(bucket=s3.bucket)
    output(shunt.run(f"mkdir /s3/d; echo a >/s3/f; head -c {9 * MIB} /dev/zero >/s3/g"))
    assert s3.keys() == ["d/", "f", "g"]
    assert all("content-md5" in r.headers for r in relay.requests if r.method == "PUT")


def test_over_tls(shunt, s3, minio):
    words = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test"
    words += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(words.split(), cwd=shunt.folder, capture_output=True, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(shunt.folder / "cert", shunt.folder / "key")
    line = f"head -c {9 * MIB} /dev/zero >/s3/f; wc -c </s3/f"
    with Relay(minio, tls) as relay:
        s3.configure(endpoint_url=relay.url)
        assert ("certificate" in shunt.run(line).err, relay.requests) == (True, [])
        shunt.env["AWS_CA_BUNDLE"] = str(shunt.folder / "cert")
        assert output(shunt.run(line)) == f"{9 * MIB}\n"
        s3.configure(endpoint_url=relay.url.replace("127.0.0.1", "localhost"))
        assert "certificate" in shunt.run(line).err
        relay.shutdown()
