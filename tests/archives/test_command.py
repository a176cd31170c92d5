import sys
from collections import Counter

import pytest

from stackcorpus.archives import command
from stackcorpus.archives.dump_posts import dump_sizes
from stackcorpus.archives.pages import importing
from stackcorpus.archives.pages.files import read_page_file
from stackcorpus.cli import main
from stackcorpus.spark.boundary import frame_of
from stackcorpus.tables import RAW_DUMPS, RAW_PAGES
from support.archives import (
    SITE,
    comment,
    not_found,
    question,
    response,
    served,
    user,
    write_archive,
    write_tables,
    write_warc,
)
from support.synthetic import synthetic_site

NEWER = {"CreationDate": "2024-01-01T00:00:00.000"}


@pytest.fixture
def run(lake, capsys):
    def run_import(*paths):
        main(["import", "--lake", lake.location, *map(str, paths)])
        return capsys.readouterr().out

    return run_import


@pytest.fixture(params=["with Spark", "without Spark"])
def either_way(request, monkeypatch, as_on_a_cluster):
    monkeypatch.setattr(command, "is_spark_given", lambda _: request.param == "with Spark")
    return request.param


def stored_ids(lake):
    rows = lake.read(RAW_DUMPS).where("note IS NULL").select("site", "dump_table", "id").collect()
    return sorted((site.split(".")[0], table, number) for site, table, number in rows)


@pytest.mark.usefixtures("either_way")
def test_only_a_newer_dump_replaces_a_site_and_a_damaged_one_changes_nothing(lake, run, tmp_path, capsys):
    old = write_archive(tmp_path / "old" / f"{SITE}.7z", Posts=[question(1)], Comments=[comment(1, 1)])
    write_tables(tmp_path / "old" / "superuser.com", Posts=[question(5)])
    # The same dump again, unpacked.
    write_tables(tmp_path / "old" / SITE, Posts=[question(1)], Comments=[comment(1, 1)])
    assert "No Users: authors keep their id" in run(old.parent)
    run(old.parent)
    assert stored_ids(lake) == [
        ("cooking", "Comments", 1),
        ("cooking", "Posts", 1),
        ("superuser", "Posts", 5),
    ]

    new = write_tables(tmp_path / "new" / SITE, Posts=[question(2, **NEWER)])
    assert "It replaces the tables of 2010-01-02, with rows: 1 Posts, 1 Comments" in run(new, "--replace")
    assert "The dump of 2010-01-02 was left out" in run(old)
    assert stored_ids(lake) == [("cooking", "Posts", 2), ("superuser", "Posts", 5)]

    version, whole = lake.version(RAW_DUMPS), old.read_bytes()
    assert "already in the lake" in run(new)
    old.write_bytes(whole[:90] + bytes(9) + whole[99:])
    with pytest.raises(SystemExit, match="1"):
        run(old, write_tables(tmp_path / "askubuntu.com", Posts=[question(1)]))
    assert f"{old} is cut off or damaged" in capsys.readouterr().err
    assert lake.version(RAW_DUMPS) == version


def test_archives_of_one_table_each_may_come_in_several_commands(lake, run, tmp_path):
    comments = write_archive(tmp_path / "stackoverflow.com-Comments.7z", Comments=[comment(3, 1)])
    posts = write_archive(tmp_path / "stackoverflow.com-Posts.7z", Posts=[question(1)])
    assert "No Posts" in run(comments)
    assert dump_sizes(lake) == {}
    run(posts)
    run(write_archive(tmp_path / "stackoverflow.com-Users.7z", Users=[user(7)]))
    assert stored_ids(lake) == [
        ("stackoverflow", *row) for row in [("Comments", 3), ("Posts", 1), ("Users", 7)]
    ]
    assert [row.batch_id for row in lake.read(RAW_DUMPS).select("batch_id").distinct().collect()] == list(
        dump_sizes(lake)
    )
    assert "already in the lake" in run(posts, comments)

    older = dump_sizes(lake)
    write_archive(posts, Posts=[question(2, **NEWER)])
    assert "waiting for Comments, Users" in run(posts)
    assert dump_sizes(lake) == older
    write_archive(comments, Comments=[comment(4, 2, **NEWER)])
    run(comments, write_archive(tmp_path / "stackoverflow.com-Users.7z", Users=[user(8, **NEWER)]))
    assert [number for *_, number in stored_ids(lake)] == [4, 2, 8]


def test_a_poorer_dump_is_refused_and_an_older_one_needs_replace(lake, run, tmp_path, capsys, either_way):
    full = write_tables(tmp_path / "full" / SITE, Posts=[question(1), question(2)], Users=[user(7)])
    run(full)
    rows, files = stored_ids(lake), sorted(tmp_path.glob("lake/**/*"))
    poor = write_tables(tmp_path / "poor" / SITE, Posts=[question(3, **NEWER)])
    with pytest.raises(SystemExit, match="1"):
        run(poor, write_tables(tmp_path / "askubuntu.com", Posts=[question(1)]))
    assert f"{SITE} has no Users, 1 Posts instead of 2" in capsys.readouterr().err
    assert stored_ids(lake) == rows
    if either_way == "without Spark":
        assert sorted(tmp_path.glob("lake/**/*")) == files
        run(poor, "--replace")
        assert "Add --replace to use it" in run(full)
        run(full, "--replace")
        assert stored_ids(lake) == rows


