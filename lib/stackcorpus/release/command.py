"""`export`."""

from stackcorpus.lake import open_lake
from stackcorpus.quality.command import loading_checks
from stackcorpus.release.folder import check_out
from stackcorpus.release.settings import ExportSettings
from stackcorpus.stages.freshness import require_current_threads


def run_export(settings: ExportSettings) -> None:
    check_out(settings)
    lake = open_lake(settings)
    with loading_checks():
        require_current_threads(lake)

    from stackcorpus.release.publish import publish_threads

    publish_threads(lake, settings)
