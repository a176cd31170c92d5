"""Real dumps, against a second reading by an XML parser."""

import re
from collections import Counter
from xml.etree import ElementTree

import py7zr
import pytest

from stackcorpus.archives.discovery import find_inputs
from stackcorpus.archives.dump_posts import dump_posts
from stackcorpus.archives.dumps.importing import import_dumps
from stackcorpus.lake import Lake
from stackcorpus.stages.license import with_license
from stackcorpus.tables import RAW_DUMPS

WITH_HISTORY_AND_LICENCES = ("iota.", "chess.meta.", "french.meta.", "conlang.meta.")


@pytest.fixture(scope="module")
def readings(spark, real_data, tmp_path_factory):
    """Our posts, from dumps that state no licence, and the rows of the dumps as they were."""
    folder = tmp_path_factory.mktemp("real")
    rows = {}
    for archive in (real_data / "dumps").glob("*.7z"):
        with py7zr.SevenZipFile(archive) as packed:
            packed.extractall(folder / archive.stem)
        for file in (folder / archive.stem).glob("*.xml"):
            if file.stem in ("Posts", "Comments", "Users"):
                rows |= {
                    (archive.stem, file.stem, int(r.get("Id"))): r.attrib
                    for r in ElementTree.parse(file).getroot()
                }
            file.chmod(0o600)
            file.write_bytes(re.sub(rb' ContentLicense="[^"]*"', b"", file.read_bytes()))
    lake = Lake(spark, str(folder / "lake"))
    import_dumps(lake, find_inputs([str(folder)]).dumps)
    posts = with_license(dump_posts(lake.read(RAW_DUMPS))).toArrow().to_pylist()
    return [(post, rows[key_of(post)]) for post in posts], rows


def key_of(post):
    return post["site"], "Comments" if post["comment_id"] else "Posts", post["comment_id"] or post["post_id"]


def test_every_question_answer_and_comment_is_read_once_and_as_written(readings):
    pairs, rows = readings
    wanted = [key for key, row in rows.items() if key[1] == "Comments" or row.get("PostTypeId") in ("1", "2")]
    assert Counter(key_of(post) for post, _ in pairs) == Counter(wanted)
    for post, row in pairs:
        assert post["problem"] is None or post["problem"].startswith("not-in-a-thread")
        assert (post["body"], post["title"]) == (row.get("Body", row.get("Text")), row.get("Title"))
        assert (post["score"], post["creation_date"][:19]) == (int(row["Score"]), row["CreationDate"][:19])
        assert str(post["user_id"]) == row.get("OwnerUserId", row.get("UserId", "None"))
        if account := rows.get((post["site"], "Users", post["user_id"])):
            assert (post["author_name"], str(post["reputation"])) == (
                account["DisplayName"],
                account["Reputation"],
            )


def test_history_gives_the_licences_that_the_dumps_stated(readings):
    tested = [
        post["content_license"] == row["ContentLicense"]
        for post, row in readings[0]
        if post["site"].startswith(WITH_HISTORY_AND_LICENCES) and "ContentLicense" in row
    ]
    assert len(tested) > 1000
    assert sum(tested) / len(tested) >= 0.999
    assert "stated" not in {post["license_source"] for post, _ in readings[0]}
