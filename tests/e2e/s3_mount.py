"""The fixtures of the s3 mount."""

import json
import uuid

import pytest

from s3_server import BUCKET, PASSWORD, USER, Relay, Server


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("s3"))
    yield server
    server.kill()


class Mount:
    """A prefix of its own at /s3, and the same keys as the server has them."""

    def __init__(self, shunt, server):
        self.shunt = shunt
        self.client = server.client
        self.prefix = uuid.uuid4().hex + "/"
        self.config = {
            "bucket": BUCKET,
            "key_prefix": self.prefix,
            "endpoint_url": server.url,
            "aws_access_key_id": USER,
            "aws_secret_access_key": PASSWORD,
        }
        self.bucket = BUCKET
        self.beside = {}  # Keys of the workspace file.
        self.configure()

    def configure(self, **changes):
        self.config = {k: v for k, v in (self.config | changes).items() if v is not None}
        mounts = {"/s3": {"vfs": "s3", "config": self.config}}
        self.shunt.workspace(json.dumps({"mode": "exec", "mounts": mounts} | self.beside))

    def put(self, name, content, **options):
        self.client.put_object(Bucket=self.bucket, Key=self.prefix + name, Body=content, **options)

    def head(self, name):
        return self.client.head_object(Bucket=self.bucket, Key=self.prefix + name)

    def get(self, name):
        return self.client.get_object(Bucket=self.bucket, Key=self.prefix + name)["Body"].read()

    def keys(self):
        listing = self.client.list_objects_v2(Bucket=self.bucket, Prefix=self.prefix)
        return sorted(o["Key"].removeprefix(self.prefix) for o in listing.get("Contents", []))

    def uploads(self, name):
        listing = self.client.list_multipart_uploads(Bucket=self.bucket, Prefix=self.prefix + name)
        return listing.get("Uploads", [])


@pytest.fixture
def s3(shunt, minio):
    return Mount(shunt, minio)


@pytest.fixture
def relay(minio, s3):
    with Relay(minio) as relay:
        s3.configure(endpoint_url=relay.url)
        yield relay
        relay.shutdown()


def output(result):
    assert (result.status, result.err) == (0, "")
    return result.out
