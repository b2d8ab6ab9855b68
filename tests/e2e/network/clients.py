"""Lines that make the same request with a tool and with real programs."""

import shlex

import pytest

URLLIB = """
import sys, urllib.request as web
method, url, *headers = sys.argv[1:]
request = web.Request(url, None, dict(each.split(": ") for each in headers), method=method)
sys.stdout.buffer.write(web.urlopen(request, timeout=20).read())
"""
REQUESTS = """
import sys, requests
method, url, *headers = sys.argv[1:]
print(requests.request(method, url, headers=dict(h.split(": ") for h in headers)).text, end="")
"""
FETCH = """
const [method, url, ...headers] = process.argv.slice(1);
fetch(url, {method, headers: headers.map((each) => each.split(": "))})
  .then(async (answer) => process.stdout.write(await answer.text()));
"""
PROGRAMS = {
    "urllib": f"python3 -c {shlex.quote(URLLIB)}",
    "requests": f"/usr/bin/python3 -c {shlex.quote(REQUESTS)}",
    "fetch": f"node -e {shlex.quote(FETCH)}",
}
# The shell would run its own.
REAL_CURL = "python3 -c 'import os, sys; os.execvp(\"curl\", sys.argv)'"


def request(client, url, *headers, method="GET"):
    """Each follows redirects. The shell expands variables in `headers`."""
    if client in PROGRAMS:
        return " ".join([PROGRAMS[client], method, shlex.quote(url), *map('"{}"'.format, headers)])
    start = f"wget -nv -O- --method {method}" if client == "wget" else f"curl -sSLg -X {method}"
    return " ".join([start, shlex.quote(url), *map('--header "{}"'.format, headers)])


def python(source):
    return f"python3 -c {shlex.quote('import socket, ssl, sys' + chr(10) + source)}"


def talk(host, port, text):
    """Sends `text` over plain TCP, and prints all that comes back."""
    return python(
        f"link = socket.create_connection(({host!r}, {port})); link.sendall({text!r})\n"
        "link.shutdown(socket.SHUT_WR); sys.stdout.buffer.write(link.makefile('rb').read())"
    )


every_client = pytest.mark.parametrize("client", ["curl", "wget", *PROGRAMS])
tool_and_program = pytest.mark.parametrize("client", ["curl", "urllib"])
