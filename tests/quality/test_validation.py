"""Every promise is broken in a thread of its own, and all of them are validated in one run."""

import json
from pathlib import Path

import pytest

from stackcorpus.errors import UsageError
from stackcorpus.quality.promises import PROMISES, SUITES
from stackcorpus.quality.settings import ValidateSettings
from stackcorpus.quality.suites import own_expectations
from stackcorpus.quality.validation import validate
from support.browser import chromium
from support.reports import WIDTHS, assert_figures_are, offline_page
from support.threads import OTHER_SITE, SITE, frame, lost_row, partial_row, row, thread

EXAMPLE = Path(__file__).parents[2] / "conf" / "expectations.toml"
FURTHER_MATH_SITE = "cooking.stackexchange.com"
ARTIFACT = "See [the docs]([docs](https://example.com/docs))."
NO_PROFILE = {"name": "Sample User", "url": None}
NO_ACCOUNT = {"user_id": None, "display_name": "[deleted]", "reputation": None}
# For each promise, the changes to a post that break it and no other.
BREACHES = {
    "required_fields": [{"body_markdown": None}],
    "link": [{"link": None}, {"link": "https://stackoverflow.com/a/1"}],
    "license": [
        {"content_license": None},
        {"content_license": "MIT", "license_source": "stated"},
        {"license_source": "guessed"},
    ],
    "derived_license": [
        {"content_license": "CC BY-SA 4.0"},
        {"content_license": "CC BY-SA 2.5", "license_source": "history"},
    ],
    "attribution": [
        {"attribution": NO_PROFILE},
        {"attribution": {"name": None, "url": f"https://{SITE}/users/7"}},
        {"owner": NO_ACCOUNT},
        {"owner": NO_ACCOUNT, "attribution": None},
    ],
    "deleted_user": [
        {"owner": NO_ACCOUNT | {"display_name": "Sample User"}, "attribution": NO_PROFILE},
        {"owner": NO_ACCOUNT | {"reputation": 1}, "attribution": NO_PROFILE},
    ],
    "utc_times": [
        {"creation_date": None},
        {"creation_date": "2012-06-27T15:51:36+02:00"},
        {"creation_date": "2012-16-27T13:51:36Z"},
    ],
    "no_link_artifact": [{"body_markdown": ARTIFACT}],
    "edit_order": [{"last_edit_date": "2012-06-27T13:51:35Z"}],
    "comments_counted": [{"comments": []}, {"comments_total": 0}],
    "comments_complete": [{"comments_total": 2}],
    "answers_counted": [{"answer_count": 3}, {"answer_count": 3, "answers_total": 3, "answers_included": 3}],
    "answers_complete": [{"answer_count": 3, "answers_total": 3}],
    "accepted_answer": [{"accepted_answer_id": None}, {"accepted_answer_id": 5}],
    "is_answered": [{"is_answered": False}],
}
NO_POSTS = {"answers": [], "answer_count": 0, "answers_total": 0, "answers_included": 0}
NO_POSTS |= {"accepted_answer_id": None, "is_answered": False}
NO_POSTS |= {"comments": [], "comments_total": 0, "comments_included": 0}
# What real dumps and pages hold, and must pass.
HARMLESS = [
    {"owner": NO_ACCOUNT, "attribution": NO_PROFILE},
    {"owner": NO_ACCOUNT, "attribution": {"name": None, "url": None}},
    {
        "owner": {"user_id": -1, "display_name": None, "reputation": None},
        "attribution": {"name": None, "url": f"https://{SITE}/users/-1"},
    },
    {"content_license": "CC BY-SA 2.5", "license_source": "stated"},
    {"content_license": "CC BY-SA 4.0", "license_source": "history"},
    {"body_markdown": f"`{ARTIFACT}`\n\n```\n{ARTIFACT}\n```"},
    {"body_markdown": "[![a picture](https://example.com/a.png)](https://example.com/a.png)"},
    {"body_markdown": "", "score": None},
]
OWN = """
[[answers]]
type = "expect_column_values_to_be_between"
column = "score"
max_value = 100
[[threads]]
type = "expect_column_values_to_not_be_null"
column = "no_such_column"
"""


def post_in(record, suite):
    answer = record["answers"][-1]
    return {"threads": record, "answers": answer, "comments": answer["comments"][0]}[suite]


def planted():
    """The rows, and for each promise the links of the threads that break it."""
    records, expected = [], {name: set() for name in PROMISES}

    def plant(suite, change, promise=None):
        record = thread(len(records) + 1)
        if promise:
            expected[f"{suite}.{promise}"].add(record["link"])
        post_in(record, suite).update(change)
        records.append(record)

    for suite in SUITES:
        for change in HARMLESS:
            plant(suite, change)
        for promise, changes in BREACHES.items():
            for change in changes if f"{suite}.{promise}" in PROMISES else ():
                plant(suite, change, promise)
    plant("threads", NO_POSTS | {"is_answered": True}, "is_answered")
    plant("threads", {"closed_reason": "spite"}, "required_fields")
    plant("threads", {"closed_date": "yesterday"}, "utc_times")
    plant("answers", {"is_accepted": True})
    expected["threads.accepted_answer"].add(records[-1]["link"])
    plant("threads", NO_POSTS, "unique_id")
    records.append(records[-1])
    for suite, key, path in (("answers", "answer_id", "a"), ("comments", "comment_id", "posts/comments")):
        for _ in range(2):
            plant(suite, {key: 99_999, "link": f"https://{SITE}/{path}/99999"}, "unique_id")

    odd_score = thread(900)
    odd_score["answers"][1]["score"] = 101
    in_math = thread(1, OTHER_SITE, "$f[x]([a](b))$")  # Its ids are taken, but on another site.
    in_further_math = thread(1, FURTHER_MATH_SITE, "$f[x]([a](b))$")
    altered = {"checked": 6, "check_failed": 5, "sampled": 6, "sample_failed": 5}
    rows = [*map(row, [*records, odd_score, in_math, in_further_math]), row(thread(901), fidelity=altered)]
    return [*rows, partial_row(902), *(lost_row(1000 + n) for n in range(20)), lost_row(None, None)], expected


