"""Where the s3 mount finds credentials. Every lookup goes to a server that the test starts."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from s3_mount import output
from s3_server import PASSWORD, USER

KEYS = f"aws_access_key_id = {USER}\naws_secret_access_key = {PASSWORD}\n"
ROLE = "arn:aws:iam::123456789012:role/test"


class Issuer(BaseHTTPRequestHandler):
    """STS, a container's agent and an instance's metadata, all in one."""

    def respond(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        self.server.seen.append(f"{self.path} {self.headers['authorization']} {sent}")
        end = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + self.server.lifetime))
        granted = self.server.granted | {"Expiration": end}
        if self.command == "POST":
            action = "AssumeRoleWithWebIdentity" if "WebIdentity" in sent else "AssumeRole"
            body = "".join(f"<{key}>{value}</{key}>" for key, value in granted.items())
            for tag in ["Credentials", f"{action}Result", f"{action}Response"]:
                body = f"<{tag}>{body}</{tag}>"
        elif self.path.endswith(("/token", "/")):
            body = "name"
        else:
            body = json.dumps(granted | {"Token": granted["SessionToken"], "Code": "Success"})
        self.send_response_only(200)
        self.send_header("content-length", len(body))
        self.end_headers()
        self.wfile.write(body.encode())

    do_GET = do_PUT = do_POST = respond  # noqa: N815


@pytest.fixture(autouse=True)
def issuer(shunt, s3, minio):
    s3.configure(aws_access_key_id=None, aws_secret_access_key=None)
    s3.put("f", b"text\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), Issuer) as server:
        role = {"RoleArn": "arn:minio:iam:::role/test", "RoleSessionName": "test"}
        server.granted = minio.connect("sts").assume_role(**role)["Credentials"]
        server.seen, server.lifetime = [], 3600
        server.url = f"http://127.0.0.1:{server.server_port}"
        shunt.env |= {
            "AWS_ENDPOINT_URL_STS": server.url,
            "AWS_EC2_METADATA_SERVICE_ENDPOINT": server.url,
            "AWS_EC2_METADATA_DISABLED": "false",
            "AWS_REGION": "us-east-1",
        }
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_profile(shunt, s3, issuer, line_end):
    shunt.write(".aws/credentials", f"[default]\n{KEYS}".replace("\n", line_end).encode())
    assert output(shunt.run("cat /s3/f")) == "text\n"
    shunt.write(".aws/credentials", f"[work]\n{KEYS}[other]\n{KEYS.replace(PASSWORD, 'x')}")
    shunt.env["AWS_PROFILE"] = "work"
    assert output(shunt.run("cat /s3/f")) == "text\n"
    shunt.env |= {"AWS_PROFILE": "other", "AWS_ACCESS_KEY_ID": "a", "AWS_SECRET_ACCESS_KEY": "b"}
    s3.configure(profile="work")
    assert (output(shunt.run("cat /s3/f")), issuer.seen) == ("text\n", [])


def test_a_credential_process(shunt, issuer):
    answer = {"Version": 1, "AccessKeyId": USER, "SecretAccessKey": PASSWORD}
    shunt.write(".aws/config", f"[default]\ncredential_process = cat {shunt.folder}/answer\n")
    shunt.write("answer", json.dumps(answer))
    assert (output(shunt.run("cat /s3/f")), issuer.seen) == ("text\n", [])


def test_a_role_that_a_profile_assumes(shunt, issuer):
    shunt.write(
        ".aws/config",
        f"[default]\nrole_arn = {ROLE}\nsource_profile = base\n[profile base]\n{KEYS}",
    )
    assert output(shunt.run("cat /s3/f")) == "text\n"
    assert [f"Credential={USER}/" in request for request in issuer.seen] == [True]


def test_a_web_identity(shunt, issuer):
    token = shunt.write("token", "of-the-pod")
    shunt.env |= {"AWS_ROLE_ARN": ROLE, "AWS_WEB_IDENTITY_TOKEN_FILE": str(token)}
    assert output(shunt.run("cat /s3/f")) == "text\n"
    assert ["WebIdentityToken=of-the-pod" in request for request in issuer.seen] == [True]


def test_a_containers_credentials_are_renewed_before_they_expire(shunt, issuer):
    shunt.env["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = f"{issuer.url}/task"
    shunt.env["AWS_CONTAINER_AUTHORIZATION_TOKEN"] = "of-the-task"
    for issuer.lifetime, lookups in [(3600, 1), (3, 2)]:
        issuer.seen.clear()
        assert output(shunt.run("cat /s3/f; sleep 1.6; cat /s3/f")) == "text\n" * 2
        assert issuer.seen == ["/task of-the-task "] * lookups


def test_an_instances_credentials(shunt, s3, issuer):
    assert output(shunt.run("cat /s3/f; env | grep -c AWS; true")) == "text\n0\n"
    assert issuer.seen[-1].startswith("/latest/meta-data/iam/security-credentials/name")
    issuer.seen.clear()
    s3.configure(anonymous=True)
    assert ("has no credentials" in shunt.run("cat /s3/f").err, issuer.seen) == (True, [])


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("[profile work]\ncredential_process = false", "'work': its credential_process"),
        ("[profile work]\nsso_session = company", "export-credentials"),
        ("[default]\nregion = eu-west-1", "there is none of that name"),
    ],
)
def test_a_source_that_fails_is_named_and_no_other_is_tried(shunt, issuer, config, cause):
    shunt.write(".aws/config", config)
    shunt.env["AWS_PROFILE"] = "work"
    result = shunt.run("cat /s3/f")
    assert (result.status, cause in result.err, issuer.seen) == (1, True, [])
