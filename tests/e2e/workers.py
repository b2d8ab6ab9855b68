"""Finds the worker processes of a running shunt."""

from contextlib import suppress
from pathlib import Path


def workers_of(pid: int) -> list[int]:
    children: list[int] = []
    # The process, or a thread of it, may end at any moment.
    with suppress(FileNotFoundError, ProcessLookupError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                children += map(int, (task / "children").read_text().split())
    return children


def status_of(pid: int) -> dict[str, str]:
    """The fields of /proc/PID/status. Empty once the process has ended."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    except (FileNotFoundError, ProcessLookupError):
        return {}
    fields = {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}
    # The first thread shows as a zombie while the others are still leaving.
    return {} if fields["State"].startswith("Z") and fields["Threads"] == "1" else fields
