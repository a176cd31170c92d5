"""An HTTP server on loopback that stands in for Crawlbase's Crawling API, the sites and their API.

with Server(network) as server:
    GET {server.endpoint}/?token={server.token}&url=...    the Crawling API
    GET {server.endpoint}/questions/1, Host: <site>        the site itself; see `website`
    GET {server.endpoint}/2.3/questions?site=...           the Stack Exchange API; see `api`
"""

import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from stackcorpus.demo.api import Json, answer_api, api_reply
from stackcorpus.demo.model import Network
from stackcorpus.demo.website import Reply, Website


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Server"

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.path).query))

    @property
    def is_for_crawling_api(self) -> bool:
        return urlsplit(self.path).path == "/" and self.headers["Host"] not in self.server.network.sites

    @property
    def api_method(self) -> str | None:
        path = urlsplit(self.path).path
        return unquote(path.removeprefix("/2.3")) if path.startswith("/2.3/") else None

    @property
    def api_key(self) -> str | None:
        return self.headers.get("Authorization", "").removeprefix("Bearer ") or self.query.get("key")

    @property
    def site_url(self) -> str:
        if self.is_for_crawling_api:
            return self.query.get("url", "")
        return f"https://{self.headers['Host']}{self.path}"

    def do_GET(self) -> None:
        self.server.serve(self)

    def send(self, reply: Reply) -> None:
        self.send_response(reply.status)
        for name, value in ({"Content-Length": str(len(reply.body))} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    def date_time_string(self, timestamp: float | None = None) -> str:
        return super().date_time_string(self.server.network.clock())

    def log_message(self, format: str, *args: Any) -> None:
        """The request line holds the token."""


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, network: Network) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.network = network
        self.website = Website(network)
        self.token = f"demo{secrets.token_hex(9)}"
        self.endpoint = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        self.server_close()

    def serve(self, request: Handler) -> None:
        request.send(self.reply_to(request))

    def reply_to(self, request: Handler) -> Reply:
        if request.api_method:
            return api_reply(self.api_answer(request))
        if request.is_for_crawling_api and request.query.get("token") != self.token:
            return Reply(401, b'{"error": "Token is invalid"}')
        page = self.website.get(request.site_url)
        return crawled(page, request.site_url) if request.is_for_crawling_api else page

    def api_answer(self, request: Handler) -> Json:
        return answer_api(self.network, request.api_method or "", request.query, bool(request.api_key))


def crawled(page: Reply, url: str) -> Reply:
    """A page as the Crawling API passes it on."""
    verdict = {"cb_status": "200", "original_status": str(page.status), "url": url}
    return Reply(200, page.body, page.headers | verdict)
