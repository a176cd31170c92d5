import pytest

from stackcorpus.release.filters import Filters, Question, filter_reason, site_reason
from support.views import SITE, thread


@pytest.mark.parametrize(
    ("site", "options", "reason"),
    [
        (SITE, {"site": ["https://SuperUser.com/"]}, None),
        ("meta.superuser.com", {"site": [SITE]}, "site"),
        ("materials.stackexchange.com", {"site": ["materials.stackexchange.com"]}, None),
        (SITE, {"site": ["all"]}, None),
        (SITE, {"site": ["ALL", "askubuntu.com"], "meta": "only"}, "meta"),
        (SITE, {"exclude_site": [SITE]}, "site"),
        ("dba.meta.stackexchange.com", {}, None),
        ("dba.meta.stackexchange.com", {"meta": "exclude"}, "meta"),
        (SITE, {"meta": "only"}, "meta"),
    ],
)
def test_sites(site, options, reason):
    assert site_reason(site, Filters(**options)) == reason
    assert filter_reason(thread(site=site), Filters(**options)) == reason


@pytest.mark.parametrize(
    ("fields", "options", "reason"),
    [
        ({"score": -9, "is_closed": True}, {}, None),
        ({"tags": ["c++", "io"]}, {"tag": ["C++,rust"]}, None),
        ({"tags": ["c"]}, {"tag": ["c++"]}, "tag"),
        ({"tags": ["c", "io"]}, {"tag": ["c"], "exclude_tag": ["[io]"]}, "tag"),
        ({"is_closed": True}, {"closed": "exclude"}, "closed"),
        ({"is_closed": None}, {"closed": "only"}, "closed"),
        ({"score": 0}, {"min_score": 0}, None),
        ({"score": -1}, {"min_score": 0}, "score"),
        ({"score": None}, {"min_score": 0}, "score"),
        ({}, {"since": "2020-01-01", "until": "2020-01-01"}, None),
        ({}, {"since": "2020-01-02"}, "date"),
        ({}, {"until": "2019-12-31"}, "date"),
    ],
)
def test_questions(fields, options, reason):
    narrow = {name: thread(**fields)[name] for name in Question.__annotations__}
    assert filter_reason(narrow, Filters(**options)) == reason
