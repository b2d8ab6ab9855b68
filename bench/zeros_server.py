"""Answers GET /SIZE with that many bytes, on a port that it prints. With a PEM file, over TLS."""

import socket
import ssl
import sys
from contextlib import suppress

BLOCK = memoryview(bytes(1 << 20))


def answer(link: socket.socket) -> None:
    left = int(link.recv(65536).split()[1][1:])
    link.sendall(b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n" % left)
    for start in range(0, left, len(BLOCK)):
        link.sendall(BLOCK[: left - start])


def main() -> None:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    for pem in sys.argv[1:]:
        tls.load_cert_chain(pem)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        print(server.getsockname()[1], flush=True)
        while True:
            link = server.accept()[0]
            with suppress(OSError), tls.wrap_socket(link, True) if sys.argv[1:] else link as opened:
                answer(opened)


if __name__ == "__main__":
    main()
