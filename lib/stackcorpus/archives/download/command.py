"""`stackcorpus download`."""

import shlex
import shutil
from functools import partial
from pathlib import Path

from rich.filesize import decimal

from stackcorpus.archives.download.listing import Archive, archives_in
from stackcorpus.archives.download.settings import OFFICIAL_ITEM, DownloadSettings
from stackcorpus.archives.download.transfer import BadFileError, Item, bytes_in, is_intact, partial_file
from stackcorpus.errors import StackcorpusError
from stackcorpus.network.licenses import TRAINING_CONDITION
from stackcorpus.progress import counted, report, step
from stackcorpus.spark.lock import locked
from stackcorpus.storage import Place


def run_download(settings: DownloadSettings) -> None:
    item, folder = Item(settings.item, settings.endpoint), Path(settings.out)
    with step(f"Listing the item {settings.item}"):
        archives = archives_in(item.listing(), settings.item, settings.site)
    print(f"{counted(len(archives), 'archive')}, {decimal(sum(a.size for a in archives))} in all", flush=True)
    if settings.item != OFFICIAL_ITEM:
        print(f"This is not the official dump of April 2024. {TRAINING_CONDITION} Check which terms apply.")
    try:
        with locked(Place(settings.out), "download"):
            missing = _missing(archives, folder)
            failures = _download(item, missing, folder) if missing else []
    except OSError as error:
        raise StackcorpusError(f"{folder} cannot be written: {error.strerror or error}.") from None
    fetched, kept = len(missing) - len(failures), len(archives) - len(missing)
    print(f"{fetched:,} downloaded and {kept:,} already there, in {folder}")
    if failures:
        raise StackcorpusError(f"{'; '.join(failures)}.\nRun the same command later to get what is missing.")
    print(f"Next: stackcorpus import --lake LAKE {shlex.quote(settings.out)}")


def _missing(archives: list[Archive], folder: Path) -> list[Archive]:
    missing = []
    with step("Checking the files that are there"):
        for number, archive in enumerate(archives):
            report(number, len(archives), "files")
            if not is_intact(archive, folder / archive.name):
                missing.append(archive)
    return missing


def _download(item: Item, archives: list[Archive], folder: Path) -> list[str]:
    """Returns what went wrong with single files."""
    needed = sum(archive.size - bytes_in(partial_file(archive, folder)) for archive in archives)
    if needed > (free := shutil.disk_usage(folder).free):
        raise StackcorpusError(
            f"The download needs {decimal(needed)}, but {folder} has only {decimal(free)} free. "
            "Free some space, or choose another --out or fewer sites."
        )
    failures, done, total = [], 0, sum(archive.size for archive in archives)

    def show(before: int, in_this_file: int) -> None:
        report(before + in_this_file, total, "bytes")

    with step(f"Downloading {decimal(needed)}"):
        for archive in archives:
            try:
                item.download(archive, folder, partial(show, done))
            except BadFileError as error:
                failures.append(str(error))
            done += archive.size
    return failures
