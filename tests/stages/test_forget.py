import pytest

from stackcorpus.demo.model import Comment, User
from stackcorpus.stages.assemble import assemble
from stackcorpus.stages.commands import update_threads
from stackcorpus.stages.license import with_license
from stackcorpus.tables import FORGOTTEN, POSTS, RAW_PAGES, THREADS
from support.archives import SITE, answer, comment, question, user, write_tables
from support.commands import stackcorpus, threads_in
from support.dump_writer import write_dump
from support.synthetic import synthetic_site


def test_what_is_forgotten_is_in_no_file_of_later_releases(spark, tmp_path):
    site = synthetic_site(12, long_every=0)
    first, second, *_ = (thread for thread in site.listed() if thread.answers)
    regretted = first.answers[0]
    regretted.body, first.accepted_id = "<p>regretted-answer</p>", regretted.id
    second.author = User(9001, "Sample Regretter")
    second.comments += [
        Comment(id=9002, text="regretted-comment", author=first.author, created=second.created),
        Comment(id=9003, text="@SampleRegretter is it so?", author=first.author, created=second.created),
    ]
    lake = ("--lake", tmp_path / "lake")
    stackcorpus("import", *lake, write_dump(site, tmp_path / "old"))
    stackcorpus("convert", *lake)
    stackcorpus("assemble", *lake)
    paths = (f"a/{regretted.id}", "posts/comments/9002", "users/9001/sample-regretter")
    stackcorpus("forget", *lake, *(f"https://{site.host}/{path}" for path in paths))

    stackcorpus("export", *lake, "--out", tmp_path / "next")
    first.comments.append(Comment(id=9004, text="Later", author=first.author, created="2026-12-01T00:00:00Z"))
    assert ": imported." in stackcorpus("import", *lake, write_dump(site, tmp_path / "new"))
    stackcorpus("build", *lake, "--out", tmp_path / "later")

    for release in (tmp_path / "next", tmp_path / "later"):
        assert [
            path for path in release.rglob("*") if path.is_file() and b"egrett" in path.read_bytes()
        ] == []
        threads = {thread["question_id"]: thread for thread in threads_in(release)}
        assert len(threads) == 12
        assert threads[first.id]["accepted_answer_id"] is None
        assert threads[first.id]["answer_count"] == len(first.answers) - 1
        assert threads[second.id]["owner"]["display_name"] == "[deleted]"
    assert "12 threads whole" in stackcorpus("status", *lake)


def test_forget_says_what_it_matched_and_refuses_what_the_lake_lacks(lake, tmp_path):
    where, root = ("--lake", lake.location), f"https://{SITE}"
    tables = {
        "Posts": [question(1), answer(2, 1, OwnerUserId=8)],
        "Comments": [comment(5, 2)],
        "Users": [user(9)],
    }
    stackcorpus("import", *where, write_tables(tmp_path / SITE, **tables))
    refusal = stackcorpus("forget", *where, f"{root}/a/2", f"{root}/a/3", "superuser.com/q/1", status=2)
    assert "/a/3: the lake has no such post" in refusal
    assert "/questions/1: the lake has nothing of that site" in refusal
    assert not lake.exists(FORGOTTEN)

    said = stackcorpus("forget", *where, f"{root}/q/2", f"{root}/users/8", f"{root}/a/3", "--allow-unknown")
    assert "2 is an answer. Later releases leave out answer 2 (1 answer, 1 comment)" in said
    assert "the name of user 8 (on 1 answer)" in said
    assert "answer 3 (no post in the lake yet)" in said
    assert "is not forgotten" in stackcorpus("forget", *where, "--undo", f"{root}/users/9", status=2)
    stackcorpus("forget", *where, "--undo", f"{root}/a/3", f"{root}/users/8")
    assert stackcorpus("forget", *where, "--list") == f"{root}/a/2  answer 2, not erased\n"

    threads = assemble(with_license(lake.read(POSTS)), lake.read(RAW_PAGES), lake.read(FORGOTTEN))
    assert [(thread.status, thread.answers) for thread in threads.collect()] == [("whole", [])]


@pytest.mark.slow
def test_a_user_stays_forgotten_when_a_newer_dump_no_longer_shows_them(lake, tmp_path):
    where, reply = ("--lake", lake.location), comment(6, 1, Text="@SampleRegretter thanks")

    def import_dump(year, author):
        posts = [question(1, LastEditDate=f"{year}-01-01T00:00:00"), answer(2, 1, OwnerUserId=author)]
        users = [user(8, DisplayName="Sample Regretter")]
        dump = write_tables(tmp_path / str(year) / SITE, Posts=posts, Comments=[reply], Users=users)
        stackcorpus("import", *where, dump)

    import_dump(2021, author=9)
    stackcorpus("forget", *where, "--posts", f"https://{SITE}/users/8")
    import_dump(2022, author=8)
    stackcorpus("parse", *where)
    import_dump(2023, author=9)
    update_threads(lake)
    thread = lake.read(THREADS).first()
    assert (thread.answers, thread.comments[0].body_markdown) == ([], "@[deleted] thanks")
