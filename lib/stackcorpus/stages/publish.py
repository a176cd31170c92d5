"""From the `threads` table to a published release."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor

from pyspark.sql import DataFrame

from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from stackcorpus.model.record import Thread
from stackcorpus.model.shapes import json_schema
from stackcorpus.progress import counted, step
from stackcorpus.quality.survey import ships
from stackcorpus.quality.validation import validate
from stackcorpus.release.card import thread_card
from stackcorpus.release.collection import THREADS, count_faults
from stackcorpus.release.manifest import Manifest, as_json, start_manifest
from stackcorpus.release.summary import seal_line, summary_lines
from stackcorpus.release.writer import ReleaseWriter
from stackcorpus.stages.export_settings import ExportSettings
from stackcorpus.stages.provenance import audits, input_versions, origins, pinned_threads
from stackcorpus.storage import Place
from stackcorpus.tables import RECORD_SCHEMA


def publish_threads(
    lake: Lake,
    settings: ExportSettings,
    threads: DataFrame | None = None,
    extra_files: Callable[[Manifest], Mapping[str, bytes]] | None = None,
) -> Manifest:
    """Validate, write, read back, publish, and print the summary. --out is untouched unless the gate opens.

    `threads` stands in for the table, and must give the same rows each time that it is evaluated.
    """
    with ReleaseWriter(settings) as writer:
        with step("Validating"), ThreadPoolExecutor(2) as pool:
            version, table = pinned_threads(lake)
            # These small queries mostly wait, and so does Great Expectations.
            pending = [pool.submit(audits, lake, settings.site), pool.submit(origins, lake, settings)]
            pending.append(pool.submit(input_versions, lake))
            validation = validate(table if threads is None else threads, settings)
            audited, sources, versions = (future.result() for future in pending)
        if validation.failures:
            raise validation.refusal(validation.leave_report(audited))

        with step("Writing the release") as result:
            rows = validation.threads.where(ships(settings.include_partial)).selectExpr(
                "concat('site=', site) AS folder",
                "question_id AS position",
                "line_bytes",
                f"struct({', '.join(RECORD_SCHEMA.names)}) AS record",
            )
            manifest: Manifest = start_manifest(THREADS.name, settings) | {
                "delta_versions": versions | {"threads": version},
                "sources": {"threads": dict(sorted(validation.survey.snapshots.items()))} | sources,
                "quality": validation.figures(),
                "partial_threads": validation.survey.partial_threads,
                "ledger": validation.survey.total.ledger(),
            }
            manifest |= writer.write({THREADS: rows})
            if faults := count_faults(manifest):
                raise StackcorpusError(f"The files are not what was validated. {faults[0]}")
            files: dict[str, bytes | Iterable[bytes]] = {
                "README.md": thread_card(manifest),
                "schema.json": as_json(json_schema(Thread)),
                **{f"quality/{name}": content for name, content in validation.files(audited).items()},
                **(extra_files(manifest) if extra_files else {}),
            }
            manifest = writer.publish(manifest, files)
            result.append(counted(len(manifest["shards"]), "shard"))
    print("\n".join([*summary_lines(manifest, settings.out), seal_line(Place(settings.out))]))
    return manifest
