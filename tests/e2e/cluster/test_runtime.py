"""The kubernetes runtime, on the cluster of harness/cluster.py."""

import json
import os
import signal
from pathlib import Path

import pytest

from far_sides import eventually, session
from harness.cluster import BOX_IMAGE, await_success, kubectl


@pytest.fixture(scope="module", autouse=True)
def namespace():
    """It admits only pods that meet the strictest of the Pod Security Standards."""
    kubectl("create", "namespace", "strict")
    kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/enforce=restricted")
    await_success("kubectl", "--namespace=strict", "get", "serviceaccount/default")


def use(shunt, **config):
    shunt.env |= {name: os.environ[name] for name in ["KUBECONFIG", "KUBECACHEDIR"]}
    entry = {"name": "kubernetes", "captures": ["busybox"], "config": config}
    shunt.workspace(json.dumps({"mode": "exec", "runtimes": [entry]}))


def pods():
    return json.loads(kubectl("--namespace=strict", "get", "pods", "--output=json"))["items"]


def test_a_named_pod(shunt):
    kubectl("run", "box", f"--image={BOX_IMAGE}")
    kubectl("wait", "--for=condition=Ready", "pod/box")
    use(shunt, pod="box", container="box")
    result = shunt.run(
        "export A='x y'; echo in | busybox sh -c 'hostname; cat; echo $A >&2; exit 7'"
    )
    assert (result.out, result.err, result.status) == ("box\nin\n", "x y\n", 7)
    assert (
        shunt.run("timeout 1 busybox sleep 4321; busybox ps | grep -c '[s]leep 4321'").out == "0\n"
    )
    assert "the helper runs there" in shunt.cli("check", "workspace.yaml").out
    use(shunt, pod="missing")
    result = shunt.run("busybox true")
    assert (result.status, '"missing" not found' in result.err) == (125, True)


def test_its_own_pod_has_the_files_and_no_privilege_and_is_removed(shunt):
    use(shunt, image=BOX_IMAGE, namespace="strict", files="sync", paths=["/work"])
    with session(shunt) as run:
        edit = "mkdir /work; cd /work; echo one > a; busybox sh -c 'cat a a > b'; cat b"
        assert run(edit)["stdout"] == "one\none\n"
        probe = "id -u; grep -E 'CapEff|NoNewPrivs' /proc/self/status; ls /var/run/secrets"
        result = run(f'busybox sh -c "{probe}"')
        assert result["stdout"].split() == ["1000", "CapEff:", "0" * 16, "NoNewPrivs:", "1"]
        assert "No such file" in result["stderr"]

        (pod,) = pods()
        kubectl("--namespace=strict", "delete", "pod", pod["metadata"]["name"])
        assert run("busybox cat b")["stdout"] == "one\none\n"
    eventually(lambda: pods() == [])


def test_its_pod_is_removed_after_kill_9(shunt):
    use(shunt, image=BOX_IMAGE, namespace="strict")
    with shunt.start(*shunt.options, "-c", "busybox sh -c 'echo up; sleep 100'") as process:
        assert process.stdout.readline() == b"up\n"
        process.kill()
    eventually(lambda: pods() == [])


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"image": "NO IMAGE", "namespace": "strict"}, "InvalidImageName"),
        ({"image": BOX_IMAGE, "namespace": "none"}, '"none" not found'),
    ],
)
def test_a_pod_that_cannot_start_says_why(shunt, config, cause):
    use(shunt, **config)
    result = shunt.run("busybox true")
    assert (result.status, cause in result.err) == (125, True), result.err
    eventually(lambda: pods() == [])


@pytest.mark.long
def test_a_pod_whose_machine_has_died_ends_and_is_cleared_away(shunt):
    use(shunt, image=BOX_IMAGE, namespace="strict")
    with shunt.start(*shunt.options, "-c", "busybox sh -c 'echo up; sleep 1000'") as process:
        assert process.stdout.readline() == b"up\n"
        threads = Path(f"/proc/{process.pid}/task").iterdir()
        for child in " ".join((thread / "children").read_text() for thread in threads).split():
            os.kill(int(child), signal.SIGKILL)
        process.kill()
    (left,) = (f"pod/{pod['metadata']['name']}" for pod in pods())
    ended = "--for=jsonpath={.status.phase}=Succeeded"
    kubectl("--namespace=strict", "wait", ended, left, "--timeout=100s")
    assert shunt.run("busybox true").status == 0
    eventually(lambda: pods() == [])
