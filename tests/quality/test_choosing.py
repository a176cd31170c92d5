import pytest

from stackcorpus.quality.choosing import chosen
from stackcorpus.quality.gate import site_failures
from stackcorpus.quality.losses import loss_list
from stackcorpus.quality.settings import ValidateSettings
from stackcorpus.quality.survey import ships, take_survey
from support.threads import OTHER_SITE, SITE, frame, lost_row, partial_row, row, thread

META = "math.meta.stackexchange.com"


@pytest.fixture(scope="module")
def threads(spark):
    return frame(
        spark,
        [
            row(thread(1) | {"tags": ["python", "list"], "score": 5}),
            row(thread(2) | {"is_closed": True, "score": None}),
            row(thread(3, OTHER_SITE) | {"creation_date": "2022-11-30T00:00:00Z"}),
            row(thread(4, META)),
            partial_row(5),
            *(lost_row(100 + n, META) for n in range(20)),
            lost_row(None, None),
        ],
    )


@pytest.mark.parametrize(
    ("filters", "kept", "held_back"),
    [
        ({"meta": "exclude"}, [10, 20, 30], {"filtered": 1, "missing-answers": 1}),
        ({"exclude_site": [SITE], "until": "2022-11-29"}, [40], {"filtered": 4}),
        ({"tag": ["python"]}, [10], {"filtered": 4}),
        ({"closed": "exclude", "exclude_tag": ["list"]}, [30, 40], {"filtered": 2, "missing-answers": 1}),
        ({"site": [SITE], "min_score": 0}, [10], {"filtered": 1, "missing-answers": 1}),
    ],
)
def test_what_a_filter_drops_is_counted(threads, filters, kept, held_back):
    settings = ValidateSettings(lake="/lake", **filters)
    rows = chosen(threads, settings)
    survey = take_survey(rows, include_partial=False)
    ledger = survey.total.ledger()
    assert sorted(r.question_id for r in rows.where(ships(False)).select("question_id").collect()) == kept
    assert ledger["questions"]["held_back"] == held_back
    assert ledger["comments"]["held_back"]["filtered"] == 3 * held_back["filtered"]
    assert "ledger" not in [failure.check for failure in site_failures(survey, settings)]


def test_the_losses_of_a_site_that_is_left_out_neither_block_nor_are_listed(threads):
    def outcome(**filters):
        settings = ValidateSettings(lake="/lake", **filters)
        rows = chosen(threads, settings)
        listed = b"".join(b"".join(loss_list(rows, fate, False)) for fate in ("held_back", "quarantined"))
        return [f.check for f in site_failures(take_survey(rows, False), settings)], META.encode() in listed

    assert outcome() == (["quarantine"], True)
    assert outcome(meta="exclude") == ([], False)
