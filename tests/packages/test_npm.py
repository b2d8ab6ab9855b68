"""The npm package, installed from its tarball in a new project, where tests/node then runs."""

import json
import os
import re
import shutil
import subprocess

import pytest

from harness.shells import ROOT
from packed import packed

TSC = [ROOT / "node_modules/.bin/tsc", "--strict", "--target", "es2022", "--module", "node16"]


def output_of(*words, folder, **more):
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, timeout=500, **more)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder):
    (folder / "package.json").write_text("{}")
    processor = output_of("node", "-p", "process.arch", folder=folder).strip()
    output_of("npm", "install", "--offline", packed(f"*-{processor}.tgz"), folder=folder)
    return folder


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = install(tmp_path_factory.mktemp("project"))
    for name in ["pyodide", "@types", "ai", "bash-tool"]:
        (folder / "node_modules" / name).symlink_to(ROOT / "node_modules" / name)
    shutil.copytree(ROOT / "tests/node", folder, dirs_exist_ok=True)
    shutil.copytree(ROOT / "tests/api", folder / "api")
    shutil.copytree(ROOT / "examples/typescript", folder / "typed")
    for page in ["README.md", "docs/typescript.md"]:
        blocks = re.findall(r"```ts\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
        assert blocks
        (folder / f"typed/{page.split('/')[-1]}.mts").write_text("\n".join(blocks))
    (folder / "typed/required.cts").write_text(
        'import shunt = require("shunt"); void new shunt.Workspace().shell("true");'
    )
    sources = (folder / "typed").iterdir()
    output_of(
        *TSC,
        "--skipLibCheck",
        "--types",
        "node",
        "--rootDir",
        "typed",
        "--outDir",
        "compiled",
        *sources,
        folder=folder,
    )
    return folder


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("tests/node/*.test.mjs")))
def test_with_node(project, engine, name):
    env = {**os.environ, **engine.env, "DOCKER_CONFIG": str(project)}

    report = output_of(
        "node", "--no-warnings", "--test-reporter=tap", name, folder=project, env=env
    )

    assert re.search(r"# pass [1-9]\d*\n# fail 0\n# cancelled 0\n# skipped 0\n", report)


@pytest.mark.parametrize("name", ["README.md.mjs", "typescript.md.mjs", "required.cjs"])
def test_the_examples_of_the_docs(project, tmp_path, name):
    output_of("node", project / "compiled" / name, folder=tmp_path)


def test_it_has_the_program_and_needs_no_script_or_peer(tmp_path):
    install(tmp_path)
    (tmp_path / "w.yaml").write_text("{mode: exec, runtimes: [pyodide]}")
    facts = json.loads((tmp_path / "node_modules/shunt/package.json").read_text())

    said = output_of(
        "npx",
        "--no",
        "--",
        "shunt",
        "-f",
        "w.yaml",
        "-c",
        "python3 -V 2>&1; echo $?",
        folder=tmp_path,
    )

    assert re.search("npm install pyodide.*\n125\n", said)
    assert not {"scripts", "dependencies"} & set(facts)
