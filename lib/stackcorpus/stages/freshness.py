"""A stage that is run by itself must not pass on what is stale."""

from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from stackcorpus.stages.assemble import threads_version, write_threads
from stackcorpus.stages.update import Batches
from stackcorpus.tables import THREADS


def require_current_posts(lake: Lake) -> None:
    if not Batches.of(lake).are_current():
        raise StackcorpusError(
            "The lake's posts are older than its sources, or than this stackcorpus. "
            "Run `stackcorpus convert` first, or `stackcorpus build` for every stage."
        )


def require_current_threads(lake: Lake) -> None:
    """Assemble again after any change, so that no order of commands can ship what was forgotten."""
    if not lake.exists(THREADS):
        raise StackcorpusError(
            "The lake has no threads yet. Run `stackcorpus build`, or its stages in order."
        )
    require_current_posts(lake)
    # All rows have one version. A first write that was cut off can leave a table with none.
    first = lake.read(THREADS).select("assembler_version").first()
    if first is None or first.assembler_version != threads_version(lake):
        write_threads(lake)
