"""A stage that is run by itself must not pass on what is stale."""

from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from stackcorpus.stages.assemble import threads_version, write_threads
from stackcorpus.stages.update import posts_are_current
from stackcorpus.tables import THREADS


def require_current_posts(lake: Lake) -> None:
    if not posts_are_current(lake):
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
    # Assembling again would silently undo the edit, and ship what its author took out.
    if edit := lake.last_edit(THREADS):
        raise StackcorpusError(
            f"The lake's `threads` table was edited by hand ({edit}), so a release could not account for "
            "its posts. `stackcorpus assemble` undoes the edit. To change what ships, use a filter or a "
            "step of your own: see docs/choosing.md."
        )
    require_current_posts(lake)
    if not _has_current_version(lake):
        write_threads(lake)


def threads_are_current(lake: Lake) -> bool:
    return _has_current_version(lake) and not lake.last_edit(THREADS)


def _has_current_version(lake: Lake) -> bool:
    # All rows have one version. A first write that was cut off can leave a table with none.
    first = lake.read(THREADS).select("assembler_version").first() if lake.exists(THREADS) else None
    return first is not None and first.assembler_version == threads_version(lake)
