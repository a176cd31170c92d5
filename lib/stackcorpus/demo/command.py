"""`stackcorpus demo`: the whole pipeline in one process, against sites on loopback."""

from pathlib import Path

from stackcorpus.crawl.command import run_fetch
from stackcorpus.crawl.settings import FetchSettings
from stackcorpus.demo.content import demo_network
from stackcorpus.demo.server import Server
from stackcorpus.demo.settings import DemoSettings
from stackcorpus.errors import UsageError
from stackcorpus.lake import open_lake
from stackcorpus.progress import say, step
from stackcorpus.release.manifest import read_manifest
from stackcorpus.review.report import REPORT, render_report
from stackcorpus.review.sample import draw_sample
from stackcorpus.review.settings import SampleSettings
from stackcorpus.settings import is_uri
from stackcorpus.stages.commands import run_build
from stackcorpus.stages.settings import BuildSettings
from stackcorpus.storage import Place

MARKER = "stackcorpus-demo.txt"
CONSENT = "None is needed for the demo's own stand-in"
NOTE = "The posts and accounts here were written for the demo. Their links lead to no real post."


def run_demo(settings: DemoSettings) -> None:
    folder = _claim(settings.out)
    release = str(folder / "release")
    shared = settings.model_dump(exclude={"out"}) | {"lake": folder / "lake"}

    with Server(demo_network()) as server:
        *crawled, last = server.network.sites
        local = shared | {"endpoint": server.endpoint}
        say(f"Crawling {' and '.join(crawled)} from a stand-in at {server.endpoint}")
        run_fetch(FetchSettings(**local, site=crawled, via="crawlbase"), token=server.token)
        say(f"Reading {last} through the stand-in's API")
        run_fetch(FetchSettings(**local, site=[last], via="api", consent=CONSENT))
    run_build(BuildSettings(**shared, out=release, overwrite=True))
    with step("Writing the review report"):
        review = SampleSettings(**shared, out=release)
        sample = draw_sample(open_lake(review), review)
        (folder / REPORT).write_bytes(render_report(sample, read_manifest(Place(release)), NOTE))

    print(
        "\nThe demo is done. Look at:",
        f"  {folder / REPORT}  (each post's source beside its Markdown; open it in a browser)",
        f"  {release}/threads  (the corpus: JSON Lines, one thread a line)",
        f"  {folder / 'lake'}  (the Delta tables, raw pages included)",
        sep="\n",
    )


def _claim(out: str) -> Path:
    """Sample posts must never get into a real lake, nor replace a real release."""
    if is_uri(out):
        raise UsageError("--out: the demo writes to a local folder, not to a URI.")
    folder = Path(out)
    taken = [folder / name for name in ("lake", "release", REPORT) if (folder / name).exists()]
    if taken and not (folder / MARKER).exists():
        raise UsageError(f"--out: {taken[0]} was not written by the demo. Give a new folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MARKER).write_text(f"{NOTE}\n")
    except OSError as error:
        raise UsageError(f"--out: cannot write to {folder} ({error.strerror}). Give a new folder.") from error
    return folder