@pytest.fixture(scope="module")
def validation(spark, tmp_path_factory):
    folder = tmp_path_factory.mktemp("validation")
    (folder / "own.toml").write_text(EXAMPLE.read_text() + OWN)
    settings = ValidateSettings(
        lake=folder, expectations=folder / "own.toml", max_altered=0.001, waive=["answers.edit_order"]
    )
    return validate(frame(spark, planted()[0]), settings, [FURTHER_MATH_SITE])


@pytest.fixture(scope="module")
def failures(validation):
    return {failure.check: failure for failure in (*validation.failures, *validation.waived)}


@pytest.mark.parametrize("name", PROMISES)
def test_a_promise_fails_for_just_the_threads_that_break_it(failures, name):
    assert {link.split()[0] for link in failures[name].links} == planted()[1][name]
    assert failures[name].links[0] in str(failures[name])


def test_a_failure_also_links_to_the_answer_or_comment(failures):
    assert failures["answers.unique_id"].links[0].endswith(f"(https://{SITE}/a/99999)")
    assert failures["comments.unique_id"].links[0].endswith(f"(https://{SITE}/posts/comments/99999)")


@pytest.mark.parametrize("name", ["threads.code_and_math", "threads.round_trip"])
def test_a_fidelity_rate_over_its_limit_names_the_thread_and_the_setting(failures, name):
    assert failures[name].links == [f"https://{SITE}/questions/9010"]
    assert "--max-altered 0.0" in str(failures[name])


def test_a_users_expectation_names_the_post(failures):
    assert failures["answers.own_2"].links == [f"https://{SITE}/a/9002"]


def test_an_expectation_that_raises_fails(failures):
    assert "could not be checked" in failures["threads.own_2"].message
    assert "no_such_column" in failures["threads.own_2"].message


def test_nothing_else_fails(validation, failures):
    others = {"threads.code_and_math", "threads.round_trip", "answers.own_2", "threads.own_2", "quarantine"}
    assert failures.keys() - PROMISES.keys() == others
    assert {"threads.own_1", "answers.own_1", "comments.own_1"} < validation.outcome.results.keys()


def test_a_waived_check_does_not_block_but_is_recorded(validation):
    assert "answers.edit_order" not in [failure.check for failure in validation.failures]
    assert validation.figures()["waived"] == ["answers.edit_order"]


@pytest.mark.parametrize("width", WIDTHS)
def test_the_page_of_a_blocked_export_names_what_failed_and_what_was_waived(validation, failures, width):
    path = Path(str(validation.leave_report()))
    with chromium() as browser, offline_page(browser, path, width) as page:
        verdict = page.inner_text("#verdict")
        assert verdict.startswith(f"Blocked: {len(failures) - 1} checks failed")
        assert "Waived answers.edit_order" in verdict
        assert failures["answers.own_2"].links[0] in verdict
        cells = page.locator("[data-check]").evaluate_all("all => all.map(r => r.innerText.split('\\t'))")
        results = {name: result for result, name, *_ in cells}
        assert results.keys() >= validation.outcome.results.keys()
        assert {name for name, result in results.items() if result in ("failed", "waived")} == failures.keys()
        assert_figures_are(page.locator("#overview"), json.loads((path.parent / "report.json").read_text()))


def test_the_refusal_says_where_the_report_is(validation, failures, caplog):
    page = validation.leave_report()
    assert "Traceback" not in caplog.text
    refusal = validation.refusal(page)
    assert refusal.exit_status == 1
    assert str(page) in str(refusal)
    folder = Path(str(page)).parent
    assert json.loads((folder / "report.json").read_text())["passed"] is False
    for suite in SUITES:
        results = next(folder.glob(f"validations/{suite}/**/*.html"))
        assert results.relative_to(folder).as_posix() in (folder / "data-docs.html").read_text()
        assert failures[f"{suite}.link"].links[0] in results.read_text()
    assert len((folder / "quarantined.csv").read_text().splitlines()) == 1 + 21


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[threads]]\ntype = "expect_nothing"', "expect_nothing"),
        ('[[threads]]\ntype = "expect_column_values_to_not_be_null"', "column"),
    ],
)
def test_a_mistaken_expectation_is_a_usage_error(tmp_path, text, cause):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        own_expectations(tmp_path / "own.toml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[posts]]", r"\[\[threads\]\]"),
        ("[threads]", r"\[\[threads\]\]"),
        ("[[threads]]", "type"),
        ("=", "TOML"),
    ],
)
def test_a_mistaken_file_is_refused_with_the_settings(tmp_path, text, cause):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(ValueError, match=cause):
        ValidateSettings(lake=tmp_path, expectations=tmp_path / "own.toml")


@pytest.mark.parametrize("name", ["answers.license", "edit_order"])
def test_a_licence_or_an_unknown_check_cannot_be_waived(tmp_path, name):
    with pytest.raises(ValueError, match="no check that can be waived"):
        ValidateSettings(lake=tmp_path, waive=[name])
