"""A few calls to the API from the driver, with no lake: the sites, their sizes, and threads by id."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import batched, count

from tenacity import retry, retry_if_result, stop_after_attempt, wait_exponential

from stackcorpus.crawl.api import protocol
from stackcorpus.crawl.api.protocol import PAGE_SIZE, ApiReply, ApiTransport, Item, address_of
from stackcorpus.crawl.settings import ApiSettings
from stackcorpus.crawl.transport.credentials import find_api_key
from stackcorpus.errors import StackcorpusError
from stackcorpus.network.sites import site_of

_TIMEOUT_SECONDS = 60
_SITES_PER_PAGE = 1000


@dataclass(frozen=True)
class Size:
    questions: int
    answers: int | None = None
    comments: int | None = None


class QuotaError(StackcorpusError):
    pass


class NoAnswerError(StackcorpusError):
    pass


class Api:
    def __init__(self, settings: ApiSettings) -> None:
        self._transport = ApiTransport(settings.endpoint, _TIMEOUT_SECONDS, find_api_key(settings))
        self._not_before = 0.0
        self._spent_quota: str | None = None

    def sites(self) -> list[str]:
        found: list[str] = []
        for page in count(1):
            reply = self._call(address_of("sites", page=page, pagesize=_SITES_PER_PAGE))
            found += filter(None, (site_of(item.get("site_url", "")) for item in reply.items))
            if not reply.has_more or not reply.items:
                break
        if not found:
            raise StackcorpusError("The Stack Exchange API listed no sites. Name them with --site.")
        return list(dict.fromkeys(found))

    def size(self, site: str) -> Size:
        for info in self._call(address_of("info", site=site)).items:
            return Size(info["total_questions"], info.get("total_answers"), info.get("total_comments"))
        raise StackcorpusError(f"The Stack Exchange API knows nothing of {site}. Check the name.")

    def questions(self, site: str, ids: Sequence[int]) -> Iterator[Item]:
        """Whole threads. The API leaves out a question that is deleted."""
        for some in batched(ids, PAGE_SIZE):
            address = protocol.address_of_questions(site, some)
            yield from self._call(protocol.with_filter(address, self._filter)).items

    @cached_property
    def _filter(self) -> str:
        reply = self._call(protocol.FILTER_ADDRESS)
        if objection := protocol.objection_to_filter(reply):
            raise StackcorpusError(objection)
        return str(reply.items[0]["filter"])

    def _call(self, address: str) -> ApiReply:
        if self._spent_quota:
            raise QuotaError(self._spent_quota)
        reply = self._get(address)
        self._spent_quota = reply.stop if reply.is_out_of_quota else None
        if reply.problem and reply.stop:
            raise (QuotaError if reply.is_out_of_quota else StackcorpusError)(reply.stop)
        if reply.problem:
            raise NoAnswerError(f"No answer from the Stack Exchange API ({reply.problem}). Try later.")
        return reply

    @retry(
        retry=retry_if_result(lambda reply: reply.problem and not reply.stop),
        stop=stop_after_attempt(3),
        wait=wait_exponential(0.5),
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    def _get(self, address: str) -> ApiReply:
        time.sleep(max(0, self._not_before - time.monotonic()))
        reply = self._transport.call(address)
        self._not_before = time.monotonic() + max(reply.retry_after, protocol.SECONDS_BETWEEN_CALLS)
        return reply
