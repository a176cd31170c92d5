"""`clean`, with and without --erase-forgotten."""

import gzip
import re

import pytest

from stackcorpus.demo.model import Comment, Network, User
from stackcorpus.lake.upkeep import free_earlier_versions, lake_size, size_of
from stackcorpus.pages import parse_page
from stackcorpus.tables import POSTS, RAW_DUMPS, RAW_PAGES, THREADS
from support.archives import SITE, answer, question, user, write_archive
from support.commands import shards, stackcorpus, threads_in
from support.crawl import fetch, files_holding
from support.dump_writer import write_dump
from support.standin import StandIn
from support.synthetic import synthetic_site

ALL_HIS, ONLY_HER_NAME = User(9001, "Sample Regretter"), User(9002, "Sample Egretta")


def site_with_regrets():
    """Returns the site, and what to forget. Every text that must go has `egret` in it, in any case."""
    site = synthetic_site(9, seed=1, long_every=0)
    his, helped, answered, other, *_ = (thread for thread in site.listed() if thread.answers)
    his.author, his.title, his.body = ALL_HIS, "A regretted title", "<p>regretted question</p>"
    his.answers[0].body = "<p>an answer to what is regretted</p>"
    helped.answers[0].author, helped.answers[0].body = ALL_HIS, "<p>regretted help</p>"
    helped.author, helped.accepted_id = ONLY_HER_NAME, helped.answers[0].id
    said = [(ALL_HIS, "regretted remark"), *[(other.author, "@SampleRegretter, ask Sample Egretta")] * 6]
    helped.comments += [
        Comment(id=9100 + n, text=text, author=author, created=helped.created)
        for n, (author, text) in enumerate(said)
    ]
    answered.answers[0].body = "<p>regretted answer</p>"
    other.body += (
        f'<p>See <a href="https://{site.host}/questions/{his.id}/a-regretted-title">{his.title}</a>.</p>'
    )
    other.edited, other.editor = other.created, ALL_HIS
    root = f"https://{site.host}"
    return site, [
        ("--posts", f"{root}/users/9001", f"{root}/a/{answered.answers[0].id}"),
        (f"{root}/users/9002",),
    ]


def erase_and_compare(lake, tmp_path, requests, texts):
    where = ("--lake", lake.location)
    for request in requests:
        stackcorpus("forget", *where, *request)
    stackcorpus("build", *where, "--out", tmp_path / "before", "--include-partial")
    assert all(files_holding(text, tmp_path / "lake") for text in texts)
    print(summary := stackcorpus("clean", *where, "--erase-forgotten"))
    assert "No file of the lake has" in summary
    assert {text: files_holding(text, tmp_path / "lake") for text in texts} == {text: [] for text in texts}
    stackcorpus("build", *where, "--out", tmp_path / "after", "--include-partial", "--full")
    assert shards(tmp_path / "after") == shards(tmp_path / "before")


def turn_on_deletion_vectors(lake):
    stackcorpus("convert", "--lake", lake.location)
    for table in filter(lake.exists, (RAW_PAGES, RAW_DUMPS, POSTS)):
        lake.set_properties(table, {"delta.enableDeletionVectors": "true"})


@pytest.mark.slow
@pytest.mark.parametrize("has_vectors", [False, True])
def test_a_crawl_and_a_dump_are_erased_and_ship_what_they_did(lake, tmp_path, has_vectors):
    site, requests = site_with_regrets()
    stackcorpus("import", "--lake", lake.location, write_dump(site, tmp_path / "dump"))
    with StandIn(Network(site)) as server:
        fetch(lake, server)
    if has_vectors:
        turn_on_deletion_vectors(lake)
    erase_and_compare(lake, tmp_path, requests, ["gret"])
    assert len(threads_in(tmp_path / "after")) == 8
    assert b"@[deleted], ask [deleted]" in b"".join(shards(tmp_path / "after").values())


@pytest.mark.slow
def test_tables_that_wait_for_their_dump_are_named(lake, tmp_path):
    where, newer = ("--lake", lake.location), {"CreationDate": "2024-01-01T00:00:00"}
    stackcorpus(
        "import", *where, write_archive(tmp_path / f"{SITE}.7z", Posts=[question(1)], Users=[user(7)])
    )
    posts = [question(1, **newer), answer(2, 1, Body="regretted", **newer)]
    assert "waiting" in stackcorpus(
        "import", *where, write_archive(tmp_path / f"{SITE}-Posts.7z", Posts=posts)
    )
    stackcorpus("forget", *where, f"https://{SITE}/q/1")
    summary = stackcorpus("clean", *where, "--erase-forgotten")
    assert f"Tables of {SITE} are waiting" in summary and "No file" not in summary
    assert files_holding("regretted", tmp_path / "lake") == []


