"""Runs a command beside a real Kubernetes of one node, which ends with it. It needs root.

    PYTHONPATH=tests .venv/bin/python -m harness.cluster COMMAND...

Both are in namespaces of their own. The command gets KUBECONFIG, and kubectl and helm on its PATH.
The node has the image BOX_IMAGE, which is busybox alone.
"""

import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Any

PROGRAMS = Path(__file__).parents[2] / ".venv" / "kubernetes"
BOX_IMAGE = "localhost/box:1"
NODE_ADDRESS = "10.71.0.1"
API_ADDRESS = "10.73.0.1"  # That of the Service `kubernetes`.
# kubelet would set these for the whole machine, unless it finds them set.
WANTED_SYSCTLS = {"vm/overcommit_memory": 1, "kernel/panic": 10, "kernel/panic_on_oops": 1}


def run(*words: str | Path, **options: Any) -> str:
    done = subprocess.run(words, check=True, text=True, stdout=subprocess.PIPE, **options)
    return str(done.stdout).strip()


def kubectl(*words: str, **options: Any) -> str:
    return run("kubectl", *words, **options)


def await_success(*words: str) -> None:
    deadline = time.monotonic() + 120
    while (done := subprocess.run(words, capture_output=True, text=True)).returncode:
        if time.monotonic() > deadline:
            logs = [f"{log}:\n{log.read_text()[-2000:]}" for log in Path().glob("*.log")]
            sys.exit("\n".join([f"{words}: {done.stderr}", *logs]))
        time.sleep(0.2)


def start(program: str, *words: str) -> None:
    with open(f"{program}.log", "w") as log:
        subprocess.Popen([program, *words], stdout=log, stderr=log)


def write_json(name: str, value: object) -> None:
    Path(name).write_text(json.dumps(value))


def isolate() -> None:
    run("hostname", "node")
    run("ip", "link", "set", "lo", "up")
    for address in [NODE_ADDRESS, API_ADDRESS]:
        run("ip", "address", "add", address, "dev", "lo")
    for folder in ["/run", "/var/lib", "/var/log", "/opt"]:
        run("mount", "--types", "tmpfs", "tmpfs", folder)
    run("mount", "--make-rshared", "/")
    for name, value in WANTED_SYSCTLS.items():
        write_json(stand_in := name.replace("/", "."), value)
        run("mount", "--bind", stand_in, f"/proc/sys/{name}")


def pack(members: dict[str, str | bytes | None]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.mode = 0o755
            if content is None:
                member.type, member.mode = tarfile.DIRTYPE, 0o1777
            elif isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
            else:
                member.size = len(content)
            archive.addfile(member, io.BytesIO(content) if isinstance(content, bytes) else None)
    return packed.getvalue()


def import_image(*words: str | Path) -> None:
    run("ctr", "--namespace=k8s.io", "images", "import", *words)


def import_box() -> None:
    busybox = Path(shutil.which("busybox") or "busybox")
    links = {f"bin/{name}": "busybox" for name in run(busybox, "--list").split()}
    layer = pack({"tmp": None, **links, "bin/busybox": busybox.read_bytes()})
    config = {
        "architecture": {"x86_64": "amd64", "aarch64": "arm64"}[os.uname().machine],
        "os": "linux",
        "config": {"Env": ["PATH=/bin"], "Cmd": ["sh", "-c", "sleep 86400 & wait"]},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]},
    }
    manifest = [{"Config": "config", "Layers": ["layer"], "RepoTags": [BOX_IMAGE]}]
    texts = {"config": json.dumps(config).encode(), "manifest.json": json.dumps(manifest).encode()}
    Path("box.tar").write_bytes(pack({"layer": layer, **texts}))
    await_success("ctr", "version")
    import_image("box.tar")


