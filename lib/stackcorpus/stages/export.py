"""`export`."""

from stackcorpus.lake import open_lake
from stackcorpus.lake.locking import holding
from stackcorpus.release.folder import check_out
from stackcorpus.stages.export_settings import ExportSettings
from stackcorpus.stages.freshness import require_current_threads
from stackcorpus.stages.own_step import Step
from stackcorpus.stages.validate import loading_checks


def run_export(settings: ExportSettings, own_step: Step | None = None) -> None:
    check_out(settings)
    lake = open_lake(settings)
    with loading_checks():
        require_current_threads(lake, settings.site)

    from stackcorpus.stages.publish import publish_threads

    with holding(lake, "export"):
        publish_threads(lake, settings, own_step=own_step)
