"""Many real-size pages, each with its own ids and its own text."""

import gzip
import re
from functools import cache, partial
from multiprocessing import Pool
from pathlib import Path

from stackcorpus import parse_page

FIRST_YEAR = 2024  # Pages have grown since, and these are what a crawl brings.
ID_STRIDE = 200_000_000
SHORTEST_ID = 2100  # A shorter number also stands in a page for other things, such as a year.
TEXT_START = rb'<p>|class="comment-copy"[^>]*>|"htmlBody":"|"serverTime":\d+'
# One site's pages are all copies of a deleted user's question, which the gate would take for a redesign.
PAGE_OPTIONS = ("--include-partial", "--allow-empty-field", "owner")


@cache
def _templates(folder: Path) -> list[list[bytes]]:
    """Each page, split so that every second piece is an id, the start of a text or the capture's time."""
    templates = []
    for path in sorted(folder.glob("*.gz")):
        if int(re.findall(r"-(20\d\d)(?:-\d)?\.html", path.name)[-1]) < FIRST_YEAR:
            continue
        html = gzip.decompress(path.read_bytes())
        ids = {post.comment_id or post.post_id for post in parse_page(html).posts}
        if min(ids) >= SHORTEST_ID:
            numbers = b"|".join(b"%d" % number for number in ids)
            templates.append(re.split(rb"(%s|(?<!\d)(?:%s)(?!\d))" % (TEXT_START, numbers), html))
    return templates


def _write_page(real: Path, out: Path, edition: int, number: int) -> None:
    copy, index = divmod(number, len(_templates(real)))
    pieces = list(_templates(real)[index])
    for at in range(1, len(pieces), 2):
        if pieces[at].isdigit():
            pieces[at] = b"%d" % (int(pieces[at]) + copy * ID_STRIDE)
        elif pieces[at].startswith(b'"serverTime"'):
            pieces[at] = b'"serverTime":%d' % (int(pieces[at].partition(b":")[2]) + edition)
        else:
            pieces[at] += b"w%dx%dx%d " % (number, at, edition)
    (folder := out / f"{number // 1000:03}").mkdir(parents=True, exist_ok=True)
    (folder / f"{number:06}.html.gz").write_bytes(gzip.compress(b"".join(pieces), 1))


def write_pages(real_data: Path, out: Path, numbers: range, edition: int = 0) -> Path:
    """A later edition of a page is a newer capture of the same question, with other text."""
    if not out.exists():
        with Pool() as pool:
            pool.map(partial(_write_page, real_data / "pages" / "question", out, edition), numbers, 50)
    return out
