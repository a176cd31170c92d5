import json

import pytest

from support.archives import CREATED, answer, comment, question, raw_rows, user, write_tables


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (question(2, Score="many"), "bad-value: a row of Posts: Score cannot be read"),
        (question(2, CreationDate="2010-13-01T00:00:00"), "bad-value: a row of Posts: CreationDate"),
        (question(2, Body=None), "missing-field: a row of Posts: it has no Body"),
        (question(2, Title=None), "missing-field: a row of Posts: it has no Title"),
        (answer(2, None), "missing-field: a row of Posts: it has no ParentId"),
        (question(2, DeletionDate=CREATED), "deleted-post"),
        (question(1000000001, OwnerUserId=-1), "planted-post"),
        (answer(1000000010, 1), "planted-post"),
        ('<row Id="2" PostTypeId="1" Body="Why', "malformed-row"),
    ],
)
def test_a_bad_row_is_named_and_keeps_its_ids_but_no_words(tmp_path, row, problem):
    before, bad, after = raw_rows(write_tables(tmp_path, Posts=[question(1), row, question(3)]))
    assert bad["problem"].startswith(problem)
    assert bad.keys() >= {"id", "type_id"}
    assert not bad.keys() & {"body", "title", "user_name"}
    assert "problem" not in before | after


def test_empty_numbers_and_comments_are_no_fault(tmp_path):
    posts, comments = (
        [question(1, OwnerUserId="", ViewCount="")],
        [comment(1, 1, Text=""), comment(2, 1, Text=None)],
    )
    rows = raw_rows(write_tables(tmp_path, Posts=posts, Comments=comments))
    assert [row.get("problem") for row in rows] == [None] * 3


def test_nothing_private_or_unused_is_kept(tmp_path):
    private = dict.fromkeys(["AboutMe", "EmailHash", "Location", "WebsiteUrl", "ProfileImageUrl"], "private")
    event = {"Id": 1, "PostId": 1, "CreationDate": CREATED, "UserDisplayName": "private", "Text": "private"}
    closure = '{"OriginalQuestionIds":[3,4],"Voters":[{"Id":5,"DisplayName":"private"}]}'
    history = [
        event | {"PostHistoryTypeId": 5, "Comment": "private"},
        event | {"PostHistoryTypeId": 8, "Comment": "private"},
        event | {"PostHistoryTypeId": 10, "Comment": "101", "Text": closure},
        event | {"PostHistoryTypeId": 25},
    ]
    wiki = question(1, PostTypeId=5, Body="private", Title="private")
    rows = raw_rows(write_tables(tmp_path, Users=[user(7, **private)], PostHistory=history, Posts=[wiki]))
    assert "private" not in str(rows)
    assert [(row.get("type_id"), row.get("originals")) for row in rows] == [
        *[(5, None), (8, None), (10, "3,4")],
        *[(5, None), (None, None)],
    ]


def test_the_note_counts_rows_and_dates_the_table_by_its_sound_ones(tmp_path):
    posts = [
        question(1, LastEditDate="2015-01-01T00:00:00.000"),
        question(2, PostTypeId=4),
        question(1000000001, CreationDate="2025-06-30T00:00:00.000"),
    ]
    (note,) = (json.loads(row["note"]) for row in raw_rows(write_tables(tmp_path, Posts=posts), notes=True))
    assert [note[key] for key in ("rows", "posts", "bad_rows", "newest")] == [3, 2, 1, "2015-01-01T00:00:00Z"]
