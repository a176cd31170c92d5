"""A stage that is run by itself must not pass on what is stale."""

from collections.abc import Collection

from stackcorpus.errors import StackcorpusError
from stackcorpus.lake import Lake
from stackcorpus.lake.editing import last_edit
from stackcorpus.stages.site_versions import SiteVersions, write_threads
from stackcorpus.stages.update import posts_are_current
from stackcorpus.tables import THREADS


def require_current_posts(lake: Lake, sites: Collection[str] = ()) -> None:
    if not posts_are_current(lake, sites=sites):
        raise StackcorpusError(
            "The lake's posts are older than its sources, or than this stackcorpus. "
            "Run `stackcorpus convert` first, or `stackcorpus build` for every stage."
        )


def require_current_threads(lake: Lake, sites: Collection[str] = ()) -> None:
    """Assemble again after any change, so that no order of commands can ship what was forgotten."""
    if not lake.exists(THREADS):
        raise StackcorpusError(
            "The lake has no threads yet. Run `stackcorpus build`, or its stages in order."
        )
    # Assembling again would silently undo the edit, and ship what its author took out.
    if edit := last_edit(lake, THREADS):
        raise StackcorpusError(
            f"The lake's `threads` table was edited by hand ({edit}), so a release could not account for "
            "its posts. `stackcorpus assemble` undoes the edit. To change what ships, use a filter or a "
            "step of your own: see docs/choosing.md."
        )
    require_current_posts(lake, sites)
    if SiteVersions(lake).stale(sites):
        write_threads(lake, sites)


def threads_are_current(lake: Lake, sites: Collection[str] = ()) -> bool:
    return lake.exists(THREADS) and not SiteVersions(lake).stale(sites) and not last_edit(lake, THREADS)
