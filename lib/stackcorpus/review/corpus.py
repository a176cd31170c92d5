"""A lake as a notebook sees it: what the commands print, as DataFrames."""

from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame

from stackcorpus.errors import UsageError
from stackcorpus.lake import open_lake
from stackcorpus.lake.forgotten import stored_requests
from stackcorpus.lake.upkeep import bookmark
from stackcorpus.quality.license_audit import audit_lines
from stackcorpus.quality.settings import ValidateSettings
from stackcorpus.release.summary import loss_lines
from stackcorpus.review.changes import Changes
from stackcorpus.review.distributions import distributions
from stackcorpus.settings import LakeSettings
from stackcorpus.stages.commands import update_threads
from stackcorpus.stages.settings import TransformSettings
from stackcorpus.tables import THREADS
from stackcorpus.threads.forgetting import Requests


@dataclass(frozen=True)
class Checks:
    summary: str
    results: DataFrame
    distributions: DataFrame
    license_audit: str


class Corpus:
    def __init__(self, lake: str) -> None:
        self.lake = open_lake(LakeSettings(lake=lake))

    def threads(self) -> DataFrame:
        """As last assembled, with those that are held back."""
        return self.lake.read(THREADS)

    def update(self, **options: Any) -> Changes:
        """Parse, convert and assemble what is new or stale, and compare with the threads before."""
        settings = TransformSettings(**options)
        if (version := bookmark(self.lake, THREADS)) is None:
            raise UsageError("The lake has no threads to compare with yet. Run `build` first.")
        update_threads(self.lake, settings)
        before, after = (self.lake.read(THREADS, each) for each in (version, self.lake.version(THREADS)))
        return Changes(before, after, Requests.of_rows(stored_requests(self.lake)))

    def check(self, **options: Any) -> Checks:
        """Run the checks of `export` on the threads as last assembled. It writes nothing."""
        from stackcorpus.stages.checking import check_lake

        checked = check_lake(self.lake, ValidateSettings(lake=self.lake.location, **options))
        found = checked.validation
        verdict = f"Version {checked.version} of the threads {'cannot' if found.failures else 'can'} ship."
        results = [(name, result.success) for name, result in found.outcome.results.items()]
        return Checks(
            "\n".join([verdict, *map(str, found.failures), *loss_lines(found.survey.total.ledger())]),
            self.lake.spark.createDataFrame(results, "check string, passed boolean").sort("passed", "check"),
            distributions(found.shipping).sort("chart", "label"),
            "\n".join(audit_lines(found.license_audit)),
        )
