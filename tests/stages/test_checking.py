"""The gate's memory of earlier releases, and what a release says of the lake."""

import json
import re

import pytest

from stackcorpus.demo.model import User
from stackcorpus.stages.last_release import unrecorded_sizes
from support.commands import shards, stackcorpus
from support.dump_writer import write_dump
from support.stored import stored
from support.synthetic import synthetic_site
from support.threads import SITE, row, store_as_current, thread


@pytest.mark.slow
def test_a_site_that_shrank_since_the_last_release_blocks_until_that_is_accepted(lake, tmp_path):
    (tmp_path / "lake" / "raw_pages").mkdir(parents=True)
    export = ("export", "--lake", lake.location, "--out")
    store_as_current(lake, [row(thread(n) | {"score": n}) for n in range(1, 31)])
    assert "Shipped 3 threads" in stackcorpus(*export, tmp_path / "first", "--min-score", 28)

    store_as_current(lake, [row(thread(n)) for n in range(1, 16)])
    refusal = stackcorpus(*export, tmp_path / "second", status=1)
    assert f"{SITE} has gone from 30 to 15 threads, from 60 to 30 answers, from 90 to 45 comments" in refusal
    assert "--max-shrinkage 0.5 accepts" in refusal
    assert not shards(tmp_path / "second")

    stackcorpus(*export, tmp_path / "second", "--max-shrinkage", 0.5)
    assert "15 threads may ship" in stackcorpus("validate", "--lake", lake.location)


def test_a_release_of_format_1_stands_in_for_the_record_unless_the_lake_is_new(tmp_path):
    out = stored("release", tmp_path)
    version = json.loads((out / "manifest.json").read_text())["delta_versions"]["threads"]
    assert unrecorded_sizes(str(out), version + 1)["math.stackexchange.com", "questions"].whole == 5
    assert not unrecorded_sizes(str(out), version)
    assert not unrecorded_sizes(str(tmp_path / "none"), version + 1)


@pytest.mark.slow
def test_a_lake_of_format_1_is_compared_with_the_release_that_it_replaces(spark, tmp_path):
    lake, out = stored("lake", tmp_path), stored("release", tmp_path)
    before = shards(out)
    poorer = synthetic_site(1, "math.stackexchange.com", long_every=0)
    stackcorpus("import", "--lake", lake, "--replace", write_dump(poorer, tmp_path / "dump"))
    refusal = stackcorpus("build", "--lake", lake, "--out", out, "--overwrite", status=1)
    assert "math.stackexchange.com has gone from" in refusal
    assert shards(out) == before


@pytest.mark.slow
def test_the_lakes_conversion_settings_reach_the_checks_the_manifest_and_verify(spark, tmp_path):
    site = synthetic_site(3, long_every=0)
    next(iter(site.listed())).body = "<p>$f[x]([a](b))$</p>"
    lake = ("--lake", tmp_path / "lake")
    stackcorpus("import", *lake, write_dump(site, tmp_path / "dump"))
    stackcorpus("convert", *lake, "--math-sites", site.host)
    stackcorpus("assemble", *lake)
    stackcorpus("export", *lake, "--out", tmp_path / "out")
    assert b"$f[x]([a](b))$" in b"".join(shards(tmp_path / "out").values())
    assert json.loads((tmp_path / "out" / "manifest.json").read_text())["settings"]["math_sites"] == [
        site.host
    ]
    stackcorpus("verify", tmp_path / "out")


@pytest.mark.slow
def test_no_report_links_to_the_thread_of_a_forgotten_asker(spark, tmp_path):
    site = synthetic_site(8, long_every=0)
    gone, kept, *_ = (thread for thread in site.listed() if thread.answers)
    gone.author = User(9001, "Sample Regretter")
    for answer in (gone.answers[0], kept.answers[0]):
        answer.created, answer.edited = (
            "2012-01-01T00:00:00Z",
            "2020-01-01T00:00:00Z",
        )  # The audit lists these.
    dump = write_dump(site, tmp_path / "dump")
    damaged = f'<row Id="9999" PostId="{gone.id}" Score="many" Text="x" CreationDate="2020-01-01T00:00:00" />'
    comments = dump / "Comments.xml"
    comments.write_bytes(
        comments.read_bytes().replace(b"</comments>", f"  {damaged}\r\n</comments>".encode())
    )
    lake = ("--lake", tmp_path / "lake")
    stackcorpus("import", *lake, dump)
    stackcorpus("forget", *lake, "--posts", f"https://{site.host}/users/9001")
    stackcorpus("build", *lake, "--out", tmp_path / "out")

    files = "".join(path.read_text() for path in (tmp_path / "out" / "quality").glob("*.[cj]s*"))
    for report in (files, stackcorpus("license", *lake, "--audit")):
        links = set(re.findall(r"https://[\w./]+", report))
        assert f"https://{site.host}/a/{kept.answers[0].id}" in links
        paths = (f"questions/{gone.id}", f"a/{gone.answers[0].id}", "posts/comments/9999")
        assert links.isdisjoint(f"https://{site.host}/{path}" for path in paths)
