"""How the API is asked, and what its replies mean."""

import json
import re
import time
import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlencode

from stackcorpus.crawl.frontier.work import Request
from stackcorpus.crawl.transport import http
from stackcorpus.crawl.transport.credentials import Token
from stackcorpus.crawl.transport.failures import MAX_RETRY_AFTER_SECONDS
from stackcorpus.crawl.transport.transports import Reply, Transport

API_HOST = "api.stackexchange.com"
PAGE_SIZE = 100
SECONDS_BETWEEN_CALLS = 0.05  # Over 30 calls a second get an address banned.
QUOTA_WITH_KEY, QUOTA_WITHOUT_KEY = 10_000, 300  # Requests a day.
SECONDS_A_DAY = 86_400
# What a whole thread needs beyond the API's default fields.
THREAD_FIELDS = (
    *("question.body", "question.answers", "question.comments", "question.comment_count"),
    *("answer.body", "answer.comments", "answer.comment_count", "comment.body", "question.closed_details"),
)
Item = dict[str, Any]

_ORIGIN = f"https://{API_HOST}"
_THROTTLED, _TRANSIENT = 502, (409, 500, 503)
_THROTTLE_SECONDS = 10  # When the error does not say how long.
_GZIP_OR_DEFLATE = (b"\x1f\x8b", b"\x78")


def address_of(method: str, **query: str | int) -> str:
    return f"{_ORIGIN}/2.3/{method}?{urlencode(query)}"


FILTER_ADDRESS = address_of("filters/create", base="default", unsafe="false", include=";".join(THREAD_FIELDS))


def address_of_questions(site: str, ids: Iterable[int]) -> str:
    return address_of(f"questions/{';'.join(map(str, ids))}", site=site, pagesize=PAGE_SIZE)


def with_filter(address: str, name: str) -> str:
    return f"{address}&{urlencode({'filter': name})}"


@dataclass(frozen=True)
class ApiReply(Reply):
    """`retry_after` is the API's `backoff` on a success. `stop` may come with one too: the day's last."""

    items: list[Item] = field(default_factory=list)
    has_more: bool = False
    site_time: datetime | None = None
    quota: int | None = None
    is_out_of_quota: bool = False


def objection_to_filter(reply: ApiReply) -> str | None:
    """The API leaves out a field that it does not know, without an error."""
    lacking = [name for name in THREAD_FIELDS if name not in reply.items[0]["included_fields"]]
    if not lacking:
        return None
    return f"The Stack Exchange API no longer gives {', '.join(lacking)}, so its threads would not be whole."


def out_of_quota(has_key: bool, seconds: float = SECONDS_A_DAY) -> str:
    moment = datetime.fromtimestamp(time.time() + seconds + 60, UTC)
    advice = "" if has_key else f" A key (--api-key) raises the quota to {QUOTA_WITH_KEY:,} requests a day."
    return (
        "The day's quota of the Stack Exchange API is spent.\n"
        f"Run the same command again after {moment:%Y-%m-%d %H:%M} UTC.{advice}"
    )


class ApiTransport(Transport):
    def __init__(self, endpoint: str | None, timeout: float, key: Token | None) -> None:
        super().__init__(endpoint, timeout)
        self._key = key

    def _fetch(self, request: Request, may_follow: Callable[[str], bool]) -> Reply:
        return self.call(request.address)

    def call(self, address: str) -> ApiReply:
        url = (self._endpoint or _ORIGIN).rstrip("/") + address.removeprefix(_ORIGIN)
        try:
            response = self._get(url, {"Authorization": f"Bearer {self._key.reveal()}"} if self._key else {})
        except http.NoReplyError as error:
            return ApiReply(problem=str(error))
        try:
            wrapper = dict(json.loads(_unpacked(response.body)))
            return self._error(wrapper) if "error_id" in wrapper else self._success(wrapper, response)
        except (ValueError, TypeError, KeyError, zlib.error):
            reason = "rate-limited" if response.status == 429 else "no-json"
            problem = f"{reason}: HTTP {response.status}, without a reply of the API"
            return ApiReply(problem=problem, retry_after=response.retry_after)

    def _success(self, wrapper: dict[str, Any], response: http.Response) -> ApiReply:
        is_last = wrapper.get("quota_remaining") == 0
        return ApiReply(
            items=[dict(item) for item in wrapper["items"]],
            has_more=bool(wrapper["has_more"]),
            site_time=parsedate_to_datetime(date) if (date := response.headers.get("Date")) else None,
            retry_after=float(wrapper.get("backoff", 0)),
            quota=int(wrapper.get("quota_max", 0)) or None,
            is_out_of_quota=is_last,
            stop=out_of_quota(bool(self._key)) if is_last else None,
        )

    def _error(self, wrapper: dict[str, Any]) -> ApiReply:
        number, message = int(wrapper["error_id"]), str(wrapper.get("error_message"))
        if number in _TRANSIENT:
            return ApiReply(problem=f"server-error: the API's error {number}")
        if number == _THROTTLED:
            stated = re.search(r"([0-9]{1,7}) seconds", message)
            seconds = int(stated[1]) if stated else _THROTTLE_SECONDS
            if seconds <= MAX_RETRY_AFTER_SECONDS:
                return ApiReply(problem="rate-limited: the API's throttle", retry_after=seconds)
            stop = out_of_quota(bool(self._key), seconds)
            return ApiReply(problem="quota: the day's is spent", stop=stop, is_out_of_quota=True)
        if self._key:
            message = message.replace(self._key.reveal(), "<key>")
        stop = f"The Stack Exchange API refused a request (error {number}): {message[:200]!r}."
        return ApiReply(
            problem=f"refused: the API's error {number}", stop=f"{stop}\nCheck --site and the key."
        )


def _unpacked(body: bytes) -> bytes:
    """The API compresses even when it does not say so."""
    if not body.startswith(_GZIP_OR_DEFLATE):
        return body
    return zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(body, http.MAX_BODY_BYTES)
