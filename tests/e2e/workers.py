"""Finds the worker processes of a running shunt."""

from pathlib import Path


def workers_of(pid: int) -> list[int]:
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for task in tasks for child in task.read_text().split()]


def status_of(pid: int) -> dict[str, str]:
    """The fields of /proc/PID/status. Empty once the process has ended."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    except (FileNotFoundError, ProcessLookupError):
        return {}
    fields = {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}
    # The first thread shows as a zombie while the others are still leaving.
    return {} if fields["State"].startswith("Z") and fields["Threads"] == "1" else fields
