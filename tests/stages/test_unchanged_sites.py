import json

import pytest

from stackcorpus.quality.breaches import breaches, column_of
from support.commands import shards, stackcorpus
from support.dump_writer import write_dump
from support.synthetic import synthetic_site
from support.threads import OTHER_SITE, SITE, frame, row, thread


def test_only_the_sites_that_passed_before_are_not_checked(spark):
    threads = frame(spark, [row(thread(1, site) | {"link": None}) for site in (SITE, OTHER_SITE, None)])
    found = breaches(threads, False, [], [SITE]).select("site", column_of("threads.link"))
    assert dict(found.collect()) == {SITE: None, OTHER_SITE: 10, None: 10}


@pytest.mark.slow
def test_an_overwrite_keeps_just_the_sites_that_would_come_out_the_same(spark, tmp_path):
    lake, out = ("--lake", tmp_path / "lake"), tmp_path / "out"
    first, second = (synthetic_site(12, host, long_every=0) for host in (SITE, OTHER_SITE))

    def build(*options):
        printed = stackcorpus("build", *lake, "--out", out, "--overwrite", *options)
        return next(line for line in printed.splitlines() if line.startswith("Writing the release:"))

    def contents():
        manifest = json.loads((out / "manifest.json").read_text())
        return shards(out), [manifest[key] for key in ("shards", "counts", "ledger", "quality")]

    stackcorpus("import", *lake, write_dump(first, tmp_path / "dumps"))
    assert "kept" not in build()
    stackcorpus("import", *lake, write_dump(second, tmp_path / "dumps"))
    assert "2 shards, 1 of them kept" in build()
    assert "2 shards, 2 of them kept" in build()
    stackcorpus("verify", out)
    reused = contents()
    assert "kept" not in build("--full")
    assert contents() == reused

    stackcorpus("forget", *lake, f"https://{SITE}/questions/1")
    build()
    assert f'"https://{SITE}/questions/1"'.encode() not in b"".join(shards(out).values())
    assert "kept" not in build("--min-score", 10)
    assert "1 shard, 1 of them kept" in build("--min-score", 10, "--exclude-site", SITE)
    stackcorpus("verify", out)
