"""What a crawl has found and what it has left, for the manifest and for `status`."""

import math
from collections import Counter
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.crawl.api.coverage import ApiCoverage
from stackcorpus.crawl.api.protocol import PAGE_SIZE
from stackcorpus.crawl.budget import last_entries, requests_spent
from stackcorpus.crawl.frontier import attempt_log
from stackcorpus.crawl.frontier.coverage import Coverage
from stackcorpus.crawl.frontier.states import count_threads, thread_states
from stackcorpus.crawl.frontier.threads import ThreadWork
from stackcorpus.crawl.meter import by_kind, retried_and_billed, time_left
from stackcorpus.lake import Lake
from stackcorpus.lake.locking import is_running
from stackcorpus.model.crawl_run import CrawlRun
from stackcorpus.pages.values import time_of_epoch
from stackcorpus.progress import counted
from stackcorpus.release.summary import by_reason

_OPEN_THREADS_READ = 20_000


def crawl_summary(lake: Lake) -> dict[str, Any]:
    entries = last_entries(lake)
    if not entries:
        return {}
    sites = _coverage(lake, entries)[0]
    tallies = _tallies(lake)
    return {
        "consents": _consents(entries),
        "sites": {site: _site_summary(coverage, tallies) for site, coverage in sites.items()},
    }


def crawl_status(lake: Lake) -> list[str]:
    entries = last_entries(lake)
    if not entries:
        return []
    sites, states = _coverage(lake, entries)
    tallies = _tallies(lake)
    pending = _pending(lake, sites, states)
    lines = []
    for site, coverage in sites.items():
        summary = _site_summary(coverage, tallies)
        done, failed = (_total(tallies, site, name, by="kind") for name in ("done", "failed"))
        reasons = f" ({by_reason(summary['failed_urls'])})" if failed.total() else ""
        lines += [
            coverage_line(coverage),
            f"  done: {by_kind(done)}; pending: {by_kind(pending[site])}; failed: {by_kind(failed)}{reasons}",
        ]
    spent = counted(requests_spent(lake, entries), "request")
    retries, billed = (sum(tally[name] for tally in tallies) for name in ("retries", "billed"))
    last = entries[-1]
    left = sum(kinds.total() for kinds in pending.values())
    state = "running" if is_running(lake, "fetch") else "interrupted" if last.round_ends_at else "ended"
    return [
        *lines,
        f"{spent} spent or reserved: {retried_and_billed(retries, billed)}",
        f"last run: {state}, at {time_of_epoch(last.written_at)}"
        + (f", {last.rate:.1f} requests/s{time_left(left, last.rate)}" if last.rate else ""),
        *(f"consent: {consent['reference']}" for consent in _consents(entries)),
    ]


def coverage_line(coverage: Coverage) -> str:
    source = "the API" if coverage.is_by_api else "its listing"
    stated = "an unknown total" if coverage.stated is None else f"{coverage.stated:,} that {source} states"
    notes = [f"{coverage.site}: found {counted(coverage.found, 'question')} of {stated}"]
    if not coverage.is_walked:
        notes.append("the listing is not read to its end yet")
    elif coverage.shortfall:
        cause = " (the listing cannot be paged to its end)" if coverage.is_capped else ""
        notes.append(f"SHORTFALL of {coverage.shortfall:,}{cause}")
    elif coverage.is_capped and coverage.stated is None:
        notes.append("SHORTFALL of unknown size (the listing cannot be paged to its end)")
    elif coverage.is_by_api and coverage.found > (coverage.stated or 0):
        notes.append("--refetch-before finds those that were deleted")
    if pending := coverage.pending:
        notes.append(f"{counted(pending, 'thread')} still to fetch")
    if coverage.is_refresh_capped:
        began = time_of_epoch(math.ceil(coverage.walks["active"].started_at or 0))
        notes.append(f"the refresh could not page back to the last crawl, so use --refetch-before {began}")
    if gone := coverage.states["gone"]:
        notes.append(f"{counted(gone, 'question')} gone")
    if missing := coverage.states["missing"]:
        notes.append(f"{counted(missing, 'question')} missing, which the next `fetch` asks for again")
    names = {"disagrees": "whose parts disagree", "unreadable": "in markup that cannot be read"}
    notes += [
        f"{counted(n, 'thread')} {name}" for state, name in names.items() if (n := coverage.states[state])
    ]
    return "; ".join(notes)


