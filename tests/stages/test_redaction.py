import json
import shutil

import pytest
from pyspark.sql import functions as F

from stackcorpus.errors import StackcorpusError
from stackcorpus.stages.commands import run_export
from stackcorpus.stages.export_settings import ExportSettings
from support.commands import stackcorpus, threads_in
from support.dump_writer import write_dump
from support.synthetic import synthetic_site
from support.threads import SITE, partial_row, row, store_as_current, thread

ADDRESS = "kq.vandermolen87@gmail.com"
BODY = f"Write to {ADDRESS}, or run `ssh 93.184.77.12`."


def text_of(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_redacted_release_has_masks_and_no_reputation_and_says_so(lake, tmp_path):
    (tmp_path / "lake" / "raw_pages").mkdir(parents=True)
    store_as_current(lake, [row(thread(1, body=BODY)), row(thread(2)), partial_row(3)])
    out = tmp_path / "out"
    stackcorpus("export", "--lake", lake.location, "--out", out, "--redact")

    expected = [thread(1, body="Write to person1@example.com, or run `ssh 203.0.113.12`."), thread(2)]
    assert threads_in(out) == json.loads(
        json.dumps(expected).replace('"reputation": 101', '"reputation": null')
    )
    assert ADDRESS.encode() not in text_of(out)
    assert json.loads((out / "manifest.json").read_text())["masked"] == {"email-address": 1, "ip-address": 1}
    assert "This release is redacted" in (out / "README.md").read_text()
    assert not (tmp_path / "lake" / "prepared").exists()
    stackcorpus("verify", out)


def test_verify_catches_a_release_that_only_says_that_it_is_redacted(release, tmp_path):
    out = shutil.copytree(release.out, tmp_path / "out")
    manifest = json.loads((out / "manifest.json").read_text())
    manifest["settings"]["redact"] = True
    (out / "manifest.json").write_text(json.dumps(manifest))
    assert "/questions/10 is not redacted (reputation)" in stackcorpus("verify", out, status=1)


@pytest.mark.slow
def test_a_step_sees_redacted_threads_and_cannot_undo_that(lake, tmp_path):
    (tmp_path / "lake" / "raw_pages").mkdir(parents=True)
    store_as_current(lake, [row(thread(1, body=BODY)), row(thread(2, body=BODY))])
    settings = ExportSettings(lake=lake.location, out=tmp_path / "out", redact=True)
    with pytest.raises(StackcorpusError, match=rf"{SITE}/questions/10 is not redacted \(email-address\)"):
        run_export(settings, lambda threads: threads.withColumn("title", F.lit(f"Ask {ADDRESS}")))
    assert not (tmp_path / "lake" / "prepared").exists()

    run_export(settings, lambda threads: threads.limit(1).withColumn("köpie", F.col("body_markdown")))
    assert ADDRESS.encode() not in text_of(tmp_path / "out")
    assert json.loads((tmp_path / "out" / "manifest.json").read_text())["masked"]["email-address"] == 1


@pytest.mark.slow
def test_a_sample_is_filtered_and_redacted_in_its_report_too(spark, tmp_path):
    site = synthetic_site(6, long_every=0)
    for number, question in enumerate(site.listed()):
        question.body, question.score = f"<p>Write to {ADDRESS}.</p>", number
    lake, out = ("--lake", tmp_path / "lake"), tmp_path / "out"
    stackcorpus("import", *lake, write_dump(site, tmp_path / "dump"))
    stackcorpus("sample", *lake, "--out", out, "--redact", "--min-score", 4)
    assert sorted(record["score"] for record in threads_in(out)) == [4, 5]
    assert ADDRESS.encode() not in text_of(out)
    assert not (tmp_path / "lake" / "released").exists()
