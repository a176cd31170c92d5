"""One awkward dump, written in several ways, as several sites of one lake."""

import random
from itertools import count

import pytest

from stackcorpus.archives.discovery import find_inputs
from stackcorpus.archives.dump_posts import dump_posts, dump_sizes
from stackcorpus.archives.dumps.importing import import_dumps
from stackcorpus.archives.dumps.summary import dump_summary
from stackcorpus.lake import Lake
from stackcorpus.spark.boundary import spark_schema
from stackcorpus.tables import POST_SCHEMA, RAW_DUMPS
from support.archives import CREATED, SITE, answer, comment, question, user, write_archive, write_tables

_EVENT_IDS = count(1)


def guid(year):
    return f"{year:08}-aaaa-4000-8000-000000000000"


def event(post, kind, year, **more):
    row = {"Id": next(_EVENT_IDS), "PostHistoryTypeId": kind, "PostId": post, "RevisionGUID": guid(year)}
    return row | {"CreationDate": f"{year}-01-01T00:00:00.000", "UserId": 7} | more


def rollback(post, kind, year, to):
    return event(post, kind, year, Comment=f"Rollback to [{guid(to).upper()}] - Edit approval overridden")


def link(post, original, kind=3):
    return {
        "Id": post,
        "CreationDate": CREATED,
        "PostId": post,
        "RelatedPostId": original,
        "LinkTypeId": kind,
    }


CLOSED = {"ClosedDate": "2015-01-01T00:00:00.000"}
EDITS = {
    20: ([], 2010),
    21: ([event(21, 5, 2012), event(21, 4, 2019)], 2019),
    22: ([event(22, 6, 2019), rollback(22, 9, 2020, to=2010)], 2010),
    23: ([event(23, 5, 2012), event(23, 5, 2019, UserId=-1)], 2012),
    24: ([event(24, 5, 2019, UserId=None)], 2019),
    25: ([event(25, 5, 2012), event(25, 5, 2019), rollback(25, 8, 2020, to=2012)], 2012),
    26: ([event(26, 5, 2012), event(26, 6, 2018), event(26, 5, 2019), rollback(26, 8, 2020, to=2018)], 2012),
    27: (
        [event(27, 5, 2012), rollback(27, 8, 2013, 2010), event(27, 5, 2019), rollback(27, 7, 2020, 2013)],
        2010,
    ),
    28: ([event(28, 5, 2012), rollback(28, 8, 2013, to=2010), event(28, 5, 2019)], 2019),
}
TABLES = {
    "Posts": [
        question(
            1, Title="vector<int> & co", Tags="<c++><.net>", AcceptedAnswerId=2, AnswerCount=2, ViewCount=9
        ),
        answer(2, 1, OwnerDisplayName="Old Name", CommunityOwnedDate=CREATED, ContentLicense="CC BY-SA 3.0"),
        answer(3, 1, OwnerUserId=None, OwnerDisplayName="user404"),
        answer(4, 1, DeletionDate=CREATED),
        question(5, PostTypeId=5),
        question(6, Score="?"),
        answer(7, 1, Body="first"),
        answer(7, 1, Body="second", LastEditDate="2011-01-01T00:00:00.000"),
        question(1000000001),
        "<row",
        *(question(number, **CLOSED) for number in (10, 11, 12)),
        *(question(number) for number in (13, 14, *EDITS)),
    ],
    "Comments": [comment(n, post, UserId=8, Text="<div> *a*") for n, post in enumerate([1, 2, 4, 5, 99], 1)],
    "Users": [user(7), user(8, DisplayName="Other Sample", Reputation=5), user("x")],
    "PostHistory": [
        event(10, 10, 2013, Comment="102"),
        event(10, 11, 2014),
        event(10, 10, 2015, Comment="101", Text='{"OriginalQuestionIds":[13]}'),
        event(11, 10, 2015, Comment="1", Text='{"OriginalQuestionIds":[14,13]}'),
        event(12, 10, 2015, Comment="20"),
        *(event(13, kind, year) for year, kind in enumerate([10, 11, 14, 15, 19, 20], 2011)),
        *(event(14, kind, year) for year, kind in enumerate([14, 15, 14, 19], 2011)),
        *(row for post, (edits, _) in EDITS.items() for row in (event(post, 2, 2010), *edits)),
    ],
    "PostLinks": [link(10, 14), link(10, 1), link(10, 12, kind=1), link(13, 1)],
}


