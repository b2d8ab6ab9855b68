"""These tests try to get past the network's guards, so they run only where nothing is real."""

import json
import socket

import pytest

from internet import Internet


@pytest.fixture(scope="session")
def whole_internet(tmp_path_factory):
    if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))]:
        pytest.exit("run these tests through scripts/isolated", 1)
    return Internet(tmp_path_factory.mktemp("internet"))


@pytest.fixture(autouse=True)
def internet(whole_internet, shunt):
    whole_internet.forget()
    shunt.env["SSL_CERT_FILE"] = str(whole_internet.authority)
    return whole_internet


@pytest.fixture
def network(shunt):
    """Writes a workspace with these lists of rules, and any other keys."""

    def write(allow=(), ask=(), deny=(), **keys):
        rules = {"allow": allow, "ask": ask, "deny": deny}
        settings = {"mode": "exec", "limits": {"timeout": 50}, "network": rules, **keys}
        return shunt.workspace(json.dumps(settings))

    return write
