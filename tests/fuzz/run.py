"""Seeds and runs fuzz targets. Each keeps its corpus, log and findings in BUILD/fuzzing/NAME."""

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz.seeds import SEEDS

LONGEST_INPUT = 4096
QUICKER = "malloc_context_size=2:quarantine_size_mb=32"


def fuzz(build: Path, target: str, seconds: int) -> bool:
    folder = build / "fuzzing" / target
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for seed in SEEDS[target](build):
        (folder / "corpus" / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    limits = [f"-max_total_time={seconds}", f"-max_len={LONGEST_INPUT}", "-timeout=10"]
    # Leaks are still looked for, once at the end.
    with (folder / "log").open("w") as log:
        status = subprocess.call(
            [build / "fuzz", *limits, "-detect_leaks=0", "-print_final_stats=1", "corpus"],
            cwd=folder,
            env={"ASAN_OPTIONS": QUICKER, **os.environ, "SHUNT_FUZZ_TARGET": target},
            stdin=subprocess.DEVNULL,
            stderr=log,
        )
    for stage in folder.glob("stage-*"):
        shutil.rmtree(stage)
    runs = re.findall(r"executed_units: (\d+)", (folder / "log").read_text(errors="replace"))
    verdict = f"a finding, see {folder / 'log'}" if status else "clean"
    print(f"{target}: {int(runs[0]) if runs else 0:,} inputs, {verdict}", flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("targets", nargs="*", help=f"by default all of: {', '.join(SEEDS)}")
    parser.add_argument("--seconds", type=int, default=300, help="for each target")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        runs = [
            pool.submit(fuzz, arguments.build.resolve(), target, arguments.seconds)
            for target in arguments.targets or SEEDS
        ]
    return 0 if all([run.result() for run in runs]) else 1


if __name__ == "__main__":
    sys.exit(main())
