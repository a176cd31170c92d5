"""`views`."""

from collections import Counter
from collections.abc import Iterable

from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.model.shapes import json_schema
from stackcorpus.progress import counted, step
from stackcorpus.release.filters import site_reason
from stackcorpus.release.manifest import (
    Manifest,
    Shard,
    as_json,
    count_collections,
    site_of_shard,
    start_manifest,
)
from stackcorpus.release.summary import by_reason
from stackcorpus.release.verify import check_hashes, require_unchanged
from stackcorpus.release.writer import ReleaseWriter
from stackcorpus.spark.session import spark_session
from stackcorpus.storage import Place
from stackcorpus.views.account import HITS, account, summary_lines
from stackcorpus.views.benchmarks import read_benchmarks
from stackcorpus.views.card import views_card
from stackcorpus.views.maker import Tally
from stackcorpus.views.placement import placements
from stackcorpus.views.records import VIEWS
from stackcorpus.views.settings import ViewsSettings
from stackcorpus.views.source import open_source
from stackcorpus.views.tokens import read_tokenizer
from stackcorpus.views.writing import Job, write_views


def run_views(settings: ViewsSettings) -> Manifest:
    release = open_source(settings)
    writer = ReleaseWriter(settings, "views")
    benchmarks = read_benchmarks(settings.decontaminate, settings.benchmark_field)
    tokenizer = read_tokenizer(settings.tokenizer) if settings.tokenizer else None
    sources = [each for each in release["shards"] if not site_reason(site_of_shard(each["path"]), settings)]
    if not sources:
        raise UsageError("--site, --exclude-site and --meta leave no site of the release. Loosen them.")

    with writer:
        job = Job(settings, writer.shards, benchmarks, tokenizer)
        manifest = writer.publish(*_write(job, release, sources))
    print("\n".join(summary_lines(manifest, settings.out)))
    return manifest


def _write(
    job: Job, release: Manifest, sources: list[Shard]
) -> tuple[Manifest, dict[str, bytes | Iterable[bytes]]]:
    """Writes the shards. Returns the manifest and the other files."""
    settings, root = job.settings, Place(job.settings.release)
    spark = spark_session(settings)
    with step("Checking the release"):
        check_hashes(spark, root, sources)
    with step("Writing the views") as result:
        written = write_views(job, sources, placements(spark, root, sources, settings))
        result.append(counted(len(written.shards), "shard"))
    require_unchanged(root, release)

    threads_in = sum(shard["lines"] for shard in release["shards"])
    tally = written.tally + _unread(release, settings)
    manifest: Manifest = (
        _origin(settings, release)
        | account(threads_in, written.shards, tally, job.benchmarks, settings)
        | {"counts": count_collections(written.shards), "shards": written.shards}
    )
    if not written.shards:
        dropped = by_reason(manifest["ledger"][settings.view[0]]["held_back"])
        raise StackcorpusError(f"Every thread was dropped ({dropped}). Loosen the filters and run again.")
    schemas = {f"schemas/{name}.json": as_json(json_schema(VIEWS[name].shape)) for name in settings.view}
    hits = {HITS: written.hits_as_csv()} if job.benchmarks else {}
    return manifest, {"README.md": views_card(manifest), **schemas, **hits}


def _unread(release: Manifest, settings: ViewsSettings) -> Tally:
    """The threads of the sites that were filtered out, whose shards nobody opened."""
    tally: Tally = Counter()
    for shard in release["shards"]:
        if reason := site_reason(site_of_shard(shard["path"]), settings):
            tally.update({("dropped", view, reason): shard["lines"] for view in settings.view})
    return tally


def _origin(settings: ViewsSettings, release: Manifest) -> Manifest:
    manifest = start_manifest("views", settings)
    # Without the time and the paths, the same release and settings give the same folder.
    del manifest["created"], manifest["settings"]["release"], manifest["settings"]["decontaminate"]
    facts = ("created", "stackcorpus_version", "partial_threads")
    return manifest | {
        "release": {"manifest_sha256": release["sha256"]} | {name: release.get(name) for name in facts},
        "sources": release["sources"],
    }
