"""One bounded GET. What it raises never holds the address, which may hold a token."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

import requests
import urllib3

from stackcorpus import __version__
from stackcorpus.crawl.transport.credentials import keep_credentials_out_of_logs

USER_AGENT = f"stackcorpus/{__version__} (crawler that builds a text corpus; obeys robots.txt)"
MAX_BODY_BYTES = 32 * 2**20  # The largest real pages are under 3 MB.


class NoReplyError(Exception):
    """Its message is a problem: "short-reason: detail"."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def retry_after(self) -> float:
        try:
            return urllib3.Retry().parse_retry_after(self.headers.get("Retry-After", "0"))
        except urllib3.exceptions.InvalidHeader:
            return 0


def new_session(endpoint: str | None) -> requests.Session:
    keep_credentials_out_of_logs()
    session = requests.Session()
    session.headers["User-Agent"] = USER_AGENT
    session.trust_env = endpoint is None  # An endpoint gets everything, so no proxy may.
    # Even when told not to follow a redirect, requests would parse it and read its body without bounds.
    session.get_redirect_target = lambda resp: None  # type: ignore[method-assign]
    return session


def get(session: requests.Session, url: str, timeout: float, headers: Mapping[str, str]) -> Response:
    deadline = time.monotonic() + timeout
    try:
        with session.get(url, headers=headers, timeout=timeout, stream=True) as reply:
            body = bytearray()
            while chunk := reply.raw.read1(2**16, decode_content=True):
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise NoReplyError(f"too-large: over {MAX_BODY_BYTES:,} bytes")
                if time.monotonic() > deadline:
                    raise requests.Timeout
            return Response(reply.status_code, reply.headers, bytes(body))
    except (requests.Timeout, urllib3.exceptions.TimeoutError):
        problem = f"timeout: no whole reply in {timeout:g} s"
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        problem = f"connection: {type(error).__name__}"
    raise NoReplyError(problem)  # Outside the handler, so that the original is not chained to it.
