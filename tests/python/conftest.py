"""These tests import the installed package. A test may be `async def`."""

import asyncio
import inspect
import subprocess
import sys
import textwrap

import pytest

import shunt
from e2e.docker_engine import docker  # noqa: F401


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    has_runner = any(map(pyfuncitem.get_closest_marker, ["anyio", "asyncio"]))
    if has_runner or not inspect.iscoroutinefunction(test):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    asyncio.run(asyncio.wait_for(test(**arguments), 120))
    return True


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/docker.sock")


@pytest.fixture
def ws():
    with shunt.Workspace() as workspace:
        yield workspace


@pytest.fixture
def start_python():
    """Starts a program in another interpreter, after the usual imports."""
    processes = []

    def start(program):
        text = "import asyncio, os, signal, sys, threading, time, shunt\n" + textwrap.dedent(
            program
        )
        argv = [sys.executable, "-u", "-X", "faulthandler", "-c", text]
        pipe = subprocess.PIPE
        processes.append(subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=pipe, text=True))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()