def _consents(entries: list[CrawlRun]) -> list[dict[str, Any]]:
    consents: dict[str, dict[str, Any]] = {}
    for entry in entries:
        if entry.consent:
            first = {"reference": entry.consent, "recorded_at": time_of_epoch(entry.written_at), "sites": []}
            consent = consents.setdefault(entry.consent, first)
            consent["sites"] = sorted({*consent["sites"], *entry.sites})
    return list(consents.values())


def _coverage(lake: Lake, entries: list[CrawlRun]) -> tuple[dict[str, Coverage], DataFrame]:
    """Each site's is that of the route, pages or the API, by which it was last counted."""
    walks = attempt_log.last_walks(lake)
    sites = {}
    for site, via in sorted({site: entry.via for entry in entries for site in entry.sites}.items()):
        routes = Coverage.of(site, walks), ApiCoverage.of(site, walks)
        sites[site] = max(
            routes, key=lambda route: (route.counted_at or 0, route.is_by_api == (via == "api"))
        )
    states = thread_states(lake, sites)
    count_threads(states, sites)
    return sites, states


def _tallies(lake: Lake) -> list[dict[str, Any]]:
    """By site and kind. A URL counts by its last attempt."""
    rows = attempt_log.attempts(lake).dropDuplicates(["capture_id"])
    is_failed = F.col("outcome") == "failed"
    # A request to the API by id counts by its questions, since the next run groups them otherwise.
    is_by_id = (F.col("kind") == "api") & F.col("walk").isNull()
    reason = F.when(is_failed & F.col("retry_at").isNull() & ~is_by_id, F.substring_index("problem", ":", 1))
    urls = rows.groupBy("site", "kind", "url").agg(
        F.max_by(F.struct(is_failed.alias("is_failed"), reason.alias("reason")), "fetched_at").alias("last"),
        F.count_if(F.col("attempt") > 1).alias("retries"),
        F.count_if(F.col("billed") > 0).alias("billed"),
    )
    tallies = urls.groupBy("site", "kind", F.col("last.reason").alias("reason")).agg(
        F.count_if(~F.col("last.is_failed")).alias("done"),
        F.count("last.reason").alias("failed"),
        F.sum("retries").alias("retries"),
        F.sum("billed").alias("billed"),
    )
    return [row.asDict() for row in tallies.collect()]


def _total(tallies: list[dict[str, Any]], site: str, name: str, by: str) -> Counter[str]:
    total: Counter[str] = Counter()
    for tally in tallies:
        if tally["site"] == site and tally[name]:
            total[tally[by]] += tally[name]
    return total


def _site_summary(coverage: Coverage, tallies: list[dict[str, Any]]) -> dict[str, Any]:
    return {
        "via": "api" if coverage.is_by_api else "pages",
        "questions_stated": coverage.stated,
        "questions_found": coverage.found,
        "questions_gone": coverage.states["gone"],
        "questions_missing": coverage.states["missing"],
        "shortfall": None if coverage.stated is None else coverage.shortfall,
        "listing_finished": coverage.is_walked,
        "listing_capped": coverage.is_capped,
        "refresh_capped": coverage.is_refresh_capped,
        "threads_pending": coverage.pending,
        "threads_disagreeing": coverage.states["disagrees"],
        "failed_urls": dict(sorted(_total(tallies, coverage.site, "failed", by="reason").items())),
    }


def _pending(lake: Lake, sites: dict[str, Coverage], states: DataFrame) -> dict[str, Counter[str]]:
    pending = {site: _pending_of(coverage) for site, coverage in sites.items()}
    if any(coverage.states["open"] for coverage in sites.values()):
        begun = attempt_log.collected(states.where(F.col("state") == "open").limit(_OPEN_THREADS_READ))
        works = {row["generation"]: ThreadWork(row["site"], row["question_id"]) for row in begun}
        for row in attempt_log.rows_of_generations(lake, works):
            works[row["generation"] or row["capture_id"]].record(row)
        for work in works.values():
            pending[work.site].update(request.kind for request in work.needs())
    return pending


def _pending_of(coverage: Coverage) -> Counter[str]:
    pages = sum(walk.pages_left for walk in coverage.walks.values())
    questions = sum(coverage.states[state] for state in ("new", "stale", "missing"))
    if coverage.is_by_api:
        return Counter(api=pages + math.ceil(questions / PAGE_SIZE))
    return Counter(listing=pages, question=questions + coverage.shortfall * (not coverage.is_walked))
