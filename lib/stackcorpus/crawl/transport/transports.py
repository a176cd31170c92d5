"""The two ways to ask for a page. Both give the site's own reply, or the problem that stood in its way."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlencode, urljoin, urlsplit

from stackcorpus.crawl.frontier.work import FROM_CRAWLBASE, Request
from stackcorpus.crawl.transport import http
from stackcorpus.crawl.transport.credentials import Token
from stackcorpus.network.sites import site_of
from stackcorpus.network.urls import target_of

CRAWLBASE = "https://api.crawlbase.com"
NOT_SERVED = (404, 410, 451)
MAX_REDIRECTS = 3
REFUSALS = {
    401: "Crawlbase rejected the token (HTTP 401). Check CRAWLBASE_TOKEN.",
    402: "The Crawlbase account has no credit left (HTTP 402). Add some, then run the same command again.",
    403: "Crawlbase refused this type of token (HTTP 403). Use the account's normal token.",
    422: "Crawlbase called an address malformed (HTTP 422). Check --endpoint.",
}
_CAPTCHA_VERDICTS = (503, 525)


@dataclass(frozen=True)
class Reply:
    status: int = 0
    body: bytes = b""
    landed: str | None = None  # The address after redirects, if known.
    problem: str | None = None
    stop: str | None = None
    retry_after: float = 0
    is_billed: bool = False


def status_problem(status: int, source: str) -> str:
    reason = "rate-limited" if status == 429 else "server-error" if status >= 500 else "refused"
    return f"{reason}: {source} {status}"


def is_same_page(request: Request, address: str) -> bool:
    """Whether a redirect's destination is only another spelling of what was asked for."""
    if site_of(address) != request.site:
        return False
    if request.kind in ("question", "answers"):
        target = target_of(address.partition("#")[0])
        return target is not None and (target.kind, target.id) == ("question", request.question_id)
    return _plain_path(address) == _plain_path(request.address)


def _plain_path(address: str) -> str:
    return unquote(urlsplit(address).path).rstrip("/").lower()


class Transport(ABC):
    def __init__(self, endpoint: str | None, timeout: float) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._local = threading.local()

    def fetch(self, request: Request, may_follow: Callable[[str], bool]) -> Reply:
        """`may_follow` is asked before each request but the first."""
        try:
            return self._fetch(request, may_follow)
        except http.NoReplyError as error:
            return Reply(problem=str(error))

    @abstractmethod
    def _fetch(self, request: Request, may_follow: Callable[[str], bool]) -> Reply: ...

    def _get(self, url: str, headers: Mapping[str, str]) -> http.Response:
        if not hasattr(self._local, "session"):
            self._local.session = http.new_session(self._endpoint)
        return http.get(self._local.session, url, self._timeout, headers)


class Crawlbase(Transport):
    def __init__(self, endpoint: str | None, timeout: float, token: Token) -> None:
        super().__init__(endpoint, timeout)
        self._token = token

    def _fetch(self, request: Request, may_follow: Callable[[str], bool]) -> Reply:
        query = {"token": self._token.reveal(), "url": request.address, "user_agent": http.USER_AGENT}
        response = self._get(f"{self._endpoint or CRAWLBASE}?{urlencode(query, quote_via=quote)}", {})
        verdict = _status(response, "cb_status") or _status(response, "pc_status")
        original = _status(response, "original_status")
        problem = None
        if response.status != 200 and not (response.status in NOT_SERVED and verdict):
            problem = status_problem(response.status, FROM_CRAWLBASE)
        elif verdict in _CAPTCHA_VERDICTS:
            problem = f"challenge: cb_status {verdict}"
        elif verdict and verdict not in (200, *NOT_SERVED):
            problem = f"crawl-failed: cb_status {verdict}"
        return Reply(
            status=verdict if verdict in NOT_SERVED else original or 200,
            body=response.body,
            landed=response.headers.get("url"),
            problem=problem,
            stop=REFUSALS.get(response.status),
            retry_after=response.retry_after,
            is_billed=verdict == 200,
        )


def _status(response: http.Response, header: str) -> int:
    """0 if the header is absent, and -1, which no success has, if it is no number."""
    text = response.headers.get(header, "0").strip()
    return int(text) if text.isdecimal() and len(text) <= 4 else -1


class Direct(Transport):
    def __init__(self, endpoint: str | None, timeout: float) -> None:
        super().__init__(endpoint, timeout)
        self._slugs: dict[tuple[str, int | None], str] = {}  # Spares retries and further pages a redirect.

    def _fetch(self, request: Request, may_follow: Callable[[str], bool]) -> Reply:
        origin, is_of_question = f"https://{request.site}", request.kind in ("question", "answers")
        root = (self._endpoint or origin).rstrip("/")
        for _ in range(MAX_REDIRECTS + 1):
            address = self._with_slug(request) if is_of_question else request.address
            response = self._get(root + address.removeprefix(origin), {"Host": request.site})
            if not (300 <= response.status < 400 and "Location" in response.headers):
                is_challenge = response.headers.get("cf-mitigated") == "challenge"
                problem = "challenge: cf-mitigated" if is_challenge else None
                return Reply(response.status, response.body, address, problem, None, response.retry_after)
            destination = urljoin(address, response.headers["Location"])
            if destination.startswith(f"{root}/"):  # A gateway may name itself in place of the site.
                destination = origin + destination.removeprefix(root)
            if not is_of_question or not is_same_page(request, destination):
                return Reply(response.status, landed=destination)
            slug = "".join(urlsplit(destination).path.split("/")[3:4])
            self._slugs[request.site, request.question_id] = quote(unquote(slug).replace(".", "-"), safe="")
            if not may_follow(self._with_slug(request)):
                return Reply(problem="interrupted: a redirect could not be followed")
        return Reply(problem="redirected: in a loop")

    def _with_slug(self, request: Request) -> str:
        """Only the slug is the site's. The host, the id and the query stay ours."""
        slug = self._slugs.get((request.site, request.question_id))
        return request.address if slug is None else request.address.replace("?", f"/{slug}?", 1)