def test_a_retention_that_a_killed_run_left_is_put_back(lake):
    retention = "delta.deletedFileRetentionDuration"
    lake.overwrite(THREADS, [])
    lake.set_properties(THREADS, {retention: "interval 0 seconds"})
    free_earlier_versions(lake, THREADS)
    assert lake.detail(THREADS).properties[retention] == "interval 1 week"


@pytest.mark.slow
def test_what_comes_back_is_named_and_erased_again(lake, tmp_path, capsys):
    site, requests = site_with_regrets()
    where = ("--lake", lake.location)
    stackcorpus("import", *where, write_dump(site, tmp_path / "dump"))
    erase_and_compare(lake, tmp_path, requests, ["gret"])

    last = list(site.listed())[-1]
    last.comments.append(Comment(id=9200, text="Later", author=last.author, created="2026-12-01T00:00:00Z"))
    assert "Erased data is back" in stackcorpus("import", *where, write_dump(site, tmp_path / "newer"))
    with StandIn(Network(site)) as server:
        fetch(lake, server)
    assert "Erased data is back" in capsys.readouterr().out
    stackcorpus("clean", *where, "--erase-forgotten")
    assert files_holding("gret", tmp_path / "lake") == []
    assert "0 posts and 0 stored pages changed" in stackcorpus("clean", *where, "--erase-forgotten")
    assert "Erased data" not in stackcorpus("import", *where, tmp_path / "newer")

    assert "since it was erased" in stackcorpus("forget", *where, "--undo", f"https://{site.host}/users/9001")
    stackcorpus("build", *where, "--out", tmp_path / "undone")
    assert len(threads_in(tmp_path / "undone")) == 8


@pytest.mark.slow
@pytest.mark.parametrize("has_vectors", [False, True])
def test_a_real_user_is_erased_from_a_real_dump_and_real_pages(lake, tmp_path, real_data, has_vectors):
    site, pages = (
        "iota.stackexchange.com",
        sorted((real_data / "pages/question").glob("[pe]*.stackexchange.*")),
    )
    stackcorpus("import", "--lake", lake.location, real_data / f"dumps/{site}.7z", *pages)
    if has_vectors:
        turn_on_deletion_vectors(lake)
    rows = lake.read(RAW_DUMPS)
    answers = rows.where("dump_table = 'Posts' AND type_id = 2 AND user_id > 0")
    busiest = answers.groupBy("user_id").count().orderBy("count", "user_id").tail(1)[0].user_id
    own = rows.where(f"user_id = {busiest} AND length(body) > 200").select("body").orderBy("id").head(5)
    answer = answers.where(f"user_id != {busiest} AND length(body) > 500").orderBy("id").first()
    parsed = (parse_page(gzip.decompress(path.read_bytes())) for path in pages)
    page = next(page for page in parsed if page.posts[0].user_id)
    asker = page.posts[0]
    requests = [
        ("--posts", f"https://{site}/users/{busiest}", f"https://{site}/a/{answer.id}"),
        ("--posts", f"https://{page.site}/users/{asker.user_id}"),
    ]
    plain = (max(re.findall("[A-Za-z ]+", post.body), key=len) for post in (*own, answer, asker))
    name = rows.where(f"dump_table = 'Users' AND id = {busiest}").first().user_name
    erase_and_compare(lake, tmp_path, requests, [*plain, asker.author_name, f"_name': {name!r}"])


@pytest.mark.slow
def test_ten_builds_keep_two_copies_of_the_threads_and_clean_frees_the_rest(lake, tmp_path, real_data):
    build = ("build", "--lake", lake.location, "--out", tmp_path / "release", "--overwrite", "--full")
    stackcorpus("import", "--lake", lake.location, real_data / "dumps")
    stackcorpus(*build)
    first, threads = lake_size(lake).stored, size_of(lake, THREADS).stored
    for _ in range(9):
        stackcorpus(*build)
    assert size_of(lake, THREADS).stored < 2.2 * threads
    assert "would free 0 bytes" not in stackcorpus("status", "--lake", lake.location)
    print(stackcorpus("clean", "--lake", lake.location), first, lake_size(lake))
    assert lake_size(lake).stored < 1.1 * first
    assert "would free 0 bytes" in stackcorpus("status", "--lake", lake.location)
    assert "Assembling threads: nothing has changed" in stackcorpus(*build[:-1])
