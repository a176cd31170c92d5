"""Crawls of the stand-in: one task's worth without Spark, or whole ones into a lake."""

from collections import Counter

from stackcorpus.crawl.api.work import ApiPermission, DateWalkWork, FilterWork
from stackcorpus.crawl.frontier.robots import Permission, RobotsWork
from stackcorpus.crawl.frontier.threads import ThreadWork
from stackcorpus.crawl.frontier.walks import Walk, WalkWork
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.crawl.task import Share, Task
from stackcorpus.crawl.transport.credentials import Token

HOST = "cooking.stackexchange.com"


def settings_for(server, lake="unused", **options):
    quick = {"backoff": 0.005, "rate": 10_000, "site": list(server.network.sites)}
    return FetchSettings(lake=lake, endpoint=server.endpoint, **quick | options)


def share_for(server, questions=None, *, allowance=100_000, token=None, **options):
    """The given questions of HOST, or else every site from its listing."""
    settings = settings_for(server, **options)
    walks = [WalkWork(Walk(site, "first"), settings.slots) for site in settings.site]
    works = walks if questions is None else [ThreadWork(HOST, number) for number in questions]
    return Share(
        batch_id="test",
        settings=settings,
        token=Token(token or server.token) if settings.via == "crawlbase" else None,
        permission=Permission(has_consent=settings.consent is not None),
        works=[*works, *map(RobotsWork, settings.site)],
        slots=settings.concurrency,
        allowance=allowance,
        new_sites=frozenset(settings.site),
    )


def run_task(server, questions=None, **options):
    return list(Task(share_for(server, questions, **options)).rows())


def run_api_task(server, *works, key=None, **options):
    """The given work, or else all of HOST."""
    settings = settings_for(server, via="api", consent="Test", **options)
    works = [*(works or [DateWalkWork(Walk(HOST, "created"))]), FilterWork(HOST)]
    share = Share("test", settings, key and Token(key), ApiPermission(True), works, settings.slots, 100_000)
    return list(Task(share).rows())


def pages_of(rows):
    return Counter(row["url"] for row in rows if row["outcome"] == "ok" and row["kind"] != "robots")


def verdicts_of(rows):
    return {row["question_id"]: row["verdict"] for row in rows if row.get("verdict")}


def stop_of(rows):
    return next((row["stop"] for row in rows if row.get("stop")), None)


def fetch(lake, server, **options):
    """Returns the pages that this run asked for."""
    from stackcorpus.crawl.command import run_fetch

    before = len(server.page_urls)
    run_fetch(settings_for(server, lake.location, **options), token=server.token)
    return server.page_urls[before:]


def fetch_api(lake, server, **options):
    """Returns the requests that this run made."""
    before = len(server.requests)
    fetch(lake, server, via="api", consent="Test", **options)
    return [request.url for request in server.requests[before:]]


def assembled(lake):
    """The records that would ship, by site and id, without the time of their capture."""
    from stackcorpus.stages.commands import update_threads
    from stackcorpus.tables import RECORD_SCHEMA, THREADS

    update_threads(lake)
    whole = lake.read(THREADS).where("status = 'whole'").select(*RECORD_SCHEMA.names).drop("snapshot_date")
    return {(thread["site"], thread["question_id"]): thread for thread in whole.toArrow().to_pylist()}


def files_holding(text, *folders):
    """Parquet files are searched by their values too, since they are compressed."""
    import pyarrow.parquet as pq

    from stackcorpus.captures import page_bytes

    def content(path):
        if path.suffix != ".parquet":
            return path.read_bytes()
        rows = pq.read_table(path).to_pylist()
        pages = [page_bytes(row["body"]) for row in rows if isinstance(row.get("body"), bytes)]
        return repr((rows, pages)).encode()

    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert files
    return [path for path in files if text.encode() in content(path)]
