"""`stackcorpus plan`."""

import gzip
import operator
import zlib
from functools import reduce
from pathlib import Path
from xml.etree import ElementTree

from rich.console import Console
from rich.table import Column, Table

from stackcorpus.crawl.api.client import Api, NoAnswerError, QuotaError, Size
from stackcorpus.crawl.planning.estimate import Estimate
from stackcorpus.crawl.planning.routes import Routes
from stackcorpus.crawl.settings import PlanSettings
from stackcorpus.errors import UsageError
from stackcorpus.network.sites import is_meta, site_of
from stackcorpus.progress import console, counted
from stackcorpus.settings import ALL

_HEADINGS = ("listings", "questions", "answer pages", "comment lists", "requests")
_NEVER_WRAP = 1000


def run_plan(settings: PlanSettings) -> None:
    uncounted: list[str] = []
    if settings.questions is not None:
        sizes = {counted(settings.questions, "question"): Size(settings.questions)}
    elif settings.sites_xml:
        sizes = _chosen(read_sites_xml(settings.sites_xml.expanduser()), settings)
    else:
        try:
            sizes, uncounted = _from_api(settings)
        except NoAnswerError as error:
            raise NoAnswerError(
                f"{error}\n`plan` also works offline, with --sites-xml or --questions."
            ) from None
    largest_first = sorted(sizes, key=lambda site: -sizes[site].questions)
    estimates = {site: Estimate.of(sizes[site]) for site in largest_first}
    total = reduce(operator.add, estimates.values())
    routes = Routes(list(estimates.values()), settings)
    _show(_by_site(estimates | {"total": total}, settings))
    print("", *routes.details(), "", sep="\n")
    _show(routes.side_by_side())
    if uncounted:
        print(
            f"\nNot counted, as the API's quota ran out (--api-key raises it): "
            f"{counted(len(uncounted), 'meta site')}, such as {uncounted[0]}."
        )


def read_sites_xml(path: Path) -> dict[str, Size]:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            rows = [row.attrib for row in ElementTree.parse(file).iter("row")]
        sizes = {
            site: Size(int(row["TotalQuestions"]), _count(row, "TotalAnswers"), _count(row, "TotalComments"))
            for row in rows
            if (site := site_of(row.get("Url", ""))) and "TotalQuestions" in row
        }
    except (OSError, EOFError, ValueError, LookupError, zlib.error, ElementTree.ParseError) as error:
        raise UsageError(f"--sites-xml: cannot read {path} as a Sites.xml: {error}") from error
    if not sizes:
        raise UsageError(f"--sites-xml: {path} has no row with a site's Url and TotalQuestions.")
    return sizes


def _count(row: dict[str, str], name: str) -> int | None:
    return int(row[name]) if row.get(name) else None


def _chosen(sizes: dict[str, Size], settings: PlanSettings) -> dict[str, Size]:
    if not settings.site or ALL in settings.site:
        return sizes
    if missing := [site for site in settings.site if site not in sizes]:
        raise UsageError(f"--site: {settings.sites_xml} does not list {', '.join(missing)}.")
    return {site: sizes[site] for site in settings.site}


def _from_api(settings: PlanSettings) -> tuple[dict[str, Size], list[str]]:
    """Without a key there are more sites than calls in a day, so the metas, which are tiny, come last."""
    api, sizes = Api(settings), {}
    sites = sorted(api.sites() if ALL in settings.site else settings.site, key=is_meta)
    with console.status("Asking the Stack Exchange API") as status:
        for done, site in enumerate(sites):
            status.update(f"Asking the Stack Exchange API: {done} of {len(sites)} sites")
            try:
                sizes[site] = api.size(site)
            except QuotaError:
                if not done or not is_meta(site):
                    raise
                break
    return sizes, sites[len(sizes) :]


def _by_site(estimates: dict[str, Estimate], settings: PlanSettings) -> Table:
    is_api = settings.via == "api"
    headings = ("questions", "API requests") if is_api else _HEADINGS
    table = Table("site", *(Column(name, justify="right") for name in headings), box=None, pad_edge=False)
    for name, e in estimates.items():
        if is_api:
            table.add_row(name, e.questions.show(), f"{e.api_requests:,}")
        else:
            parts = (e.listings, e.questions, e.answer_pages, e.comment_lists, e.requests)
            table.add_row(name, *(part.show() for part in parts))
    return table


def _show(table: Table) -> None:
    Console(width=_NEVER_WRAP).print(table)
