import json

import pytest

from stackcorpus.quality import license_audit
from stackcorpus.quality.license_audit import audit_licenses, audit_lines, listing_only
from stackcorpus.spark.boundary import frame_of
from stackcorpus.tables import POST_SCHEMA
from support.threads import frame, row, thread

SITE = "cooking.stackexchange.com"


def post(number, stated, created, edited=None, written=None, **more):
    years = {"creation_date": created, "last_edit_date": edited, "last_content_edit_date": written}
    row = {
        "site": SITE,
        "kind": "answer",
        "post_id": number,
        "stated_license": stated and f"CC BY-SA {stated}",
    }
    return row | {name: year and f"{year}-01-01T00:00:00Z" for name, year in years.items()} | more


POSTS = [
    post(1, "3.0", 2012, written=2012),
    post(2, "4.0", 2012, edited=2020, written=2020),
    post(3, "3.0", 2012, edited=2020, written=2012),  # Retagged.
    post(4, "3.0", 2012, edited=2020, kind="question"),  # Likewise, but without a history to show it.
    post(1, "2.5", 2010, kind="comment", comment_id=9),
    post(5, None, 2012),
    post(6, "2.5", 2020, problem="bad-value: Score"),
]


@pytest.fixture(scope="module")
def audit(spark):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(license_audit, "MAX_LISTED", 2)
        return json.loads(json.dumps(audit_licenses(frame_of(spark, POSTS, POST_SCHEMA))))


def test_each_rule_is_scored_on_the_posts_that_it_applies_to(audit):
    scores = {
        group: [(score["agree"], score["tested"]) for score in rules.values()]
        for group, rules in audit["groups"].items()
    }
    assert scores == {
        "posts": [(3, 4), (2, 4), (3, 3)],
        "edited_in_another_era": [(2, 3), (1, 3), (2, 2)],
        "comments": [(1, 1), (1, 1), (0, 0)],
    }


def test_the_list_is_bounded_and_starts_with_the_misses_of_the_best_rule(audit):
    assert audit["disagreeing_posts"] == 3
    assert [(item["link"], item["wrong_rules"]) for item in audit["disagreements"]] == [
        (f"https://{SITE}/questions/4", {"last_edit": "CC BY-SA 4.0"}),
        (f"https://{SITE}/a/2", {"creation_date": "CC BY-SA 3.0"}),
    ]


def test_the_lines_give_shares_and_links(audit):
    lines = audit_lines(audit)
    assert "  creation date  66.66%  (2 of 3)" in lines
    assert f"  https://{SITE}/questions/4 states CC BY-SA 3.0; last edit gives CC BY-SA 4.0" in lines


def test_without_stated_licences_it_says_so(spark):
    audit = audit_licenses(frame_of(spark, [post(5, None, 2012)], POST_SCHEMA))
    assert audit_lines(audit) == [
        "No post states its licence, so there is nothing to test the rules against."
    ]


def test_only_posts_that_ship_are_linked(spark):
    def listed(question_id, link):
        return {"question_id": question_id, "link": f"https://{SITE}/{link}"}

    shipped = [listed(10, "questions/10"), listed(10, "a/12"), listed(10, "posts/comments/12")]
    gone = [
        listed(10, "a/13"),
        listed(20, "questions/20"),
        listed(20, "a/21"),
        listed(None, "posts/comments/5"),
    ]
    audit = listing_only({"disagreements": gone + shipped}, frame(spark, [row(thread(1, SITE))]))
    assert audit["disagreements"] == shipped
