"""Reading many small objects from a store that is far away."""

import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from against_peers import Bench
from compare import Ratio, figure
from rclone_server import RCLONE
from report import print_head, print_row
from s3_server import BUCKET, PASSWORD, USER, Relay, Server

OBJECTS = 2000
DELAY = 0.02
ROUNDS = 3


def seconds_for(words: list[str], folder: str) -> float:
    start = time.perf_counter()
    variables = os.environ | {"no_proxy": "127.0.0.1", "HOME": folder}
    variables.pop("AWS_CA_BUNDLE", None)
    done = subprocess.run(words, cwd=folder, env=variables, capture_output=True, check=True)
    assert done.stdout.count(b"needle") == OBJECTS // 10
    return time.perf_counter() - start


def commands(bench: Bench, url: str, folder: Path) -> dict[str, list[str]]:
    remote = f":s3,provider=Minio,endpoint='{url}',access_key_id={USER}"
    remote += f",secret_access_key={PASSWORD}:{BUCKET}"
    keys = {"aws_access_key_id": USER, "aws_secret_access_key": PASSWORD}
    copy = 'rm -rf copy; "$0" copy "$1" copy && grep -r needle copy'
    ways = {"`rclone copy` and GNU grep": ["sh", "-c", copy, str(RCLONE), remote]}
    for vfs, config in [
        ("s3", {"bucket": BUCKET, "endpoint_url": url, **keys}),
        ("rclone", {"remote": remote, "program": str(RCLONE)}),
    ]:
        (folder / vfs).write_text(json.dumps({"mounts": {"/m": {"vfs": vfs, "config": config}}}))
        program = os.path.abspath(bench.program)
        ways[f"the {vfs} mount"] = [program, "-f", vfs, "-c", "grep -r needle /m"]
    return ways


def stores(bench: Bench) -> None:
    with tempfile.TemporaryDirectory(dir=bench.data) as folder:
        server = Server(Path(folder))

        def put(n: int) -> None:
            body = b"hay\n" * 250 + (b"" if n % 10 else b"needle\n")
            server.client.put_object(Bucket=BUCKET, Key=f"{n // 100}/{n}.txt", Body=body)

        try:
            with ThreadPoolExecutor(4) as pool, Relay(server) as relay:
                list(pool.map(put, range(OBJECTS)))
                relay.spoil = lambda request: time.sleep(DELAY)
                ways = commands(bench, relay.url, Path(folder))
                rounds = [
                    [seconds_for(way, folder) for way in ways.values()] for _ in range(ROUNDS)
                ]
        finally:
            server.kill()
    print_head(f"`grep -r` over {OBJECTS:,} objects, 20 ms away", "Way", "Seconds")
    for rank, name in enumerate(ways):
        print_row(name, figure(sorted(times[rank] for times in rounds)[ROUNDS // 2]))
    for rank, name in list(enumerate(ways))[1:]:
        ratios = Ratio.of([times[0] / times[rank] for times in rounds])
        bench.report.at_least(f"`grep -r` on {name}, over `rclone copy` and grep", 1, ratios)
