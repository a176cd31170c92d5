"""`clean`: compacts the tables, frees what only earlier versions need, and erases on request."""

from rich.filesize import decimal

from stackcorpus.archives.dumps import stored
from stackcorpus.lake import Lake, open_lake
from stackcorpus.lake.forgotten import stored_requests
from stackcorpus.lake.locking import holding
from stackcorpus.lake.upkeep import (
    free_earlier_versions,
    lake_size,
    purge_deleted_rows,
    stored_tables,
)
from stackcorpus.progress import step
from stackcorpus.stages.erase import erase, mark_erased
from stackcorpus.stages.settings import CleanSettings, ConversionSettings
from stackcorpus.stages.site_versions import write_threads
from stackcorpus.stages.update import update_posts
from stackcorpus.tables import PREPARED, THREADS


def run_clean(settings: CleanSettings) -> None:
    lake = open_lake(settings)
    with holding(lake, "clean"):
        before = lake_size(lake)
        lake.drop(PREPARED)  # A killed export leaves it.
        free_earlier_versions(lake, PREPARED)
        erases = settings.erase_forgotten and bool(stored_requests(lake))
        if erases:
            _erase(lake)
        for table in stored_tables(lake):
            with step(f"Cleaning {table.name}"):
                if erases:
                    purge_deleted_rows(lake, table)
                lake.compact(table)
                free_earlier_versions(lake, table)
        if erases:
            mark_erased(lake)
        after = lake_size(lake)
    if erases and (waiting := _sites_with_waiting_tables(lake)):
        print(
            f"Tables of {', '.join(waiting)} are waiting for the rest of their dump, so they could be erased "
            "only in part. Import the rest, and run this command again."
        )
    elif erases:
        print("No file of the lake has what is forgotten. Earlier releases, samples and views still do.")
    elif settings.erase_forgotten:
        print("Nothing is forgotten, so nothing was erased.")
    if before.unneeded is None:
        print("Freed the files of earlier versions. Spark does not say how large they were.")
    else:
        freed = max(0, before.stored - after.stored)
        print(f"Freed {decimal(freed)}. The lake now takes {decimal(after.stored)}.")


def _sites_with_waiting_tables(lake: Lake) -> list[str]:
    return [site for site, dumps in stored.by_site(stored.stored_tables(lake)).items() if dumps.waiting]


def _erase(lake: Lake) -> None:
    update_posts(lake, ConversionSettings())
    with step("Erasing") as result:
        result.append(erase(lake))
    if lake.exists(THREADS):
        write_threads(lake, full=True)
    if lake.folder:
        report = lake.folder / "quality"  # It lists links. The next `validate` writes it again.
        for name in report.files():
            (report / name).delete()
