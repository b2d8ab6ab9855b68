"""The OCI image, from the Dockerfile. It needs no engine and no registry, but it needs root."""

import io
import json
import os
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from dist.archive import lay_out_program
from dist.build_folder import ROOT, VERSION, BuildFolder

ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}
LEFT_OUT = ["/usr/share/doc/*/*.gz", "/usr/share/info/*", "/usr/share/locale/*", "/usr/share/man/*"]
# By default Debian 13's buildah raises these, which a container may not.
LOW_LIMITS = ["--ulimit=nofile=1024:1024", "--ulimit=nproc=1024:1024"]


def as_root(*words: str | Path, output: int | None = subprocess.DEVNULL) -> bytes:
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    return subprocess.run([*sudo, *words], stdout=output, check=True).stdout


def add_dockers_manifest(file: Path) -> None:
    """Without it, `docker load` takes an OCI archive only if it uses containerd's store."""

    def path_of(blob: dict[str, str]) -> str:
        return "blobs/" + blob["digest"].replace(":", "/")

    with tarfile.open(file) as archive:

        def read(name: str) -> Any:
            return json.load(archive.extractfile(name) or io.BytesIO())

        image = read(path_of(read("index.json")["manifests"][0]))
    layers = [path_of(layer) for layer in image["layers"]]
    entry = {"Config": path_of(image["config"]), "RepoTags": ["shunt:latest"], "Layers": layers}
    text = json.dumps([entry]).encode()
    member = tarfile.TarInfo("manifest.json")
    member.size = len(text)
    with tarfile.open(file, "a") as archive:
        archive.addfile(member, io.BytesIO(text))


def pack(build: BuildFolder, output: Path) -> list[Path]:
    file = output / f"shunt-{VERSION}-image-{build.machine}.tar"
    architecture = ARCHITECTURES[build.machine]
    folder = Path(tempfile.mkdtemp())
    buildah = [
        "buildah",
        f"--root={folder}/store",
        f"--runroot={folder}/run",
        "--storage-driver=vfs",
    ]
    try:
        as_root(
            *("mmdebstrap", "--quiet", "--variant=minbase", f"--architectures={architecture}"),
            *(f"--dpkgopt=path-exclude={pattern}" for pattern in LEFT_OUT),
            *("--skip=check/qemu", "trixie", folder / "debian.tar"),
        )
        as_root(*buildah, "from", "--name=base", f"--arch={architecture}", "scratch")
        as_root(*buildah, "add", "base", folder / "debian.tar", "/")
        as_root(*buildah, "config", f"--arch={architecture}", "base")
        as_root(*buildah, "commit", "--quiet", "--rm", "base", "localhost/base")

        # It takes the place of the Dockerfile's first stage.
        lay_out_program(build, folder / "built/shunt")
        as_root(
            *(
                *buildah,
                "build",
                "--quiet",
                "--isolation=chroot",
                "--pull-never",
                f"--arch={architecture}",
            ),
            *LOW_LIMITS,
            *("--build-arg=BASE=localhost/base", f"--build-context=built={folder}/built"),
            *(f"--file={ROOT}/Dockerfile", "--tag=localhost/shunt", folder / "built"),
        )
        as_root(
            *buildah,
            "push",
            "--quiet",
            "localhost/shunt",
            f"oci-archive:{folder}/image:shunt:latest",
        )
        file.write_bytes(as_root("cat", folder / "image", output=subprocess.PIPE))
    finally:
        as_root("rm", "-rf", "--one-file-system", folder)
    add_dockers_manifest(file)
    return [file]