@pytest.mark.slow
def test_of_two_captures_the_newer_readable_one_stays(lake, run, tmp_path):
    site = synthetic_site(4)
    a, b, c, d = (f"/questions/{number}" for number in site.threads)

    def save(folder, *pages):
        (tmp_path / folder).mkdir()
        for number, page in enumerate(pages):
            (tmp_path / folder / f"page {number}.html").write_bytes(page)
        return tmp_path / folder

    early, late = 1_770_000_000, 1_780_000_000
    pages = [served(site, path, time) for path, time in [(a, early), (b, late), (c, early), (d, early)]]
    first = save("first", *pages, pages[0], b"junk")
    (first / "notes.txt").touch()
    printed = run(first)
    assert all(
        line in printed for line in ["4 question pages", "1 quarantined", "1 already", "Skipped 1 file"]
    )
    version = lake.version(RAW_PAGES)
    assert "0 new pages" in run(first)
    assert lake.version(RAW_PAGES) == version

    second = save("second", served(site, a, late), served(site, b, early), served(site, c, late)[:-200])
    printed = run(second)
    assert all(line in printed for line in ["2 new pages", "1 older page replaced", "1 older page left out"])
    printed = run(second)
    assert all(line in printed for line in ["0 new pages", "2 already", "1 older page left out"])
    assert "replaced" not in printed
    rows = (
        lake.read(RAW_PAGES)
        .where("outcome != 'unreadable'")
        .selectExpr("url", "unix_seconds(fetched_at)", "outcome")
    )
    assert {(url.removeprefix(f"https://{SITE}"), *rest) for url, *rest in rows.collect()} == {
        (a, late, "ok"),
        (b, late, "ok"),
        (c, early, "ok"),
        (c, late, "ok"),  # For `parse` to quarantine.
        (d, early, "ok"),
    }


@pytest.mark.slow
def test_an_interrupted_first_import_loses_its_repeated_rows_when_their_files_come_again(
    lake, run, tmp_path, monkeypatch
):
    site = synthetic_site(2)
    folders = [tmp_path / str(number) for number in site.threads]
    for folder in folders:
        folder.mkdir()
        for name in ("page.html", "copy.html"):
            (folder / name).write_bytes(served(site, f"/questions/{folder.name}"))
    with monkeypatch.context() as patch:
        patch.setattr(importing, "_delete", lambda *_: sys.exit("killed"))
        with pytest.raises(SystemExit, match="killed"):
            run(*folders)
    run(folders[0])
    stored = Counter(str(row.question_id) for row in lake.read(RAW_PAGES).select("question_id").collect())
    assert stored == {folders[0].name: 1, folders[1].name: 2}


def test_only_the_sites_own_not_found_page_seen_twice_hides_a_question_and_its_page_stays(
    lake, run, tmp_path
):
    site, page = synthetic_site(4), not_found().encode()
    urls = twice, retried, back, gateway = [f"https://{SITE}/questions/{number}" for number in site.threads]
    days = [f"2026-06-0{day}T00:00:00Z" for day in range(1, 5)]
    responses = [
        *(response(url, served(site, url.partition(SITE)[2]), date=days[2 * (url == back)]) for url in urls),
        *(response(url, page, 404, day) for url in (twice, back) for day in days[1::2]),
        *(response(retried, page, 404, time) for time in (days[1], days[1].replace("00Z", "30Z"))),
        *(response(gateway, b"Not Found", 404, day) for day in days[1:]),
    ]
    assert "1 deleted or moved question" in run(write_warc(tmp_path / "a.warc", responses))
    rows = lake.read(RAW_PAGES).where("outcome IN ('ok', 'gone')").select("url", "outcome").collect()
    assert sorted(map(tuple, rows)) == sorted([(twice, "gone"), *((url, "ok") for url in urls)])


@pytest.mark.slow
def test_a_quarantine_row_lasts_only_while_its_file_cannot_be_read(lake, run, tmp_path):
    site = synthetic_site(3)
    paths = [f"/questions/{number}" for number in site.threads]
    folder = tmp_path / "saved in May"
    folder.mkdir()
    (folder / "upgraded.html").write_bytes(served(site, paths[0]))
    (folder / "twin.html").write_bytes(b"junk")
    (folder / "junk.html").write_bytes(b"other junk")
    (folder / "again.html").write_bytes(b"junk")
    write_warc(folder / "a.warc", [response(f"https://{SITE}{paths[2]}", status=429)])
    # What an earlier parser left, when the files lay elsewhere.
    earlier = [
        {"capture_id": read_page_file(str(folder / name)).capture_id, "url": f"/moved/{name}"}
        | {"outcome": "unreadable", "problem": "earlier: no", "origin": "import", "batch_id": "import-0"}
        for name in ("upgraded.html", "junk.html")
    ]
    lake.append(RAW_PAGES, frame_of(lake.spark, earlier, RAW_PAGES.schema))
    run(folder)

    (folder / "again.html").write_bytes(served(site, paths[1]))
    write_warc(folder / "a.warc", [response(f"https://{SITE}{paths[2]}", served(site, paths[2]))])
    run(folder)
    assert sorted(map(tuple, lake.read(RAW_PAGES).select("outcome", "url").collect())) == [
        *sorted(("ok", f"https://{SITE}{path}") for path in paths),
        *(("unreadable", str(folder / name)) for name in ("junk.html", "twin.html")),
    ]
