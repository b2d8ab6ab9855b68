"""Installs conda-forge packages. It needs py-rattler, and no conda."""

import argparse
import asyncio
import tempfile
from pathlib import Path

import rattler


async def install(specs: list[str], prefix: Path, with_dependencies: bool) -> None:
    with tempfile.TemporaryDirectory(dir=prefix.parent) as cache:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=Path(cache)),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        names = [spec.partition("==")[0] for spec in specs]
        wanted = [
            record for record in records if with_dependencies or record.name.normalized in names
        ]
        await rattler.install(wanted, prefix, cache_dir=Path(cache), show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("specs", nargs="+", metavar="NAME==VERSION")
    parser.add_argument("--with-dependencies", action="store_true")
    arguments = parser.parse_args()
    arguments.prefix.parent.mkdir(parents=True, exist_ok=True)
    asyncio.run(install(arguments.specs, arguments.prefix.absolute(), arguments.with_dependencies))


if __name__ == "__main__":
    main()
