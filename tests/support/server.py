"""A loopback web server whose replies each test sets."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Reply:
    """`body` is bytes, an object to send as JSON, or an iterator of chunks."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Server(ThreadingHTTPServer):
    """`routes` maps a path to a body, a `Reply`, or a function of the request that gives either."""

    request_queue_size = 512

    def __init__(self, host="127.0.0.1"):
        super().__init__((host, 0), Handler)
        self.routes, self.requests = {}, []
        self.url = f"http://{host}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def asked(self, path):
        return [request for request in self.requests if request.route == path]

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        self.route, self.query, self.at = parts.path, dict(parse_qsl(parts.query)), time.monotonic()
        self.server.requests.append(self)
        reply = self.server.routes.get(self.route, Reply(status=404))
        reply = reply(self) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        body = json.dumps(reply.body).encode() if isinstance(reply.body, dict) else reply.body
        length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in (length | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            for chunk in [body] if length else body:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


def in_turn(*replies):
    """Each request gets the next reply, and then always the last."""
    waiting = list(replies)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]
