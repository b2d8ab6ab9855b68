"""The s3 mount, on a real server."""

import json
import random
import threading
import time

import pytest

from s3_mount import output
from s3_server import PASSWORD, USER

MIB = 1 << 20
LARGE = random.Random(1).randbytes(20 * MIB)


def test_everyday_work(shunt, s3):
    s3.put("logs/a.txt", b"one\ntwo\n")
    line = """cd /s3; mkdir -p out/empty; sed -i s/one/1/ logs/a.txt; echo three >>logs/a.txt
        cp -r logs out; mv out moved; touch new; rm -r logs; grep -rn t .; find . -type d"""
    assert output(shunt.run(line)).splitlines() == [
        *("./moved/logs/a.txt:2:two", "./moved/logs/a.txt:3:three"),
        *(".", "./moved", "./moved/empty", "./moved/logs"),
    ]
    assert s3.get("moved/logs/a.txt") == b"1\ntwo\nthree\n"
    assert output(shunt.run("rm -r /s3/*")) == ""
    assert s3.keys() == []


def test_odd_characters_in_keys(shunt, s3):
    names = sorted(["a b", "a+b", "100%", "a%2Fb", "<&>", "q?x=1#y", "é日本", "a\nb", "*", "a\\b"])
    for name in names:
        s3.put(f"d {name}/{name}", name.encode())
    line = 'cd /s3; for f in */*; do printf "%s\\0" "$f" "$(<"$f")"; mv "$f" "$f.new"; done'
    assert output(shunt.run(line)) == "".join(f"d {name}/{name}\0{name}\0" for name in names)
    assert {f"d {name}/{name}.new" for name in names} <= set(s3.keys())


def test_a_key_that_no_path_can_name_is_reported(shunt, s3, relay):
    # MinIO refuses such keys, though Amazon takes them.
    keys = "".join(
        f"<CommonPrefixes><Prefix>{s3.prefix}{name}/</Prefix></CommonPrefixes>"
        for name in ("", "..", "fine")
    )
    relay.spoil = lambda request: f"<ListBucketResult>{keys}</ListBucketResult>".encode()
    result = shunt.run("ls /s3")
    assert result.out == "fine\n"
    assert result.err.count("has no path, and was left out") == 2


def test_lists_in_pages_and_needs_no_request_for_each_status(shunt, s3, relay):
    for number in range(1100):
        s3.put(f"many/{number:04}", b"x")
    assert output(shunt.run("ls -l /s3/many | grep -c ' 1 .* [0-9]*$'")) == "1100\n"
    assert sum("continuation-token" in r.path and "1000" in r.path for r in relay.requests) >= 1
    assert len(relay.requests) < 10


def test_a_recursive_read_fetches_ahead(shunt, s3, relay):
    for number in range(20):
        s3.put(f"{number:02}", b"%d\n" % number)
    # Four files are served only once all four have been asked for.
    together = threading.Barrier(4, timeout=20)

    def hold(request):
        if request.method == "GET" and request.path[-3:] in ("/10", "/11", "/12", "/13"):
            together.wait()

    relay.spoil = hold
    assert output(shunt.run("grep -rh . /s3")).split() == [str(n) for n in range(20)]
    assert not together.broken
    assert len(relay.requests) == 21


