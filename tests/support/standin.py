"""The demo's server with what tests need: faults, limits, and a log of requests.

    site = synthetic_site(200)                       # support.synthetic; or stackcorpus.demo.content
    with StandIn(Network(site), failure_rate=0.3) as server:
        GET {server.endpoint}/?token={server.token}&url=...     Crawling API
        GET {server.endpoint}/questions/1 with Host: <site>     direct
        GET {server.endpoint}/2.3/...                           Stack Exchange API
        server.requests, server.peak_in_flight, server.billed

Every field of `Behaviour` is a keyword of `StandIn`, and can be changed later on `server.behaviour`.
The model has the knobs of a site: `robots` and `max_listing_pages` (`support.website`), and deleting, merging
or migrating a thread. Change it in `on_request`, between runs, or under `server.lock`.
"""

import random
import re
import select
import socket
import struct
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from stackcorpus.demo.api import answer_api, api_error, api_reply
from stackcorpus.demo.server import Server
from stackcorpus.demo.server import crawled as passed_on
from stackcorpus.demo.website import Reply
from support.website import FullWebsite

FAULTS = (
    "429",  # With Retry-After.
    "500",
    "503",
    "reset",
    "timeout",  # No reply until the client hangs up, or for `hang` seconds.
    "cut-off",  # The connection closes before Content-Length is reached.
    "truncated",  # A well-formed reply that holds the first half of the page.
    "verdict",  # HTTP 200 with a cb_status of 5xx. Direct: 502.
    "site-429",  # HTTP 200, cb_status 200, original_status 429. Direct: 429.
    "challenge",  # HTTP 200 and both statuses 200, with a challenge as the body. Direct: 403.
)
OUTAGES = (  # Faults that say "no such page" of one that is there.
    "404",  # A gateway's own page. Through the Crawling API, the verdict is `missing_verdict`.
    "451",
    "not-found",  # The site's own not-found page.
)
_API_ERRORS = {  # What the API sends for these faults.
    "verdict": (500, "internal_error", "this error has been logged"),
    "site-429": (
        502,
        "throttle_violation",
        "too many requests from this IP, more requests available in 0 seconds",
    ),
}
GATEWAY_404 = b"<html><head><title>404 Not Found</title></head><body><h1>404 Not Found</h1></body></html>"
CHALLENGE = (
    b'<!DOCTYPE html><html lang="en-US"><head><title>Just a moment...</title></head>'
    b"<body><script>window._cf_chl_opt = {cType: 'managed'};</script></body></html>"
)
TOO_MANY = b"<html><head><title>Too Many Requests - Stack Exchange</title></head><body></body></html>"


@dataclass
class Request:
    time: float  # time.time() on arrival
    via: str  # crawlbase, direct or api
    url: str  # The site's address, without the token; for the API, the path and query.
    user_agent: str | None  # As the site sees it.
    fault: str | None = None  # `on_request` may set it, to one of FAULTS or OUTAGES.
    status: int | None = None  # The status line, once it is decided.


@dataclass
class Behaviour:
    latency: float = 0
    failure_rate: float = 0  # Drawn from the seed, the URL and the attempt, whatever the threads' order.
    faults: tuple[str, ...] = FAULTS
    seed: int = 0
    retry_after: int = 1
    hang: float = 30
    challenge_all: bool = False  # Everything but robots.txt.
    outage: str | None = None  # One of OUTAGES, for every page of a question.
    # Called under the lock before each reply is rendered, so it may change the model.
    on_request: Callable[[Request], None] | None = None

    # The Crawling API. A wrong token gets 401.
    verdict_header: str = "cb_status"  # or pc_status
    missing_verdict: int = 200  # The verdict on a 404 page: 200 in older documents, 404 in newer ones.
    credit: int | None = None  # Billed requests, after which it answers 402.
    max_in_flight: int = 20  # Beyond it, 429.

    # The Stack Exchange API. A key other than `server.api_key` gets error 402.
    api_page_size: int | None = None  # Caps `pagesize`, to force paging.
    api_backoff: int | None = None  # Sent with each success; a call that ignores it is throttled.
    api_quota: int = 300  # Calls, after which it answers error 502.
    on_api_reply: Callable[[str, dict], None] | None = None  # May change a method's reply.


