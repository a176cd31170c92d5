"""Many bodies, random and real: none has a fault, and they read back the same."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from random import Random

import py7zr
import pytest
from lxml import etree

from stackcorpus import parse_page
from stackcorpus.markdown import convert_body, has_link_artifact, to_markdown
from support.random_bodies import RandomBody


def assert_faithful(bodies, *, share, is_typed=False):
    unfaithful, total = [], 0
    for name, site, body in bodies:
        conversion = convert_body(body, site, is_typed_comment=is_typed, round_trip=True)
        assert conversion.fault is None, name
        assert not has_link_artifact(conversion.markdown, site), name
        total += 1
        if not conversion.round_trip_ok:
            unfaithful.append(name)
    assert total >= 1000
    assert len(unfaithful) <= total * (1 - share), unfaithful


@pytest.mark.parametrize(
    ("site", "has_math"), [("stackoverflow.com", False), ("math.stackexchange.com", True)]
)
def test_random_bodies(site, has_math):
    assert_faithful(((seed, site, RandomBody(seed, has_math).html()) for seed in range(2000)), share=1)


def test_a_body_converts_the_same_whatever_came_before_or_runs_beside_it():
    def alone(body):
        with ThreadPoolExecutor(1) as new_thread:
            return new_thread.submit(to_markdown, body).result()

    left_open = [
        "<table><tr>",
        "<b><a href=x>",
        "<plaintext>",
        "<!--",
        "<form>",
        "<svg>",
        "<template>",
        "\ud800",
    ]
    of_the_document = [
        '<body class="math-container">',
        '<html class="math-container">',
        "<frameset>",
        "</html>",
    ]
    bodies = [RandomBody(seed, False).html() for seed in range(300)]
    bodies += [f"{start}a<br>b" for start in left_open + of_the_document] * 10
    Random(0).shuffle(bodies)
    expected = list(map(alone, bodies))
    assert list(map(to_markdown, bodies)) == expected
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(to_markdown, bodies)) == expected


@pytest.mark.parametrize("name", ["code", "math", "prose"])
def test_real_bodies(real_data, name):
    with gzip.open(real_data / "bodies" / f"{name}.jsonl.gz") as lines:
        assert_faithful(
            ((post["id"], post["site"], post["html"]) for post in map(json.loads, lines)), share=0.999
        )


def test_real_pages(real_data):
    bodies = [
        (path.name, path.name.partition("-")[0], post.body)
        for path in (real_data / "pages" / "question").glob("*.gz")
        for post in parse_page(gzip.decompress(path.read_bytes())).posts
    ]
    assert_faithful(bodies, share=0.999)


@pytest.mark.parametrize("site", ["ai.stackexchange.com", "cardano.stackexchange.com"])
def test_real_typed_comments(real_data, tmp_path, site):
    with py7zr.SevenZipFile(real_data / "dumps" / f"{site}.7z") as archive:
        archive.extract(tmp_path, [name for name in archive.getnames() if name.endswith("Comments.xml")])
    rows = etree.parse(next(tmp_path.rglob("Comments.xml"))).getroot()
    assert_faithful(((row.get("Id"), site, row.get("Text", "")) for row in rows), share=0.999, is_typed=True)