def test_a_new_line_sees_what_others_have_written(shunt, s3):
    s3.put("file", b"old\n")
    with shunt.start(*shunt.options) as process:
        process.stdin.write(b"cat /s3/*\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"old\n"
        s3.put("file", b"newer\n")
        assert process.communicate(b"cat /s3/file\n") == (b"newer\n", b"")


def test_reads_only_the_range_that_is_needed(shunt, s3, relay):
    s3.put("large", b"start" + LARGE + b"end")
    assert output(shunt.run("head -c 5 /s3/large; tail -c 3 /s3/large")) == "startend"
    ranges = [r.headers["range"] for r in relay.requests if r.method == "GET"]
    bounds = [[int(n) for n in r.removeprefix("bytes=").split("-")] for r in ranges]
    assert sum(last - first for first, last in bounds) < 2 * MIB


def test_a_file_larger_than_memory_streams_both_ways(shunt, s3):
    s3.put("large", LARGE)
    workspace = json.loads((shunt.folder / "workspace.yaml").read_text())
    shunt.workspace(json.dumps(workspace | {"limits": {"memory": "12MiB"}}))
    assert output(shunt.run("cat /s3/large >/s3/copy; echo more >>/s3/copy")) == ""
    assert s3.get("copy") == LARGE + b"more\n"
    assert s3.head("copy")["ETag"].endswith('-3"')


def test_retries_what_may_pass(shunt, s3, relay):
    s3.put("large", LARGE)
    seen = set()

    def fail_once(request):
        if (kind := (request.method, request.path)) in seen:
            return None
        seen.add(kind)
        return {"GET": "cut", "POST": 200}.get(request.method, 503)

    relay.spoil = fail_once
    assert output(shunt.run("cp /s3/large /s3/copy")) == ""
    assert s3.get("copy") == LARGE
    assert {method for method, _ in seen} == {"HEAD", "GET", "PUT", "POST"}


def test_gives_up_and_keeps_credentials_out_of_the_message(shunt, s3, relay):
    shunt.env["AWS_MAX_ATTEMPTS"] = "2"
    relay.spoil = lambda request: 503 if request.method == "PUT" else None
    result = shunt.run("echo x >/s3/file")
    assert result.status == 1
    assert result.err.endswith("/s3/file: S3: Spoilt: for *** (after 2 attempts)\n")


WRITERS = [
    "echo new >/s3/f",
    "echo new >>/s3/f",
    "{ echo new; exit 0; } >/s3/f",
    "(echo new) >/s3/f",
    "f() { echo new; } >/s3/f; f",
    "exec echo new >/s3/f",
    "echo new >/s3/f & wait $!",
    "exec 3>>/s3/f; echo new >&3",
    "exec 3>>/s3/f 4>&3; echo new >&3; exec 3>&- 4>&-",
    "(exec >>/s3/f; echo new)",
    "bash -c 'exec >>/s3/f; echo new'",
    "cp /tmp/new /s3/f",
    "mv /tmp/new /s3/f",
    "tee /s3/f </tmp/new",
    "sort -o /s3/f /tmp/new",
    "shuf -o /s3/f /tmp/new",
    "uniq /tmp/new /s3/f",
    "sed -i s/old/new/ /s3/f",
    "sed -n 'w /s3/f' /tmp/new",
    "awk '{ print >\"/s3/f\" }' /tmp/new",
    "find /tmp/new -fprint /s3/f",
    "tree -o /s3/f /tmp",
    "tar cf /s3/f -C /tmp new",
    "cp /tmp/new /tmp/f; tar c -C /tmp f | tar x -C /s3",
    "diff -u /s3/f /tmp/new >/tmp/p; patch /s3/f /tmp/p",
    "xxd /tmp/new | xxd -r - /s3/f",
    "iconv -f utf-8 -t utf-8 -o /s3/f /tmp/new",
    "python3 -c \"open('/s3/f', 'w').write('new')\"",
    "node -e \"require('fs').writeFileSync('/s3/f', 'new')\"",
    "node -e \"const fs = require('fs'); fs.writeSync(fs.openSync('/s3/f', 'w'), 'new')\"",
]


@pytest.mark.parametrize("writer", WRITERS)
def test_every_writer_stores_its_file_or_fails(shunt, s3, relay, writer):
    s3.put("f", b"old\n")
    line = f"echo new >/tmp/new; chmod 600 /tmp/new; {writer}"
    relay.spoil = lambda request: 403 if request.method == "PUT" else None
    refused = shunt.run(line)
    assert refused.status != 0
    assert "Spoilt" in refused.err
    assert (s3.keys(), s3.get("f")) == (["f"], b"old\n")

    relay.spoil = lambda request: None
    output(shunt.run(line))
    assert s3.keys() == ["f"]
    assert b"new" in s3.get("f")


def test_python_uploads_a_file_once(shunt, s3, relay):
    program = "with open('/s3/f', 'w') as f:\n  for i in range(50): f.write('x')"
    assert output(shunt.run("python3", stdin=program)) == ""
    assert s3.get("f") == b"x" * 50
    assert [r.method for r in relay.requests].count("PUT") == 1


def test_a_job_may_write_after_its_redirection_has_ended(shunt, s3):
    assert output(shunt.run("{ echo a; { sleep 0.1; echo b; } & } >/s3/f; wait")) == ""
    assert s3.get("f") == b"a\nb\n"


@pytest.mark.parametrize("size", [10, 20 * MIB])
def test_a_stopped_line_leaves_the_old_object(shunt, s3, size):
    s3.put("f", b"old")
    workspace = json.loads((shunt.folder / "workspace.yaml").read_text())
    shunt.workspace(json.dumps(workspace | {"limits": {"output": "1KiB"}}))
    assert shunt.run(f"{{ head -c {size} /dev/zero; yes >&2; }} >/s3/f").status == 125
    assert (s3.get("f"), s3.uploads("f")) == (b"old", [])


def test_a_limit_ends_the_wait_for_a_silent_server(shunt, relay):
    relay.spoil = lambda request: "hang"
    assert output(shunt.run("timeout 0.2 cat /s3/f; echo $?", timeout=30)) == "124\n"


def test_the_server_dies_during_an_upload(shunt, s3, minio):
    s3.put("f", b"old")
    shunt.env["AWS_MAX_ATTEMPTS"] = "2"
    with shunt.start(*shunt.options, "-c", "cat >/s3/f") as process:
        process.stdin.write(LARGE)
        assert s3.uploads("f")
        minio.kill()
        _, error = process.communicate(LARGE)
    minio.start()
    assert process.returncode == 1
    assert b"cat: write error: S3: " in error
    assert s3.get("f") == b"old"


@pytest.mark.parametrize("returns", [False, True])
def test_the_server_dies_during_a_download(shunt, s3, minio, returns):
    s3.put("f", LARGE)
    shunt.env["AWS_MAX_ATTEMPTS"] = "2"
    with shunt.start(*shunt.options, "-c", "head -c 12000000 /s3/f") as process:
        received = process.stdout.read(2 * MIB)
        minio.kill()
        if returns:
            minio.start()
        received += process.stdout.read()
        error = process.stderr.read()
    if returns:
        assert (process.returncode, error, len(received)) == (0, b"", 12_000_000)
    else:
        minio.start()
        assert process.returncode == 1
        assert b"S3: " in error
    assert LARGE.startswith(received)


def test_two_versions_of_an_object_are_never_mixed(shunt, s3):
    s3.put("f", LARGE)
    with shunt.start(*shunt.options, "-c", "cat /s3/f") as process:
        received = process.stdout.read(10)
        s3.put("f", LARGE[::-1])
        received += process.stdout.read()
        assert b"has changed the file meanwhile" in process.stderr.read()
    assert process.returncode == 1
    assert LARGE.startswith(received)


def test_touch_renews_the_time_and_keeps_the_metadata(shunt, s3):
    s3.put("f", b"text", ContentType="text/csv", Metadata={"owner": "me"})
    before = s3.head("f")["LastModified"]
    time.sleep(1)
    assert output(shunt.run("touch /s3/f; cat /s3/f")) == "text"
    after = s3.head("f")
    assert after["LastModified"] > before
    assert (after["ContentType"], after["Metadata"]) == ("text/csv", {"owner": "me"})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ln -s f /s3/g", "has no symbolic links"),
        ("ln /s3/f /s3/g", "has no hard links"),
        ("chmod +x /s3/f", "keeps no file modes"),
        ("touch -d 2020-01-01 /s3/f", "cannot set a file's time"),
    ],
)
def test_says_what_s3_cannot_do(shunt, s3, line, message):
    s3.put("f", b"")
    result = shunt.run(line)
    assert result.status == 1
    assert f"An S3 mount {message}" in result.err


