"""`stackcorpus import`."""

from collections import Counter

from stackcorpus.archives.discovery import Inputs, find_inputs
from stackcorpus.archives.dumps.importing import import_dumps
from stackcorpus.archives.pages.forms import form_of
from stackcorpus.archives.pages.importing import batch_contents, import_pages
from stackcorpus.archives.pages.superseded import delete_superseded
from stackcorpus.archives.settings import ImportSettings
from stackcorpus.lake import Appendable, Lake, open_lake
from stackcorpus.lake.forgotten import brought_back
from stackcorpus.lake.locking import holding
from stackcorpus.progress import counted, step
from stackcorpus.settings import is_folder
from stackcorpus.spark.session import is_spark_given
from stackcorpus.tables import RAW_DUMPS, RAW_PAGES

_PAGE_NOUNS = {
    "question": "question page",
    "answers": "further answer page",
    "comments": "comment list",
    "listing": "listing",
    "gone": "deleted or moved question",
    "missing": "not-found page",
}


def run_import(settings: ImportSettings) -> None:
    settings.check_lake(create=True)
    inputs = find_inputs(settings.paths, settings.site)
    with holding(settings, "import"):
        _import(settings, inputs)


def _import(settings: ImportSettings, inputs: Inputs) -> None:
    lake, batch_id = _open(settings), None
    if inputs.dumps:
        with step(f"Reading {counted(len(inputs.dumps), 'dump')}"):
            sites = import_dumps(lake, inputs.dumps, replace=settings.replace)
        for lines in sites:
            print(*lines, sep="\n  ")
    if inputs.pages:
        with step(f"Reading {_files(inputs)}"):
            batch_id = import_pages(lake.with_spark(), inputs.pages, settings.site)
            lines = _finish_pages(lake.with_spark(), inputs, batch_id)
        print(*lines, sep="\n  ")
    for line in brought_back(lake, new_batches=batch_id):
        print(line)
    for reason, files in inputs.skipped.items():
        print(f"Skipped {counted(len(files), 'file')}: {reason} ({'such as ' * (len(files) > 1)}{files[0]})")
    print(f"Next: stackcorpus build --lake {settings.lake} --out DIR")


def _open(settings: ImportSettings) -> Appendable:
    if is_folder(settings.lake) and not is_spark_given(settings):
        from stackcorpus.lake.folder_lake import FolderLake

        if (lake := FolderLake(settings)).can_write(RAW_DUMPS):
            return lake
    return open_lake(settings, create=True)


def _files(inputs: Inputs) -> str:
    forms = Counter(map(form_of, inputs.pages))
    return " and ".join(counted(count, form) for form, count in forms.items() if form)


def _finish_pages(lake: Lake, inputs: Inputs, batch_id: str) -> list[str]:
    contents = batch_contents(lake, batch_id)
    stored = sum(group.pages for group in contents)
    if deleted := delete_superseded(lake):
        contents = batch_contents(lake, batch_id)
    new = sum(group.pages for group in contents)
    lines = [f"{_files(inputs)}: {counted(new, 'new page')}"]
    for outcome, kind, reason, count, example in contents:
        if outcome == "unreadable":
            lines.append(f"{count:,} quarantined: {reason} ({'such as ' * (count > 1)}{example})")
        else:
            lines.append(counted(count, _PAGE_NOUNS[kind if outcome == "ok" else outcome]))
    forms = set(map(form_of, inputs.pages))
    if "WARC file" in forms:
        lines.append("Records of other sites and addresses, and those that the lake has, were passed over.")
    elif "API file" in forms:
        lines.append("Questions that the lake already has were passed over.")
    elif (known := len(inputs.pages) - stored) > 0:
        lines.append(f"{known:,} already in the lake, or the same as another file")
    if left_out := stored - new:
        lines.append(f"{counted(left_out, 'older page')} left out, as the lake has a newer copy")
    if replaced := deleted - left_out:
        lines.append(f"{counted(replaced, 'older page')} replaced by a newer copy")
    lake.compact_if_fragmented(RAW_PAGES)
    return lines
