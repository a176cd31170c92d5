"""What `verify` checks in a release of threads, once its files are known to be intact."""

from pathlib import Path

from pyspark.sql import SparkSession

from stackcorpus.quality.promises import WAIVABLE
from stackcorpus.quality.suites import own_expectations, run_suites
from stackcorpus.release.collection import Collection, count_faults, threads_of
from stackcorpus.release.manifest import Manifest
from stackcorpus.release.reader import read_records


def collections(manifest: Manifest) -> list[Collection]:
    return [threads_of(manifest)]


def check(spark: SparkSession, location: str, manifest: Manifest, expectations: Path | None) -> list[str]:
    return broken_promises(spark, location, manifest, expectations) + count_faults(manifest)


def broken_promises(
    spark: SparkSession, location: str, manifest: Manifest, expectations: Path | None
) -> list[str]:
    """Expectations are never taken from the folder: they can hold SQL, and it may be a stranger's."""
    has_partial = bool(manifest.get("partial_threads"))
    own = own_expectations(expectations)
    math_sites = manifest.get("settings", {}).get("math_sites", [])
    failures = run_suites(read_records(spark, location), has_partial, math_sites, {}, own).failures
    waived = WAIVABLE.intersection(manifest.get("quality", {}).get("waived", []))
    for failure in failures:
        if failure.check in waived:
            print(f"Waived by the release's maker: {failure}")
    if has_partial:
        print(f"The release says that it has partial threads: {manifest['partial_threads']:,}.")
    return [str(failure) for failure in failures if failure.check not in waived]
