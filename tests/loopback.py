"""A scripted HTTP server on loopback, for testing connectors over real sockets.

with Loopback() as server:
    server.script("/data.csv", Reply(status=503), Reply(b"date,value"))
    client.fetch(server.url + "/data.csv")
"""

import contextlib
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    seconds_before: float = 0
    seconds_per_byte: float = 0


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    time: float
    body: bytes


class Loopback(ThreadingHTTPServer):
    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.requests = []
        self._scripts = {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def script(self, prefix, *replies):
        """Answer the paths that start with `prefix` in turn; the last reply repeats.

        A reply is a Reply, a body, or a function from the Request to either. The longest prefix wins, and
        a path with none gets 404.
        """
        self._scripts[prefix] = list(replies)

    def forget(self):
        self._scripts.clear()

    def answer(self, request):
        self.requests.append(request)
        prefixes = [prefix for prefix in self._scripts if request.path.startswith(prefix)]
        if not prefixes:
            return Reply(status=404)
        replies = self._scripts[max(prefixes, key=len)]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        reply = reply(request) if callable(reply) else reply
        return reply if isinstance(reply, Reply) else Reply(reply)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.command, address.path, query, self.headers, time.monotonic(), sent)
        reply = self.server.answer(request)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        time.sleep(reply.seconds_before)
        with contextlib.suppress(ConnectionError):  # A client that gives up hangs up.
            self.send_response(reply.status)
            for name, value in {"Content-Length": len(body), **reply.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            step = 1 if reply.seconds_per_byte else len(body) + 1
            for start in range(0, len(body), step):
                self.wfile.write(body[start : start + step])
                time.sleep(reply.seconds_per_byte)

    do_POST = do_GET

    def log_message(self, *_):
        """Keep the test output quiet."""
