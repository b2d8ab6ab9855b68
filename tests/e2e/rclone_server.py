"""rclone, and a WebDAV server that it provides."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

RCLONE = Path(__file__).parents[2] / ".venv/rclone/bin/rclone"


@contextmanager
def serving_webdav(folder: Path) -> Iterator[SimpleNamespace]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # With no cache at all, its timers spin and starve the requests.
    options = [f"--addr=127.0.0.1:{port}", "--dir-cache-time=1ms", "--config=/dev/null"]
    words = [str(RCLONE), "serve", "webdav", str(folder), *options]
    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with socket.socket() as link:
                    if link.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.02)
            yield SimpleNamespace(port=port)
        finally:
            process.kill()
