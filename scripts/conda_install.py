"""Installs a conda-forge package. It needs py-rattler, and no conda."""

import argparse
import asyncio
import tempfile
from pathlib import Path

import rattler


async def install(name: str, version: str, prefix: Path, with_dependencies: bool) -> None:
    with tempfile.TemporaryDirectory(dir=prefix.parent) as cache:
        records = await rattler.solve(
            ["conda-forge"],
            [f"{name}=={version}"],
            gateway=rattler.Gateway(cache_dir=Path(cache)),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        wanted = [
            record for record in records if with_dependencies or record.name.normalized == name
        ]
        await rattler.install(wanted, prefix, cache_dir=Path(cache), show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("version")
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--with-dependencies", action="store_true")
    arguments = parser.parse_args()
    arguments.prefix.parent.mkdir(parents=True, exist_ok=True)
    asyncio.run(
        install(
            arguments.name,
            arguments.version,
            arguments.prefix.absolute(),
            arguments.with_dependencies,
        )
    )


if __name__ == "__main__":
    main()