def start_containerd() -> None:
    Path("networks").mkdir()
    addresses = {"type": "host-local", "subnet": "10.72.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}
    bridge = {"type": "bridge", "isGateway": True, "ipam": addresses}
    write_json(
        "networks/pods.conflist", {"cniVersion": "1.0.0", "name": "pods", "plugins": [bridge]}
    )
    Path("containerd.toml").write_text(f"""
        version = 2
        root = "{Path.cwd()}/containers"
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "{BOX_IMAGE}"
        disable_apparmor = true
        disable_cgroup = true
        disable_hugetlb_controller = true
        restrict_oom_score_adj = true
        cni = {{ bin_dir = "{PROGRAMS}/lib/cni", conf_dir = "{Path.cwd()}/networks" }}
    """)
    start("containerd", "--config=containerd.toml")


def start_control_plane() -> None:
    run("openssl", "genrsa", "-out", "accounts.key", "2048", stderr=subprocess.DEVNULL)
    Path("tokens").write_text("test-admin,admin,admin,system:masters\n")
    start("etcd", "--data-dir=etcd")
    # With no kube-proxy, it listens where pods expect its Service.
    start(
        *("kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--cert-dir=certificates"),
        *(f"--advertise-address={NODE_ADDRESS}", "--secure-port=443", "--token-auth-file=tokens"),
        *("--authorization-mode=RBAC", "--service-cluster-ip-range=10.73.0.0/24"),
        *("--service-account-key-file=accounts.key", "--service-account-issuer=https://node"),
        "--service-account-signing-key-file=accounts.key",
        "--kubelet-preferred-address-types=InternalIP",
    )
    trusted = str(Path("certificates/apiserver.crt").absolute())
    server = {"server": f"https://{API_ADDRESS}", "certificate-authority": trusted}
    write_json(
        os.environ["KUBECONFIG"],
        {
            "current-context": "test",
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": "test-admin"}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        },
    )
    await_success("kubectl", "get", "--raw=/readyz")
    common = [f"--kubeconfig={os.environ['KUBECONFIG']}", "--leader-elect=false", "--secure-port=0"]
    start("kube-scheduler", *common)
    start("kube-controller-manager", *common, f"--root-ca-file={trusted}")


def start_node() -> None:
    settings = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
        "authorization": {"mode": "AlwaysAllow"},
        "cgroupsPerQOS": False,
        "enforceNodeAllocatable": [],
        "evictionHard": {"memory.available": "1Mi"},
        "failSwapOn": False,
        "imageGCHighThresholdPercent": 100,
        "makeIPTablesUtilChains": False,
        "oomScoreAdj": 0,
        "protectKernelDefaults": True,
        "resolvConf": "",
        "volumePluginDir": str(Path("volumes").absolute()),
    }
    Path("kubelet.yaml").write_text(f"---\n{json.dumps(settings)}")
    kubeconfig = f"--kubeconfig={os.environ['KUBECONFIG']}"
    start("kubelet", "--config=kubelet.yaml", kubeconfig, f"--node-ip={NODE_ADDRESS}")
    await_success("kubectl", "wait", "--for=condition=Ready", "node/node")
    await_success("kubectl", "get", "serviceaccount/default")


def run_inside(folder: str, command: list[str]) -> int:
    home = Path.cwd()
    os.chdir(folder)
    os.environ["PATH"] = f"{PROGRAMS}/bin:{os.environ['PATH']}:/usr/sbin"
    os.environ |= {"KUBECONFIG": f"{folder}/kubeconfig", "KUBECACHEDIR": f"{folder}/cache"}
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    isolate()
    start_containerd()
    start_control_plane()
    import_box()
    start_node()
    child = subprocess.Popen(command, cwd=home)
    # As the first process, it inherits every orphan.
    while (ended := os.wait())[0] != child.pid:
        pass
    # Removing a container also removes its control group, which is the machine's.
    for task in run("ctr", "--namespace=k8s.io", "tasks", "list", "--quiet").split():
        subprocess.run(
            ["ctr", "--namespace=k8s.io", "tasks", "rm", "-f", task], capture_output=True
        )
    return os.waitstatus_to_exitcode(ended[1])


def main() -> int:
    if os.getpid() == 1:
        return run_inside(sys.argv[1], sys.argv[2:])
    sudo = [] if os.geteuid() == 0 else ["sudo", "--preserve-env"]
    folder = tempfile.mkdtemp(prefix="shunt-cluster-")
    unshare = "unshare --net --mount --pid --uts --ipc --fork --kill-child --mount-proc".split()
    again = ["env", f"PYTHONPATH={os.environ['PYTHONPATH']}", sys.executable, "-m", __spec__.name]
    try:
        return subprocess.call([*sudo, *unshare, *again, folder, *sys.argv[1:]])
    finally:
        run(*sudo, "rm", "-rf", "--one-file-system", folder)


if __name__ == "__main__":
    sys.exit(main())
