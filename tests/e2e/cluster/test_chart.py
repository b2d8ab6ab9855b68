"""The Helm chart, with the image of build/dist. `make test` leaves out the long ones."""

import json
import signal
import threading
from pathlib import Path
from subprocess import CalledProcessError

import pytest

from far_sides import eventually
from harness.cluster import BOX_IMAGE, NODE_ADDRESS, import_image, kubectl, run
from harness.shells import SHUNT
from http_server import TOKEN, Client
from postgres_server import running_postgres
from test_replicas import writing

CHART = Path(__file__).parents[3] / "deploy" / "shunt"
VALUES = "image=localhost/shunt:1,secret=shunt,agentPods.enabled=true"


def test_the_api_takes_every_manifest():
    every = "autoscaling.enabled=true,tlsSecret=tls,webhook=http://hook,agentPods.namespace=default"
    run("helm", "lint", "--strict", CHART, "--namespace=kube-public", f"--set={VALUES},{every}")
    text = run("helm", "template", "x", CHART, "--namespace=kube-public", f"--set={VALUES},{every}")
    taken = kubectl("apply", "--dry-run=server", "--filename=-", "--output=name", input=text)
    assert len(taken.split()) == 8


@pytest.mark.parametrize("wrong", ["graceSeconds=10m", "replica=3"])
def test_a_wrong_value_is_refused(wrong):
    with pytest.raises(CalledProcessError):
        run("helm", "template", "x", CHART, f"--set={VALUES},agentPods.namespace=a,{wrong}")


def ready_servers():
    """As kube-proxy would choose them."""
    slices = json.loads(kubectl("--namespace=servers", "get", "endpointslices", "--output=json"))
    ends = [end for one in slices["items"] for end in one["endpoints"] or []]
    addresses = [end["addresses"][0] for end in ends if end["conditions"]["ready"]]
    return [Client(f"http://{address}:8765", TOKEN) for address in addresses]


def await_rollout():
    try:
        kubectl("--namespace=servers", "rollout", "status", "deployment/shunt", "--timeout=40s")
    except CalledProcessError:
        print(kubectl("--namespace=servers", "get", "events"))
        print(kubectl("--namespace=servers", "logs", "deployment/shunt"))
        raise


@pytest.fixture(scope="module")
def servers():
    (image,) = (Path(SHUNT).parent / "dist").glob("shunt-*-image-x86_64.tar")
    # With no other name, since containerd cannot start an image that has one without a registry.
    import_image("--base-name=localhost/shunt", "--index-name=localhost/shunt:1", image)
    for name in ["servers", "agents"]:
        kubectl("create", "namespace", name)
        kubectl("label", "namespace", name, "pod-security.kubernetes.io/enforce=restricted")
    with running_postgres(f"listen_addresses={NODE_ADDRESS}") as postgres:
        name = postgres.new_database().partition("@")[0].rpartition("/")[2]
        (postgres.folder / "data/pg_hba.conf").write_text("host all all 10.0.0.0/8 trust\n")
        postgres.process.send_signal(signal.SIGHUP)
        url = f"postgresql://{name}@{NODE_ADDRESS}/{name}"
        keys = [f"--from-literal=SHUNT_TOKEN={TOKEN}", f"--from-literal=SHUNT_STATE={url}"]
        kubectl("--namespace=servers", "create", "secret", "generic", "shunt", *keys)
        values = f"{VALUES},imagePullPolicy=Never,agentPods.namespace=agents"
        values += ",resources.requests.cpu=100m"
        run("helm", "install", "shunt", CHART, "--namespace=servers", f"--set={values}")
        await_rollout()
        eventually(lambda: len(ready_servers()) == 2)
        yield ready_servers()


@pytest.mark.long
def test_a_server_runs_real_programs_and_starts_pods_with_its_own_account(servers):
    first, second = servers
    entry = {"image": BOX_IMAGE, "namespace": "agents", "files": "sync", "paths": ["/work"]}
    runtimes = [{"name": "kubernetes", "captures": ["busybox"], "config": entry}, "sandbox"]
    first.ok(
        "POST", "/v1/workspaces", {"id": "a", "config": {"mode": "exec", "runtimes": runtimes}}
    )
    line = "mkdir /work; cd /work; python3 -c 'print(6 * 7)' > a; busybox cat a"
    result = second.run(line, "/v1/workspaces/a")
    assert (result["stdout"], result["stderr"]) == ("42\n", "")
    peek = "python3 -c 'import os; os.listdir(\"/var/run/secrets\")'"
    assert second.run(peek, "/v1/workspaces/a")["exit_code"] == 1
    second.ok("DELETE", "/v1/workspaces/a")
    eventually(lambda: kubectl("--namespace=agents", "get", "pods", "--output=name") == "")


@pytest.mark.long
def test_a_rolling_restart_under_load_fails_no_request(servers):
    before = {server.url for server in servers}
    stop = threading.Event()

    def follow_the_service():
        while not stop.wait(0.2):
            servers[:] = ready_servers()

    follower = threading.Thread(target=follow_the_service)
    with writing(servers, has_key=False) as (writers, await_progress):
        follower.start()
        try:
            kubectl("--namespace=servers", "rollout", "restart", "deployment/shunt")
            await_rollout()
            names = ["--namespace=servers", "get", "pods", "--output=name"]
            eventually(lambda: len(kubectl(*names).split()) == 2)
            await_progress()
        finally:
            stop.set()
            follower.join()
    assert before.isdisjoint(server.url for server in servers)
    assert [failure for writer in writers for failure in writer.failures] == []
