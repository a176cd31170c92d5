"""A stand-in for archive.org, on loopback."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote

_NOTICE = b"Down for maintenance"


def entry(name, content):
    digests = {name: hashlib.new(name, content).hexdigest() for name in ("md5", "sha1")}
    return {"name": name, "size": str(len(content)), "mtime": "1712441403"} | digests


class ArchiveOrg(ThreadingHTTPServer):
    """`files` has each file's bytes by its path in the item. Each of `faults` hits one request for a file."""

    def __init__(self, files, item="stackexchange"):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.item, self.faults = dict(files), item, []
        self.listing = {"files": [entry(*file) for file in files.items()]}
        self.served = []  # The path and the first byte of each file that was asked for.
        self.endpoint = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        _, area, item, *path = self.path.split("/")
        if not self.headers["User-Agent"].startswith("stackcorpus/"):
            self.reply(403)
        elif area == "metadata":
            self.reply(200, json.dumps(self.server.listing if item == self.server.item else {}).encode())
        elif area == "download":
            self.reply(302, Location=self.path.replace("download", "node", 1))
        else:
            self.send_file(unquote("/".join(path)))

    def send_file(self, name):
        fault = self.server.faults.pop(0) if self.server.faults else None
        asked = self.headers["Range"] if fault != "no-range" else None
        start = int(asked.removeprefix("bytes=").removesuffix("-")) if asked else 0
        self.server.served.append((name, start))
        if fault in (429, 503) or name not in self.server.files:
            self.reply(fault or 404, **{"Retry-After": "1"} if fault == 429 else {})
            return
        if fault == "notice":
            self.reply(200, _NOTICE)
            return
        if fault == "notice-of-no-length":
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + _NOTICE)
            return
        content = self.server.files[name][start:]
        sent = {"cut": content[: len(content) // 2], "nothing": b"", "garbled": bytes(len(content))}
        self.reply(206 if asked else 200, sent.get(fault, content), len(content))

    def reply(self, status, body=b"", length=None, **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": length or len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
