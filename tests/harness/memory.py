"""What a process holds, in bytes."""

from pathlib import Path


def memory_of(pid: int, key: str) -> int:
    status = dict(
        line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines()
    )
    return int(status[key].split()[0]) << 10
