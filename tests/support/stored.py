"""A lake and its release in format 1, as commit 62fb5ae wrote them.

The lake has a crawl of `synthetic_site(6, long_every=0)` in which question 3 answered 404, a dump of
`synthetic_site(5, "math.stackexchange.com", long_every=0)`, and a request to forget the dump's answer 2.
The views are that commit's too, of two made-up threads.
"""

import tarfile
from pathlib import Path

STORED = Path(__file__).parents[1] / "stored"


def stored(name, folder):
    """Unpacks `lake`, `release` or `views` into the folder, and returns its path."""
    with tarfile.open(STORED / f"{name}-format-1.tar.xz") as archive:
        for member in archive:
            (path := Path(folder, member.name)).parent.mkdir(parents=True, exist_ok=True)
            if member.isfile():
                path.write_bytes(archive.extractfile(member).read())
    return Path(folder, name)
