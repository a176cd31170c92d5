"""`stackcorpus fetch`."""

from contextlib import suppress

from stackcorpus.crawl.api.client import Api
from stackcorpus.crawl.api.frontier import ApiFrontier
from stackcorpus.crawl.budget import Budget
from stackcorpus.crawl.crawler import Crawler
from stackcorpus.crawl.frontier.page_queue import PageFrontier
from stackcorpus.crawl.frontier.prune import prune
from stackcorpus.crawl.frontier.queue import Frontier
from stackcorpus.crawl.meter import Meter, by_kind, retried_and_billed
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.crawl.summary import coverage_line
from stackcorpus.crawl.transport.credentials import Token, find_token
from stackcorpus.errors import BusyError, StackcorpusError
from stackcorpus.lake import Lake, open_lake
from stackcorpus.lake.forgotten import brought_back
from stackcorpus.lake.locking import holding
from stackcorpus.progress import console, counted
from stackcorpus.release.summary import by_reason
from stackcorpus.settings import ALL
from stackcorpus.tables import RAW_PAGES

ROUNDS_WORTH_COMPACTING = 20


def run_fetch(settings: FetchSettings, *, token: str | None = None) -> None:
    """`token` stands in for CRAWLBASE_TOKEN."""
    if settings.via == "api":
        settings.require_consent_for_api()
    credential = find_token(settings, token)
    settings.check_lake(create=True)
    sites = Api(settings).sites() if ALL in settings.site else settings.site
    lake = open_lake(settings, create=True)
    with holding(lake, "fetch"):
        _fetch(lake, settings, sites, credential)


def _fetch(lake: Lake, settings: FetchSettings, sites: list[str], credential: Token | None) -> None:
    budget = Budget(lake, settings, sites)
    try:
        frontier_type = ApiFrontier if settings.via == "api" else PageFrontier
        frontier = frontier_type(lake, settings, sites, budget.run_id)
        crawler = Crawler(lake, settings, budget, frontier)
        is_finished = crawler.run(credential)
        with console.status("Removing superseded pages"):
            frontier.count()
            if crawler.may_have_superseded:
                # A build beside this run needs the pages that it has parsed. The next run then removes them.
                with suppress(BusyError), holding(lake, "fetch's clean-up"):
                    prune(lake)
            if crawler.meter.requests and budget.rounds >= ROUNDS_WORTH_COMPACTING:
                lake.compact(RAW_PAGES)
    finally:
        budget.close()
    _report(frontier, crawler.meter)
    for line in brought_back(lake, new_batches=budget.run_id):
        print(line)
    if not is_finished:
        print(f"Stopped at --max-requests, with {budget.spent:,} spent on this lake. Raise it to go on.")
    if failed := crawler.meter.failed.total():
        raise StackcorpusError(
            f"{counted(failed, 'URL')} could not be fetched ({by_reason(crawler.meter.reasons)}). "
            "The rest is saved; run the same command again to retry them."
        )


def _report(frontier: Frontier, meter: Meter) -> None:
    if meter.requests:
        fetched = f"{counted(meter.done.total(), 'page')} ({by_kind(meter.done)})"
        if isinstance(frontier, ApiFrontier):
            fetched = counted(meter.done.total(), "thread")
        cost = retried_and_billed(meter.retries, meter.billed)
        print(f"Fetched {fetched} in {counted(meter.requests, 'request')}: {cost}.")
    else:
        print("Nothing was requested.")
    for coverage in frontier.sites.values():
        print(coverage_line(coverage))
