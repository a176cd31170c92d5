"""The Stack Exchange API, for the list of sites and their sizes."""

import json
import time
import zlib
from dataclasses import dataclass
from itertools import count
from typing import Any
from urllib.parse import urlencode

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_exponential

from stackcorpus.crawl.settings import NetworkSettings
from stackcorpus.crawl.transport import http
from stackcorpus.errors import StackcorpusError
from stackcorpus.network.sites import site_of

API = "https://api.stackexchange.com"
_TIMEOUT_SECONDS = 30
_SECONDS_BETWEEN_CALLS = 0.05  # Over 30 calls a second get an address banned.
_SITES_PER_PAGE = 1000
_THROTTLED, _TRANSIENT = 502, (500, 503)
_GZIP_OR_DEFLATE = (b"\x1f\x8b", b"\x78")


@dataclass(frozen=True)
class Size:
    questions: int
    answers: int | None = None
    comments: int | None = None


class QuotaError(StackcorpusError):
    pass


class Api:
    def __init__(self, settings: NetworkSettings) -> None:
        self._root = (settings.endpoint or API).rstrip("/") + "/2.3"
        self._key = {"key": settings.api_key} if settings.api_key else {}
        self._session = http.new_session(settings.endpoint)
        self._not_before = 0.0

    def sites(self) -> list[str]:
        found: list[str] = []
        for page in count(1):
            reply = self._call("sites", page=page, pagesize=_SITES_PER_PAGE)
            found += filter(None, (site_of(item.get("site_url", "")) for item in reply["items"]))
            if not reply.get("has_more") or not reply["items"]:
                break
        if not found:
            raise StackcorpusError("The Stack Exchange API listed no sites. Name them with --site.")
        return list(dict.fromkeys(found))

    def size(self, site: str) -> Size:
        for info in self._call("info", site=site)["items"]:
            return Size(info["total_questions"], info.get("total_answers"), info.get("total_comments"))
        raise StackcorpusError(f"The Stack Exchange API knows nothing of {site}. Check the name.")

    def _call(self, method: str, **query: str | int) -> dict[str, Any]:
        try:
            reply = self._get(f"{self._root}/{method}?{urlencode(query | self._key)}")
        except http.NoReplyError as error:
            raise StackcorpusError(
                f"No answer from the Stack Exchange API at {self._root} ({error}). Try later; `plan` also "
                "works offline, with --sites-xml or --questions."
            ) from None
        if "items" in reply:
            return reply
        problem = f"The Stack Exchange API refused /{method}: {str(reply.get('error_message'))[:200]}."
        if reply.get("error_id") == _THROTTLED:
            raise QuotaError(f"{problem}\nWait, or raise the quota with --api-key.")
        raise StackcorpusError(problem)

    @retry(
        retry=retry_if_exception_type(http.NoReplyError),
        stop=stop_after_attempt(3),
        wait=wait_exponential(0.5),
        reraise=True,
    )
    def _get(self, url: str) -> dict[str, Any]:
        time.sleep(max(0, self._not_before - time.monotonic()))
        response = http.get(self._session, url, _TIMEOUT_SECONDS)
        try:
            # It compresses even when it does not say so.
            is_packed = response.body.startswith(_GZIP_OR_DEFLATE)
            body = zlib.decompress(response.body, 32 + zlib.MAX_WBITS) if is_packed else response.body
            reply = dict(json.loads(body))
        except (ValueError, TypeError, zlib.error):
            raise http.NoReplyError(f"HTTP {response.status}, and no JSON") from None
        self._not_before = time.monotonic() + reply.get("backoff", _SECONDS_BETWEEN_CALLS)
        if reply.get("error_id") in _TRANSIENT:
            raise http.NoReplyError(f"error {reply['error_id']}")
        return reply
