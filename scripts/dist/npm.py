"""The npm package. Installing it compiles nothing and runs no script."""

import json
import shutil
import tempfile
from pathlib import Path

from dist.archive import write_archive
from dist.build_folder import ROOT, VERSION, BuildFolder

PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}


def pack(build: BuildFolder, output: Path) -> list[Path]:
    processor = PROCESSORS[build.machine]
    file = output / f"shunt-{VERSION}-{processor}.tgz"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build.copy("node", folder)
        for part in ["bin", "lib", "libexec"]:
            build.copy(part, folder / part)
        shutil.copy(ROOT / "LICENSE", folder)
        shutil.copy(
            ROOT / "node_modules/node-addon-api/LICENSE.md", folder / "LICENSE.node-addon-api"
        )
        facts = json.loads((ROOT / "node/package.json").read_text())
        facts |= {"version": VERSION, "cpu": [processor]}
        (folder / "package.json").write_text(json.dumps(facts, indent=2))
        write_archive(folder, "package", file)
    return [file]
