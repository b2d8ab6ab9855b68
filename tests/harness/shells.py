"""Runs a case on shunt or on real bash."""

import difflib
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness.case_file import Case, Outcome, format_outcome

ROOT = Path(__file__).resolve().parents[2]
SHUNT = Path(os.environ.get("SHUNT", ROOT / "build" / "shunt")).absolute()
CASES = ROOT / "tests" / "cases"
TIMEOUT = 30
PASSED_ON = {
    key: text for key, text in os.environ.items() if key.endswith(("SAN_OPTIONS", "QEMU_LD_PREFIX"))
}

# It shares the script's first line, so that line numbers stay those of the script.
PRELUDE = "mkdir /tmp/case; cd /tmp/case; "


def sandbox() -> list[str]:
    options = """
        --unshare-all --unshare-user --uid 1000 --gid 1000 --cap-drop ALL --hostname shunt
        --die-with-parent --new-session --proc /proc --dev /dev --perms 1777 --tmpfs /tmp
        --ro-bind /usr /usr --ro-bind-try /etc/alternatives /etc/alternatives
        --ro-bind-try /bin /bin --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64
        --symlink /usr/bin/gawk /opt/bin/awk --remount-ro / --chdir /
        --clearenv --setenv HOME /tmp
        --setenv LC_ALL C.UTF-8 --setenv TZ UTC
    """
    # Where the host's are not Debian 12's: see scripts/setup.
    reference = ["--ro-bind-try", str(ROOT / ".venv/reference"), "/opt/reference"]
    older = "/opt/reference/usr/bin:/opt/reference/bin:" * (ROOT / ".venv/reference").exists()
    path = ["--setenv", "PATH", f"/opt/bin:{older}/usr/bin:/bin"]
    return [shutil.which("bwrap") or "bwrap", *reference, *options.split(), *path]


def start_server(case: Case) -> str:
    """Commands that run the `.py` file beside the cases as a job, until it prints a line."""
    program = case.path.with_suffix(".py")
    if not program.exists():
        return ""
    source = shlex.quote(f"exec({program.read_text()!r})")
    return f'exec 9< <(exec python3 -Sc {source}); trap "kill $!" EXIT; read -ru 9 _; '


def run(argv: list[str], case: Case, env: dict[str, str]) -> Outcome:
    done = subprocess.run(
        [*argv, "-c", PRELUDE + start_server(case) + case.script],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=env,
        umask=0o022,
        timeout=TIMEOUT,
    )
    if done.stderr.startswith(b"bwrap: "):
        raise OSError(done.stderr.decode().strip())
    # A crash has a negative status, and its stderr says why.
    keep_stderr = case.compares_stderr or done.returncode < 0
    return Outcome(done.stdout, done.stderr if keep_stderr else None, done.returncode)


def run_on_bash(case: Case) -> Outcome:
    return run([*sandbox(), "bash"], case, {})


def run_on_shunt(case: Case) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        env = {"DOCKER_HOST": f"unix://{folder}/docker.sock", **PASSED_ON}
        workspace = case.path.with_suffix(".yaml")
        workspace = workspace if workspace.exists() else ROOT / "tests/cases/in-process.yaml"
        return run([str(SHUNT), "-f", str(workspace)], case, env)


def find_difference(case: Case) -> str | None:
    """Says how shunt's outcome differs from the expected one, if it does."""
    if case.expected is None:
        return "not recorded yet: run tests/run-cases --record"
    try:
        actual = run_on_shunt(case)
    except subprocess.TimeoutExpired:
        return f"no end after {TIMEOUT} seconds"
    if actual == case.expected:
        return None
    sides = format_outcome(case.expected), format_outcome(actual)
    return "\n".join(difflib.unified_diff(*sides, "expected", "shunt", lineterm=""))
