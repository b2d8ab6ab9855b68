"""Runs lines through one product's Python API: serve.py PRODUCT FOLDER [SETTINGS].

FOLDER is mounted at /data. Each request on stdin is a JSON list of lines. The reply holds the
seconds that they took together, and the status and output of the last.
"""

import asyncio
import json
import sys
import time
from collections.abc import Awaitable, Callable
from typing import Any

Run = Callable[[str], Any]
Settings = dict[str, Any]


def open_shunt(folder: str, settings: Settings) -> Run:
    import shunt

    if "expression" in settings:
        settings["route_policy"] = shunt.ScriptSource(settings.pop("expression"))
    if "program" in settings:
        settings["route_policy"] = {"script": shunt.ScriptSource(settings.pop("program"))}
    limits = {"memory": "8GiB", "storage": "4GiB"}
    mounts = {"/data": shunt.Mount("disk", root=folder)}
    run: Run = shunt.Workspace(mounts, limits=limits, **settings).run
    return run


def open_bashkit(folder: str, settings: Settings) -> Run:
    import bashkit

    run: Run = bashkit.Bash(
        profile=bashkit.ExecutionProfile.Interactive,
        max_commands=10**9,
        max_loop_iterations=10**9,
        max_memory=8 << 30,
        mounts=[{"host_path": folder, "vfs_path": "/data"}],
        allowed_mount_paths=[folder],
    ).execute_sync
    return run


def open_mirage(folder: str, settings: Settings) -> Callable[[str], Awaitable[Any]]:
    import mirage
    from mirage.runtime.types import ScriptSource
    from mirage.vfs.disk.disk import DiskVFS
    from mirage.vfs.ram.ram import RAMVFS

    policy = {"script": ScriptSource(settings["program"])} if settings else None
    mounts = {"/": RAMVFS(), "/data": DiskVFS(folder)}
    workspace = mirage.Workspace(mounts, mode=mirage.MountMode.EXEC, route_policy=policy)

    async def run(line: str) -> Any:
        result = await workspace.shell(line)
        return result.exit_code, await result.stdout_str()

    return run


def main() -> None:
    product, folder, settings = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
    run = {"shunt": open_shunt, "bashkit": open_bashkit, "mirage": open_mirage}[product](
        folder, settings
    )
    loop = asyncio.new_event_loop()

    async def await_each(lines: list[str]) -> list[Any]:
        return [await run(line) for line in lines]

    for request in sys.stdin:
        lines = json.loads(request)
        start = time.perf_counter()
        if product == "mirage":
            results = loop.run_until_complete(await_each(lines))
        else:
            results = [(result.exit_code, result.stdout) for result in map(run, lines)]
        seconds = time.perf_counter() - start
        print(
            json.dumps({"seconds": seconds, "status": results[-1][0], "out": results[-1][1]}),
            flush=True,
        )


if __name__ == "__main__":
    main()
