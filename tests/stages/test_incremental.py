"""What `build` redoes after a change, and what a single stage refuses."""

import pytest

from stackcorpus.demo.model import Network, slug
from stackcorpus.demo.website import Website
from stackcorpus.lake import Lake
from stackcorpus.stages.fingerprints import CONVERTER, PARSER, version_of
from stackcorpus.stages.freshness import require_current_threads
from stackcorpus.stages.settings import TransformSettings
from stackcorpus.stages.update import update_posts
from stackcorpus.tables import POSTS, RAW_PAGES, THREADS
from support.commands import shards, stackcorpus, threads_in
from support.synthetic import synthetic_site


def save_pages(site, threads, folder, time):
    folder.mkdir()
    website = Website(Network(site, clock=lambda: time))
    for thread in threads:
        url = f"https://{site.host}/questions/{thread.id}/{slug(thread.title)}?noredirect=1"
        (folder / f"{thread.id}.html").write_bytes(website.get(url).body)
    return folder


@pytest.fixture(scope="module")
def changed(spark, tmp_path_factory):
    """A lake that was converted, and has since been given a newer page of one question."""
    folder = tmp_path_factory.mktemp("incremental")
    site, lake = synthetic_site(8, long_every=0), folder / "lake"
    stackcorpus("import", "--lake", lake, save_pages(site, site.listed(), folder / "first", 1_800_000_000))
    assert "8 pages parsed" in stackcorpus("parse", "--lake", lake)
    assert "posts converted without parsing" in stackcorpus("convert", "--lake", lake)
    thread = next(thread for thread in site.listed() if thread.answers)
    thread.body, thread.answers, thread.accepted_id, thread.comments = "<p>$a*b*c$ now</p>", [], None, []
    stackcorpus("import", "--lake", lake, save_pages(site, [thread], folder / "second", 1_800_000_060))
    assert "Run `stackcorpus convert` first" in stackcorpus("assemble", "--lake", lake, status=1)
    summary = stackcorpus("build", "--lake", lake, "--out", folder / "again", "--include-partial")
    return folder, thread, summary


def test_only_the_changed_page_is_redone_and_the_shards_equal_a_full_build(changed):
    folder, thread, summary = changed
    assert "converting: 1 page parsed (" in summary
    shipped = next(line for line in threads_in(folder / "again") if line["question_id"] == thread.id)
    assert (shipped["body_markdown"], shipped["answers"]) == (r"$a\*b*c$ now", [])
    full = stackcorpus(
        "build", "--lake", folder / "lake", "--out", folder / "full", "--include-partial", "--full"
    )
    assert "8 pages parsed" in full
    assert shards(folder / "again") == shards(folder / "full")


@pytest.mark.slow
def test_a_cluster_builds_the_same_tables_and_shards(changed, spark, request):
    folder, lake = changed[0], Lake(spark, str(changed[0] / "lake"))

    def build(name):
        stackcorpus("build", "--lake", lake.location, "--out", folder / name, "--include-partial", "--full")
        tables = (lake.read(POSTS), lake.read(THREADS).drop("assembler_version"))
        return [sorted(map(repr, table.collect())) for table in tables], shards(folder / name)

    here = build("here")
    request.getfixturevalue("as_on_a_cluster")
    assert build("cluster") == here


def test_threads_whose_first_write_was_cut_off_are_assembled_again(changed, spark):
    lake = Lake(spark, str(changed[0] / "lake"))
    lake.overwrite(THREADS, [])
    require_current_threads(lake)
    assert lake.read(THREADS).count() == 8


def test_a_setting_of_the_converter_converts_again_without_parsing(changed, spark):
    folder, thread, _ = changed
    summary = stackcorpus("convert", "--lake", folder / "lake", "--math-sites", "cooking.stackexchange.com")
    assert "without parsing" in summary
    assert "parsed" not in summary
    posts = Lake(spark, str(folder / "lake")).read(POSTS).where(f"post_id = {thread.id}")
    assert "$a*b*c$ now" in [post.body_markdown for post in posts.collect()]


def test_a_new_version_redoes_what_it_must(changed, spark, monkeypatch):
    lake = Lake(spark, str(changed[0] / "lake"))
    update_posts(lake, TransformSettings(), parse_all=True)  # Drops the replaced page's posts.
    assert update_posts(lake, TransformSettings()).sizes == {}
    posts = lake.read(POSTS).count()
    newer = {CONVERTER: "newer"}
    monkeypatch.setattr("stackcorpus.stages.update.version_of", lambda s: newer.get(s) or version_of(s))
    assert str(update_posts(lake, TransformSettings())) == f"{posts} posts converted without parsing"
    newer[PARSER] = "newer"
    assert str(update_posts(lake, TransformSettings())) == "8 pages parsed"
    assert lake.read(POSTS).where("body_markdown IS NOT NULL").count() == posts


@pytest.mark.slow
def test_many_small_imports_and_builds_leave_no_pile_of_files(lake, tmp_path, monkeypatch):
    monkeypatch.setattr("stackcorpus.lake._SPARE_FILES", 2)
    site, files = synthetic_site(3, long_every=0), []
    for thread in site.listed():
        stackcorpus(
            "import",
            "--lake",
            lake.location,
            save_pages(site, [thread], tmp_path / f"{thread.id}", 1_800_000_000),
        )
        assert str(update_posts(lake, TransformSettings())) == "1 page parsed"
        files.append([len(lake.read(table).inputFiles()) for table in (RAW_PAGES, POSTS)])
    assert files == [[1, 1], [2, 2], [1, 1]]
    assert update_posts(lake, TransformSettings()).sizes == {}
