"""What the tests of overlays share."""

import subprocess

import pytest

IDENTITY = ["-c", "user.name=A", "-c", "user.email=a@example.com"]


def tree(folder):
    """Each path with its bytes or target, and whether it is executable."""
    return {
        str(path.relative_to(folder)): (
            str(path.readlink()) if path.is_symlink() else path.is_file() and path.read_bytes(),
            bool(path.lstat().st_mode & 0o100),
        )
        for path in folder.rglob("*")
    }


def git(folder, *words):
    command = ["git", *IDENTITY, "-C", folder, *words]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture
def repo(shunt):
    """The host's folder under the overlay /repo. Each run is a new process on one state file."""
    for name in ["a", "b", "src/c", "src/deep/d"]:
        shunt.write(f"repo/{name}", "".join(f"{name} {n}\n" for n in range(9)))
    shunt.workspace("mode: exec\nmounts: {/repo: {vfs: overlay, config: {root: repo}}}")
    shunt.options += ["--state", "state.db"]
    return shunt.folder / "repo"


@pytest.fixture
def git_repo(shunt, repo):
    shunt.write("repo/.gitignore", "__pycache__/\n*.log\n")
    for words in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Start"]):
        git(repo, *words)
    return repo
