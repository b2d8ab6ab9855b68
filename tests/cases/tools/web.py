"""The server of web.cases, on port 8000. It sends nothing that varies."""

import re
import socketserver
import time
import zlib

DATE = "Last-Modified: Sat, 01 Jan 2022 00:00:00 GMT"
TEXT = b"one\ntwo\nthree\n"
calls = []


class Handler(socketserver.StreamRequestHandler):
    def reply(self, status, body=b"", *headers, length=None):
        lines = [f"HTTP/1.1 {status}", *headers, f"Content-Length: {length or len(body)}", "", ""]
        self.wfile.write("\r\n".join(lines).encode() + (b"" if self.method == "HEAD" else body))

    def read_body(self):
        if "expect" in self.headers:
            self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        if "transfer-encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def handle(self):
        while first := self.rfile.readline().decode().strip():
            lines = [line.decode().strip() for line in iter(self.rfile.readline, b"\r\n")]
            self.headers = {line.split(":")[0].lower(): line.partition(": ")[2] for line in lines}
            self.method, target, _ = first.split()
            # libcurl's releases differ in these.
            is_form = "multipart" in self.headers.get("content-type", "")
            varying = ("Expect", "Content-Length") if is_form else "Expect"
            lines = [line for line in lines if not line.startswith(varying)]
            request = "\n".join([first, *sorted(lines), "", ""]).encode() + self.read_body()
            _, name, *rest = target.split("?")[0].split("/")
            calls.append(name)
            if self.answer(name, "/".join(rest), request):
                return

    def answer(self, name, rest, request):
        """True closes the connection."""
        start = int(re.sub(r"bytes=|-.*", "", self.headers.get("range", "0")))
        if name == "file" and "if-modified-since" in self.headers:
            self.reply("304 Not Modified")
        elif name == "file" and start >= len(TEXT):
            self.reply("416 Range Not Satisfiable", b"", f"Content-Range: bytes */{len(TEXT)}")
        elif name == "file" and start:
            self.reply("206 Partial Content", TEXT[start:], f"Content-Range: bytes {start}-13/14")
        elif name in ("file", ""):
            self.reply("200 OK", TEXT, "Content-Type: text/plain; charset=utf-8", DATE)
        elif name == "status":
            self.reply(f"{rest} Because", b"sorry\n")
        elif name == "redirect":
            code, _, place = rest.partition("/")
            self.reply(f"{code} Moved", b"moved\n", f"Location: {place.replace('+', '/')}")
        elif name == "loop":
            self.reply("302 Found", b"", "Location: /loop")
        elif name == "flaky":
            self.reply(*(("503 Busy", b"busy\n") if len(calls) < 3 else ("200 OK", b"at last\n")))
        elif name == "cut" and start:
            return self.answer("file", rest, request)
        elif name == "cut":
            self.reply("200 OK", TEXT[:4], length=len(TEXT))
        elif name == "gzip":
            self.reply("200 OK", zlib.compress(TEXT, wbits=31), "Content-Encoding: gzip")
        elif name == "cookie":
            cookies = ["Set-Cookie: a=1", "Set-Cookie: b=2; Expires=Fri, 01 Jan 2100 00:00:00 GMT"]
            self.reply("302 Found", b"", *cookies, "Location: /echo")
        elif name == "named":
            self.reply("200 OK", TEXT, 'Content-Disposition: attachment; filename="../up.txt"')
        elif name == "login" and "authorization" not in self.headers:
            self.reply("401 Unauthorized", b"", 'WWW-Authenticate: Basic realm="r"')
        elif name == "size":
            self.reply("200 OK", b"x" * int(rest))
        elif name == "slow":
            time.sleep(20)
        elif name != "hangup":
            # The versions of the programs, and a form's boundary, vary.
            self.reply("200 OK", re.sub(rb"(curl|Wget)/[\d.]+|-{20,}\w+", rb"\1~", request) + b"\n")
        return name in ("cut", "hangup")


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def handle_error(self, *_):
        """Some clients leave early."""


with Server(("127.0.0.1", 8000), Handler) as server:
    print(flush=True)
    server.serve_forever()
