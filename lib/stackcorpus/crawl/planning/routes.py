"""What each way to get the threads would take: a dump, the API, or a crawl."""

import math
import operator
from functools import reduce

from rich.table import Table

from stackcorpus.crawl.api.protocol import QUOTA_WITH_KEY, QUOTA_WITHOUT_KEY, SECONDS_A_DAY
from stackcorpus.crawl.planning.estimate import Estimate, Range
from stackcorpus.crawl.settings import PlanSettings
from stackcorpus.progress import counted

_CRAWLBASE_MONTHLY_LIMIT, _CRAWLBASE_IN_FLIGHT = 51_000_000, 20
_API_THREAD_BYTES = 2_400  # Compressed: the mean of 330 real threads.


class Routes:
    def __init__(self, sites: list[Estimate], settings: PlanSettings) -> None:
        self._sites = sites
        self._total = reduce(operator.add, sites)
        self._settings = settings
        self._is_direct = settings.via == "direct"
        self._requests = self._crawl_requests(self._total)

    def details(self) -> list[str]:
        """Of the route that --via names."""
        return self._api_details() if self._settings.via == "api" else self._crawl_details()

    def side_by_side(self) -> Table:
        table = Table("route", "requests", "time", "cost", "gives", box=None, pad_edge=False)
        table.add_row("dump", "none", "one download", "free", "the site on the dump's date")
        api_time = f"{self._api_time(QUOTA_WITH_KEY)} with a key"
        table.add_row("API", f"{self._total.api_requests:,}", api_time, "free", "the site today")
        table.add_row("crawl", self._requests.show(), self._crawl_time(), self._cost(), "the site today")
        return table

    def _api_details(self) -> list[str]:
        gigabytes = self._total.questions * (_API_THREAD_BYTES * 1e-9)
        return [
            f"Requests: {self._total.api_requests:,}, before retries; topping up a dump takes fewer",
            f"Time:     {self._api_time(QUOTA_WITH_KEY)} with a key ({QUOTA_WITH_KEY:,} requests a day), "
            f"{self._api_time(QUOTA_WITHOUT_KEY)} without ({QUOTA_WITHOUT_KEY} a day)",
            f"Storage:  {gigabytes.show(2)} GB of compressed threads",
            "Cost:     free",
        ]

    def _api_time(self, quota: int) -> str:
        """One request is in flight, and every day's run makes the filter anew."""
        requests, latency = self._total.api_requests, self._settings.latency
        a_day = min(quota - 1, SECONDS_A_DAY / latency)
        if requests > a_day:
            return counted(math.ceil(requests / a_day), "day")
        return _duration(Range(requests, requests) * latency)

    def _crawl_details(self) -> list[str]:
        settings = self._settings
        pace = f"with {settings.concurrency} in flight and {settings.latency:g} s for each"
        if self._is_direct:
            pace += f", and {settings.rate:g} a second to each site"
        price = (
            "" if self._is_direct or settings.price is None else f" at {settings.price:g} for 1,000 requests"
        )
        lines = [
            f"Requests: {self._requests.show()}, before retries and any search below a listing's depth",
            f"Cap:      comment lists cannot number more than {self._total.most_comment_lists:,}",
            f"Time:     {self._crawl_time()}, {pace}",
            f"Storage:  {(self._total.stored_bytes * 1e-9).show(2)} GB of compressed pages",
            f"Cost:     {self._cost()}{price}",
        ]
        if self._requests.high > _CRAWLBASE_MONTHLY_LIMIT and not self._is_direct:
            lines.append(f"Crawlbase allows a token {_CRAWLBASE_MONTHLY_LIMIT:,} requests a month.")
        if settings.concurrency > _CRAWLBASE_IN_FLIGHT and not self._is_direct:
            lines.append(f"Crawlbase allows a token {_CRAWLBASE_IN_FLIGHT} in flight. Ask it for more first.")
        return lines

    def _crawl_requests(self, site: Estimate) -> Range:
        """Directly, each question's address first redirects to the one with its slug."""
        return site.requests + site.questions * self._is_direct

    def _crawl_time(self) -> str:
        settings = self._settings
        limits = [self._requests * (settings.latency / settings.concurrency)]
        if self._is_direct:
            limits += [self._crawl_requests(site) * (1 / settings.rate) for site in self._sites]
        return _duration(Range(max(limit.low for limit in limits), max(limit.high for limit in limits)))

    def _cost(self) -> str:
        if self._is_direct:
            return "free"
        price = self._settings.price
        return (
            "give --price, for 1,000 requests" if price is None else (self._requests * (price / 1000)).show(2)
        )


def _duration(seconds: Range) -> str:
    days = seconds * (1 / SECONDS_A_DAY)
    return f"{days.show(1)} days" if days.high >= 1 else f"{(days * 24).show(2)} hours"
