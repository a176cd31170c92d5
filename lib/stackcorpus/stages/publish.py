"""From the `threads` table to a published release."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pyspark.sql import DataFrame

from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from stackcorpus.model.shapes import json_schema
from stackcorpus.progress import counted, step
from stackcorpus.quality.choosing import outside, record_columns
from stackcorpus.quality.validation import Validation
from stackcorpus.release.card import thread_card
from stackcorpus.release.collection import THREADS, count_faults
from stackcorpus.release.manifest import Manifest, as_json, start_manifest
from stackcorpus.release.summary import seal_line, summary_lines
from stackcorpus.release.writer import ReleaseWriter
from stackcorpus.stages.checking import Checked, check_lake
from stackcorpus.stages.export_settings import ExportSettings
from stackcorpus.stages.last_release import record_sizes
from stackcorpus.stages.own_step import Step
from stackcorpus.stages.preparation import changes_made, collection_for, preparing
from stackcorpus.stages.provenance import input_versions, origins, pinned_threads
from stackcorpus.stages.unchanged_sites import SITE_VERSIONS, Reuse, find_reuse
from stackcorpus.storage import Place

ExtraFiles = Callable[[Manifest], Mapping[str, bytes]]


def publish_threads(
    lake: Lake,
    settings: ExportSettings,
    threads: DataFrame | None = None,
    extra_files: ExtraFiles | None = None,
    own_step: Step | None = None,
    extra_facts: Manifest | None = None,
) -> Manifest:
    """Validate, write, read back, publish, and print the summary. --out is untouched unless the gate opens.

    `threads` is a sample that stands in for the table. It must give the same rows each time it is evaluated.
    """
    with (
        ReleaseWriter(settings) as writer,
        preparing(lake, settings, own_step, is_sample=threads is not None) as prepare,
    ):
        with step("Validating"), ThreadPoolExecutor(2) as pool:
            sources, versions = pool.submit(origins, lake, settings), pool.submit(input_versions, lake)
            _, table = pinned = pinned_threads(lake)
            # Nothing says whether a user's step would give the same rows as last time.
            reuse = find_reuse(table, settings, writer) if threads is None and not own_step else Reuse()
            checked = check_lake(
                lake,
                settings,
                out=settings.out,
                sample=threads,
                prepare=prepare,
                pinned=pinned,
                passed_sites=reuse.sites,
            )
        validation = checked.validation
        if validation.failures:
            raise validation.refusal(validation.leave_report())

        with step("Writing the release") as result:
            manifest = _started_manifest(settings, checked, sources.result(), versions.result())
            manifest |= changes_made(validation.shipping, settings, own_step) | (extra_facts or {})
            manifest = _write(writer, manifest, validation, reuse, extra_files)
            kept = f", {len(reuse.shards):,} of them kept from unchanged sites" if reuse.shards else ""
            result.append(counted(len(manifest["shards"]), "shard") + kept)
        record_sizes(lake, checked.sizes)
    print("\n".join([*summary_lines(manifest, settings.out), seal_line(Place(settings.out))]))
    return manifest


def _started_manifest(
    settings: ExportSettings, checked: Checked, sources: dict[str, Any], versions: dict[str, int]
) -> Manifest:
    manifest, survey = start_manifest(THREADS.name, settings), checked.validation.survey
    return manifest | {
        "settings": manifest["settings"] | checked.conversion.model_dump(mode="json"),
        "delta_versions": versions | {"threads": checked.version},
        "sources": {"threads": dict(sorted(survey.snapshots.items()))} | sources,
        "quality": checked.validation.figures(),
        "partial_threads": survey.partial_threads,
        "ledger": survey.total.ledger(),
    }


def _write(
    writer: ReleaseWriter,
    manifest: Manifest,
    validation: Validation,
    reuse: Reuse,
    extra_files: ExtraFiles | None,
) -> Manifest:
    rows = outside(validation.shipping, reuse.sites).selectExpr(
        "concat('site=', site) AS folder",
        "question_id AS position",
        "line_bytes",
        f"struct({', '.join(record_columns(validation.threads))}) AS record",
    )
    collection = collection_for(validation.threads)
    manifest = manifest | writer.write({collection: rows}, reuse.shards) | {SITE_VERSIONS: reuse.versions}
    if faults := count_faults(manifest):
        raise StackcorpusError(f"The files are not what was validated. {faults[0]}")
    files: dict[str, bytes | Iterable[bytes]] = {
        "README.md": thread_card(manifest),
        "schema.json": as_json(json_schema(collection.shape)),
        **{f"quality/{name}": content for name, content in validation.files(manifest).items()},
        **(extra_files(manifest) if extra_files else {}),
    }
    return writer.publish(manifest, files)