def test_a_dry_run_changes_no_object(shunt, s3):
    s3.put("f", b"old\n")
    result = shunt.run("echo new >/s3/f; echo x >/s3/g", "--dry-run")
    assert "-old\n+new\n" in result.out
    assert (s3.keys(), s3.get("f")) == (["f"], b"old\n")


def test_takes_the_usual_variables_and_a_session_token(shunt, s3, minio):
    role = {"RoleArn": "arn:minio:iam:::role/test", "RoleSessionName": "test"}
    granted = minio.connect("sts").assume_role(**role)["Credentials"]
    s3.configure(endpoint_url=None, aws_access_key_id=None, aws_secret_access_key=None)
    shunt.env |= {
        "AWS_ENDPOINT_URL": minio.url + "/",
        "AWS_ACCESS_KEY_ID": granted["AccessKeyId"],
        "AWS_SECRET_ACCESS_KEY": granted["SecretAccessKey"] + "\r\n",
        "AWS_SESSION_TOKEN": granted["SessionToken"],
    }
    assert output(shunt.run("echo x >/s3/f; cat /s3/f; env | grep -c AWS; true")) == "x\n0\n"


@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        ({"aws_secret_access_key": "wrong-secret"}, 1, "S3: SignatureDoesNotMatch"),
        ({"aws_access_key_id": None, "aws_secret_access_key": None}, 1, "has no credentials"),
        ({"bucket": "missing"}, 1, "S3: NoSuchBucket"),
        ({"bucket": "s3://bucket"}, 2, "bucket must be a bare name"),
        ({"aws_secret_access_key": None}, 2, "give both"),
        ({"aws_session_token": "a\nb"}, 2, "line break"),
        ({"endpoint_url": f"http://{USER}:{PASSWORD}@127.0.0.1:1"}, 2, "endpoint_url must"),
        ({"path_style": "maybe"}, 2, "path_style: unknown value 'maybe'"),
    ],
)
def test_names_a_mistake_in_the_config(shunt, s3, changes, status, message):
    s3.configure(**changes)
    result = shunt.run("cat /s3/f")
    assert result.status == status
    assert message in result.err
    assert not any(secret in result.err for secret in (USER, PASSWORD, "wrong-secret"))


def test_a_writer_whose_pipe_closes_stores_its_file_or_says_so(shunt, s3):
    assert shunt.run("seq 900000 | tee /s3/f | head -n 1; head -n 1 /s3/f").out == "1\n1\n"
    result = shunt.run("seq 900000 | sed 'w /s3/g' | head -n 1; head -n 1 /s3/g")
    assert result.out == "1\n1\n" or "g: not stored" in result.err
