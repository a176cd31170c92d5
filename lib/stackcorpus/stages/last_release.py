"""What the lake remembers of its releases, for the gate to compare the next one with."""

from collections.abc import Sequence
from operator import itemgetter

from stackcorpus.lake import Lake
from stackcorpus.model.site_size import SiteSize
from stackcorpus.quality.shrinkage import Sizes, sizes_in_release
from stackcorpus.release.folder import manifest_in
from stackcorpus.storage import Place
from stackcorpus.tables import RELEASED


def record_sizes(lake: Lake, sizes: Sequence[SiteSize]) -> None:
    """Rows are only appended, so that exports of different sites can run side by side."""
    if sizes:
        lake.append(RELEASED, RELEASED.of(map(vars, sizes)))


def recorded_sizes(lake: Lake) -> Sizes:
    """The newest for each site and kind."""
    rows = sorted(lake.all_rows(RELEASED), key=itemgetter("released_at"))
    return {(row["site"], row["kind"]): SiteSize(**row) for row in rows}


def unrecorded_sizes(out: str, threads_version: int) -> Sizes:
    """Of the release in `out`, if the lake may have made it before lakes recorded their releases."""
    manifest = manifest_in(Place(out))
    if manifest is None:
        return {}
    settings = manifest.get("settings", {})
    is_recorded, is_sample = "max_shrinkage" in settings, "seed" in settings
    if manifest["kind"] != "threads" or is_recorded or is_sample:
        return {}
    # A manifest does not name its lake, but a lake that has not passed its version is a new one.
    return sizes_in_release(manifest) if manifest["delta_versions"]["threads"] < threads_version else {}
