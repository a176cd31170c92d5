"""Sorts the given files and folders into pages and dumps. It needs no Spark."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from urllib.parse import unquote

from stackcorpus.archives.dumps.files import Dump, TableFile, archive_files, table_named, xml_file
from stackcorpus.archives.pages.forms import PAGE_ENDING, form_of
from stackcorpus.archives.pages.replies import holds_replies
from stackcorpus.errors import UsageError
from stackcorpus.model.dump_row import DumpTable
from stackcorpus.network.sites import site_of
from stackcorpus.storage import Place

# A lookahead, so that it finds "2024.ai.stackexchange.com" and then "ai.stackexchange.com".
_HOST = re.compile(r"(?i)(?<![a-z0-9])(?=([a-z0-9.]+?\.(?:com|net))(?![a-z]))")
_UNUSED_TABLE = re.compile(r"(?i)[/-](?:Badges|Tags|Votes)\.(?:xml|7z|zip)$")
_ONE_TABLE_ARCHIVE = re.compile(r"(?:^|[-_.])(?:Posts|Comments|Users|PostHistory|PostLinks)\b", re.IGNORECASE)
# A browser names this folder after the page, in the user's language.
_BROWSER_FOLDER = re.compile(
    r"(?:[_.]files|[_-](?:Dateien|fichiers|archivos|arquivos|ficheiros|bestanden|file|filer|pliki|soubory))/"
)
_FILES_AT_ONCE = 8


@dataclass
class Inputs:
    pages: dict[str, int] = field(default_factory=dict)  # Each file of pages or replies, with its size.
    dumps: list[Dump] = field(default_factory=list)
    skipped: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # By the reason.


def find_inputs(paths: Sequence[str], site: str | None = None) -> Inputs:
    files = dict(sorted(file for path in paths for file in _files_at(path).items()))
    page_stems = {PAGE_ENDING.sub("", location) for location in files if PAGE_ENDING.search(location)}
    inputs, of_dumps = Inputs(), []
    for location in files:
        if any(location[: found.start()] in page_stems for found in _BROWSER_FOLDER.finditer(location)):
            inputs.skipped["saved by a browser beside a page"].append(location)
        elif posixpath.basename(location).startswith("._"):
            inputs.skipped["macOS metadata"].append(location)
        elif form_of(location):
            inputs.pages[location] = files[location]
        elif _UNUSED_TABLE.search(location):
            inputs.skipped["a table that threads do not need"].append(location)
        elif table_named(location) or location.lower().endswith((".7z", ".zip")):
            of_dumps.append(location)
        else:
            inputs.skipped["not a page, a WARC file, an API reply or a dump"].append(location)

    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        found = dict(zip(of_dumps, pool.map(_tables_in, of_dumps), strict=True))
        json_files = [location for location in inputs.pages if form_of(location) == "API file"]
        for location, is_reply in zip(json_files, pool.map(holds_replies, json_files), strict=True):
            if not is_reply:
                del inputs.pages[location]
                inputs.skipped["JSON that holds no questions from the API"].append(location)
    for location in (location for location, tables in found.items() if not tables):
        inputs.skipped["an archive without a dump's tables"].append(location)
    inputs.dumps = _dumps([file for tables in found.values() for file in tables], site)
    if not (inputs.pages or inputs.dumps):
        raise UsageError(
            f"There is nothing to import in {paths[0]}{' or the other paths' * (len(paths) > 1)}. Give pages "
            "(.html, .mhtml), WARC files (.warc), API replies with questions (.json, .jsonl) "
            "or dumps (.7z, .zip, or Posts.xml and its neighbours)."
        )
    return inputs


def _files_at(location: str) -> dict[str, int]:
    place = Place(location)
    try:
        if not place.exists():
            raise UsageError(f"{location} does not exist.")
        filesystem, path = place.resolve()
        if (found := filesystem.get_file_info(path)).is_file:
            return {location: found.size}
        return {str(place / name): size for name, size in place.files().items()}
    except (OSError, ValueError) as error:
        raise UsageError(f"{location} cannot be read: {error}") from error


def _tables_in(location: str) -> list[TableFile]:
    table = table_named(location)
    return [xml_file(location, table)] if table else archive_files(location)


def _dumps(files: list[TableFile], given_site: str | None) -> list[Dump]:
    groups: dict[tuple[str | None, str], dict[DumpTable, TableFile]] = defaultdict(dict)
    for file in files:
        site, home = _named_site(file), _home(file)
        # A table that is there both packed and unpacked is two dumps, of which the lake keeps one.
        groups[site, file.location if file.table in groups[site, home] else home][file.table] = file

    unnamed = sorted(home for site, home in groups if site is None)
    if unnamed and given_site is None:
        raise UsageError(f"The name of {unnamed[0]} does not say which site it is. Add --site HOST.")
    if len(unnamed) > 1:
        raise UsageError(
            f"Neither {unnamed[0]} nor {unnamed[1]} is named after its site, and --site can name only one. "
            "Import them one by one, or name each after its host."
        )
    if given_site and groups and not unnamed and all(site != given_site for site, _ in groups):
        named, home = next(iter(groups))
        raise UsageError(f"--site says {given_site}, but {home} is named after {named}. Change one of them.")
    return [
        Dump(site or given_site or "", tables, all(map(_is_one_table_archive, tables.values())))
        for (site, _), tables in groups.items()
    ]


def _is_one_table_archive(file: TableFile) -> bool:
    return bool(file.member and _ONE_TABLE_ARCHIVE.search(posixpath.basename(file.location)))


def _named_site(file: TableFile) -> str | None:
    """The nearest name that gives a host: a folder in the archive, the archive, the folder around it."""
    folder, name = posixpath.split(unquote(file.location))
    names = [posixpath.dirname(file.member or ""), name, posixpath.basename(folder)]
    return next(filter(None, (site_of(host) for name in names for host in _HOST.findall(name))), None)


def _home(file: TableFile) -> str:
    """What the files of one dump have in common."""
    if file.member is None or _is_one_table_archive(file):
        return posixpath.dirname(file.location)
    return posixpath.join(file.location, posixpath.dirname(file.member)).rstrip("/")
