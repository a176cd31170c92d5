from collections import Counter
from pathlib import Path

import pytest
from pydantic import ValidationError

from stackcorpus.cli.options import read_settings
from stackcorpus.release.collection import posts_of_thread
from stackcorpus.views.filters import drop_posts, reply_reason, thread_reason
from stackcorpus.views.settings import Recipe
from support.views import answer, comment, thread


@pytest.mark.parametrize(
    ("fields", "options", "reason"),
    [
        ({"tags": ["c"]}, {"tag": ["c++"]}, "tag"),
        ({}, {"since": "2020-01-02"}, "date"),
        ({}, {"until": "2019-12-31"}, "date"),
        ({}, {"license": ["cc-by-sa-4.0"]}, None),
        ({}, {"license": ["2.5", "CC BY-SA 3.0"]}, "license"),
        ({"user": -2}, {}, "bot"),
        ({"user": -1}, {}, None),
    ],
)
def test_questions(fields, options, reason):
    assert thread_reason(thread(**fields), Recipe(**options)) == reason


def test_licence_date_and_bot_apply_to_every_post():
    old, late = {"license": "CC BY-SA 3.0"}, {"day": "2023-01-01"}
    found = thread(
        answers=[
            answer(2, comments=[comment(20), comment(21, **old), comment(22, " ")]),
            answer(3, user=-2, comments=[comment(30)]),
            answer(4, **old),
            answer(5, **late),
        ],
        comments=[comment(10, user=-2), comment(11, **late)],
    )
    dropped = drop_posts(found, Recipe(license=[4], until="2022-11-30"), reply_reason)
    assert [post["link"].rpartition("/")[2] for _, post in posts_of_thread(found)] == ["1", "2", "20"]
    by_filter = {(kind, why): 1 for kind in ("answers", "comments") for why in ("bot", "license", "date")}
    assert Counter(dropped) == by_filter | {("comments", "empty"): 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"license": ["MIT"]}, "give 2.5, 3.0 or 4.0"),
        ({"since": "01/02/2024"}, "write it as 2022-11-30"),
        ({"since": "2024-01-02", "until": "2024-01-01"}, "later than --until"),
        ({"test_percent": 60, "validation_percent": 41}, "more than 100"),
        ({"view": ["chat"]}, "give pretrain, sft, preference, retrieval"),
        ({"skip_rule": ["banner"]}, "is no rule; give credential"),
        ({"min_margin": 0}, "greater than or equal to 1"),
    ],
)
def test_impossible_settings_are_refused(options, message):
    with pytest.raises(ValidationError, match=message):
        Recipe(**options)


def test_the_cluster_example_with_all_sites_serves_views():
    config = Path(__file__).parents[2] / "conf" / "cluster.toml"
    assert read_settings("views", ["release", "--out", "views", "--config", str(config)]).site == ()