@pytest.fixture(scope="module")
def imported(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dumps")
    write_tables(folder / SITE, **TABLES)
    shuffled = {name: random.Random(1).sample(rows, len(rows)) for name, rows in TABLES.items()}
    write_archive(folder / "shuffled.stackexchange.com.7z", **shuffled)
    write_tables(folder / "wide.stackexchange.com", "utf-16", "\n", **TABLES)
    piped = [TABLES["Posts"][0] | {"Tags": "|c++|.net|"}, *TABLES["Posts"][1:]]
    write_tables(folder / "piped.stackexchange.com", **TABLES | {"Posts": piped})
    write_tables(folder / "bare.stackexchange.com", Posts=TABLES["Posts"])
    lake = Lake(spark, str(folder / "lake"))
    import_dumps(lake, find_inputs([str(folder)]).dumps, task_bytes=8000)
    return lake


@pytest.fixture(scope="module")
def by_site(imported):
    posts = dump_posts(imported.read(RAW_DUMPS))
    assert posts.dtypes == [(f.name, f.dataType.simpleString()) for f in spark_schema(POST_SCHEMA)]
    sites = {}
    for row in posts.toArrow().to_pylist():
        sites.setdefault(row.pop("site").split(".")[0], []).append(row)
    return sites


@pytest.fixture
def find(by_site):
    def fields(number, *names, site="cooking", id_name="post_id"):
        rows = [
            r for r in by_site[site] if r[id_name] == number and (id_name != "post_id" or not r["comment_id"])
        ]
        return [min(rows, key=lambda row: bool(row["problem"]))[name] for name in names]

    return fields


@pytest.mark.parametrize("site", ["shuffled", "wide", "piped"])
def test_order_encoding_and_the_spelling_of_tags_change_nothing(by_site, site):
    same, other = (
        sorted(str(row | {"batch_id": None}) for row in by_site[name]) for name in ("cooking", site)
    )
    assert same == other


def test_a_question_has_its_own_fields_and_the_dumps_date(find):
    assert find(1, "kind", "title", "tags") == ["question", "vector<int> & co", ["c++", ".net"]]
    assert find(1, "accepted_answer_id", "answers_total", "view_count", "view_count_is_exact") == [
        2,
        2,
        9,
        True,
    ]
    assert find(1, "creation_date", "snapshot_date") == ["2010-01-02T03:04:05Z", "2020-01-01T00:00:00Z"]
    assert find(2, "question_id", "is_community_wiki", "stated_license", "tags") == [
        1,
        True,
        "CC BY-SA 3.0",
        None,
    ]


def test_authors_come_from_users_and_none_is_deleted_for_want_of_that_table(find):
    author = ("user_id", "author_name", "reputation")
    assert find(2, *author) == [7, "Sample User", 101]
    assert find(3, *author) == [None, "user404", None]
    assert find(2, *author, "question_id", "body", id_name="comment_id") == [
        8,
        "Other Sample",
        5,
        1,
        "<div> *a*",
    ]
    assert find(1, *author, site="bare") == [7, None, None]


def test_the_last_closure_counts_and_links_outrank_the_originals_that_it_named(find):
    closure = ("is_closed", "closed_reason", "duplicate_of")
    assert find(10, *closure, "closed_date") == [True, "duplicate", [1, 14], "2015-01-01T00:00:00Z"]
    assert find(11, *closure) == [True, "duplicate", [13, 14]]
    assert find(12, *closure) == [True, "other", []]
    assert find(13, *closure) == [False, None, []]
    assert find(10, *closure, site="bare") == [True, None, []]


def test_locks_and_protections_can_end_and_are_unknown_without_history(find):
    states = ("is_locked", "locked_date", "is_protected", "protected_date")
    assert find(13, *states) == find(1, *states) == [False, None, False, None]
    assert find(14, *states) == [True, "2013-01-01T00:00:00Z", True, "2014-01-01T00:00:00Z"]
    assert find(14, *states, "last_content_edit_date", site="bare") == [None] * 5


@pytest.mark.parametrize("post", EDITS)
def test_the_licensed_revision_is_the_last_that_a_person_wrote_or_restored(find, post):
    assert find(post, "last_content_edit_date") == [f"{EDITS[post][1]}-01-01T00:00:00Z"]


def test_every_row_that_cannot_ship_says_why(by_site, find):
    problems = [
        (row["problem"].partition(":")[0], row["kind"], row["question_id"])
        for row in by_site["cooking"]
        if row["problem"]
    ]
    assert sorted(problems, key=str) == [
        ("bad-value", "question", 6),
        ("bad-value", None, None),
        ("deleted-post", "answer", 1),
        ("deleted-post", "comment", 1),
        ("malformed-row", None, None),
        ("not-in-a-thread", "comment", None),
        ("planted-post", "question", 1000000001),
        ("repeated-id", "answer", 1),
    ]
    assert find(7, "body") == ["second"]
    assert find(5, "post_id", "question_id", "problem", id_name="comment_id") == [99, None, None]


def test_the_notes_foretell_the_rows_and_name_the_missing_tables(imported, by_site):
    assert dump_sizes(imported) == {rows[0]["batch_id"]: len(rows) for rows in by_site.values()}
    bare, full, *_ = dump_summary(imported)
    assert list(bare["missing_tables"]) == ["Comments", "Users", "PostHistory", "PostLinks"]
    assert (full["site"], full["missing_tables"]) == (SITE, {})
    assert full["rows"] == {name: len(rows) for name, rows in TABLES.items()}