class StandIn(Server):
    def __init__(self, network, **behaviour):
        super().__init__(network)
        self.website = FullWebsite(network)
        self.behaviour = Behaviour(**behaviour)
        self.lock = threading.RLock()
        self.requests = []
        self.peak_in_flight = 0
        self.billed = 0
        self._in_flight = set()
        self._attempts = Counter()
        self.api_key = "sample-key*1(("
        self.api_calls = 0  # Set it to 0 for a new day.
        self.backoffs_broken = 0
        self._api_not_before = {}

    @property
    def page_urls(self):
        """What was asked of the sites, in order, without robots.txt."""
        return [r.url for r in self.requests if r.via != "api" and not r.url.endswith("/robots.txt")]

    def serve(self, handler):
        arrived = time.monotonic()
        try:
            with self.lock:
                request = self._admit(handler)
                reply = self._reply(handler, request)
                request.status = reply.status
            time.sleep(
                max(0, arrived + self.behaviour.latency - time.monotonic())
            )  # Rendering is part of it.
            if request.fault == "timeout":
                select.select([handler.connection], [], [], self.behaviour.hang)
        finally:
            # Before the reply is sent, or the client's next request could overlap this one.
            with self.lock:
                self._in_flight.discard(handler.connection)
        handler.close_connection |= request.fault in ("reset", "timeout", "cut-off")
        if request.fault == "reset":
            handler.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            handler.connection.close()
        elif request.fault != "timeout":
            handler.send(reply)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # A client may hang up at any time.
            super().handle_error(request, client_address)

    def reply_to(self, handler):
        if handler.api_method or not handler.is_for_crawling_api or handler.query.get("token") != self.token:
            return super().reply_to(handler)
        if not (url := handler.site_url).startswith(("https://", "http://")):
            return Reply(422, b'{"error": "The url is malformed"}')
        for _ in range(10):
            page = self.website.get(url)
            if "Location" not in page.headers:
                return passed_on(page, url)
            url = urljoin(url, page.headers["Location"])
        return Reply(200, headers={"cb_status": "599", "original_status": "302", "url": url})

    def _admit(self, handler):
        self._in_flight = {c for c in self._in_flight if not _has_hung_up(c)} | {handler.connection}
        self.peak_in_flight = max(self.peak_in_flight, len(self._in_flight))
        if handler.api_method:
            via, url = "api", handler.path
        else:
            via, url = "crawlbase" if handler.is_for_crawling_api else "direct", handler.site_url
        agent = handler.query.get("user_agent") if via == "crawlbase" else handler.headers["User-Agent"]
        request = Request(time.time(), via, url, agent)
        self.requests.append(request)
        self._attempts[url] += 1
        behaviour = self.behaviour
        chance = random.Random(f"{behaviour.seed} {url} {self._attempts[url]}")
        if chance.random() < behaviour.failure_rate:
            request.fault = chance.choice(behaviour.faults)
        if via != "api" and behaviour.challenge_all and not url.endswith("/robots.txt"):
            request.fault = "challenge"
        if behaviour.outage and via != "api" and re.search(r"/questions/\d", url):
            request.fault = behaviour.outage
        if behaviour.on_request:
            behaviour.on_request(request)
        return request

    def _reply(self, handler, request):
        reply = self.reply_to(handler)
        if request.via == "api" and request.fault in _API_ERRORS:
            return api_reply(api_error(*_API_ERRORS[request.fault]))
        if request.via != "crawlbase":
            return self._spoiled(reply, request)
        if refusal := self._refusal(reply):
            request.fault = None
            return refusal
        if reply.headers["original_status"] == "404":
            reply.headers["cb_status"] = str(self.behaviour.missing_verdict)
        reply = self._spoiled(reply, request)
        if "cb_status" in reply.headers:
            self.billed += reply.headers["cb_status"] == "200"
            reply.headers[self.behaviour.verdict_header] = reply.headers.pop("cb_status")
        return reply

    def _refusal(self, reply):
        if reply.status != 200:
            return reply
        if self.behaviour.credit is not None and self.billed >= self.behaviour.credit:
            return Reply(402, b'{"error": "No credit is left"}')
        if len(self._in_flight) > self.behaviour.max_in_flight:
            return Reply(429, headers={"Retry-After": str(self.behaviour.retry_after)})
        return None

    def _spoiled(self, reply, request):
        is_direct = request.via != "crawlbase"
        half = reply.body[: len(reply.body) // 2]

        def crawled(verdict, original, body):
            statuses = {"cb_status": str(verdict), "original_status": str(original), "url": request.url}
            return Reply(200, body, statuses)

        match request.fault:
            case "404" | "451" | "not-found":
                status = 451 if request.fault == "451" else 404
                own_page = self.website.get(f"https://{urlsplit(request.url).netloc}/nothing").body
                body = {"404": GATEWAY_404, "451": b"", "not-found": own_page}[request.fault]
                verdict = self.behaviour.missing_verdict if status == 404 else status
                return Reply(status, body) if is_direct else crawled(verdict, status, body)
            case "site-429" if not is_direct:
                return crawled(200, 429, TOO_MANY)
            case "429" | "site-429":
                return Reply(429, TOO_MANY, {"Retry-After": str(self.behaviour.retry_after)})
            case "500" | "503":
                return Reply(int(request.fault))
            case "reset" | "timeout":
                return Reply(0)
            case "cut-off":
                return Reply(reply.status, half, reply.headers | {"Content-Length": str(len(reply.body) + 1)})
            case "truncated" if not request.url.endswith("/robots.txt"):  # Half of one would look whole.
                return Reply(reply.status, half, reply.headers)
            case "verdict":
                verdict = (503, 520, 521, 525, 599)[len(self.requests) % 5]
                return Reply(502) if is_direct else crawled(verdict, 503, b"")
            case "challenge" if is_direct:
                return Reply(403, CHALLENGE, {"cf-mitigated": "challenge"})
            case "challenge":
                return crawled(200, 200, CHALLENGE)
        return reply

    def api_answer(self, handler):
        behaviour, key = self.behaviour, handler.api_key
        method = handler.api_method.split("/")[1]
        self.api_calls += 1
        if key and key != self.api_key:
            return api_error(402, "invalid_access_token", f"`{key}` doesn't match a known application")
        if self.api_calls > behaviour.api_quota:
            message = "too many requests from this IP, more requests available in 85000 seconds"
            return api_error(502, "throttle_violation", message)
        if time.time() < self._api_not_before.get(method, 0):
            self.backoffs_broken += 1
            return api_error(502, "throttle_violation", "Violation of backoff parameter")
        query = handler.query | ({"pagesize": behaviour.api_page_size} if behaviour.api_page_size else {})
        wrapper = answer_api(self.network, handler.api_method, query, bool(key))
        if "error_id" in wrapper:
            return wrapper
        if behaviour.api_backoff:
            wrapper["backoff"] = behaviour.api_backoff
            self._api_not_before[method] = time.time() + behaviour.api_backoff
        if behaviour.on_api_reply:
            behaviour.on_api_reply(handler.api_method, wrapper)
        return wrapper | {
            "quota_max": behaviour.api_quota,
            "quota_remaining": behaviour.api_quota - self.api_calls,
        }


def _has_hung_up(connection):
    try:
        return connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT) == b""
    except OSError as error:
        return not isinstance(error, BlockingIOError)
