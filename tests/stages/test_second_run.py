"""What a later command, or one beside another, must not undo."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from stackcorpus.lake import Lake
from stackcorpus.tables import POSTS
from support.archives import SITE, question, response, write_tables, write_warc
from support.commands import stackcorpus, threads_in

FORMULA = r"$\{x\}_1 * y_2*$"


def small_lake(tmp_path):
    dump = write_tables(tmp_path / SITE, Posts=[question(1, Body=f"<p>{FORMULA}</p>")])
    stackcorpus("import", "--lake", tmp_path / "lake", dump)
    return "--lake", tmp_path / "lake"


def files_of(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def test_the_lake_keeps_its_conversion_settings_until_they_are_changed(spark, tmp_path):
    lake = small_lake(tmp_path)
    stackcorpus("build", *lake, "--out", tmp_path / "first", "--math-sites", SITE)
    before = files_of(tmp_path / "lake")
    stackcorpus("sample", *lake, "--out", tmp_path / "sample")
    assert files_of(tmp_path / "lake") == before
    stackcorpus("export", *lake, "--out", tmp_path / "next")
    for release in ("sample", "next"):
        assert threads_in(tmp_path / release)[0]["body_markdown"] == FORMULA
    assert json.loads((tmp_path / "sample/manifest.json").read_text())["settings"]["math_sites"] == [SITE]

    assert "1 post converted" in stackcorpus("convert", *lake, "--math-sites", "none")
    assert Lake(spark, str(lake[1])).read(POSTS).first().body_markdown != FORMULA


def test_a_batch_without_posts_does_not_stay_stale(spark, tmp_path):
    lake = small_lake(tmp_path)
    deleted = b'<li id="comment-5" class="comment js-comment deleted-comment" data-comment-id="5"></li>'
    warc = write_warc(tmp_path / "list.warc.gz", [response(f"https://{SITE}/posts/1/comments", deleted)])
    assert "1 comment list" in stackcorpus("import", *lake, warc)
    assert "1 page parsed" in stackcorpus("convert", *lake)
    assert "nothing has changed" in stackcorpus("convert", *lake)
    assert "quarantined" not in stackcorpus("assemble", *lake)
    assert "Shipped 1 thread" in stackcorpus("export", *lake, "--out", tmp_path / "release")


def test_a_second_build_is_refused_while_one_runs(spark, tmp_path, monkeypatch):
    lake, is_writing, may_go_on = small_lake(tmp_path), Event(), Event()
    overwrite = Lake.overwrite

    def pause_once(self, *arguments, **options):
        if not is_writing.is_set():
            is_writing.set()
            assert may_go_on.wait(120)
        overwrite(self, *arguments, **options)

    monkeypatch.setattr(Lake, "overwrite", pause_once)
    from stackcorpus.stages.commands import update_threads

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(update_threads, Lake(spark, str(lake[1])))
        try:
            assert is_writing.wait(120)
            for command in (("build", "--out", tmp_path / "release"), ("import", tmp_path / SITE)):
                assert "Another `build` is using" in stackcorpus(*command, *lake, status=1)
        finally:
            may_go_on.set()
        first.result()
    assert "nothing has changed" in stackcorpus("convert", *lake)
