from stackcorpus.review.sample import Sample

THREAD = {"site": "superuser.com", "question_id": 1, "source": "pages", "snapshot_date": "2024"}


def source_among(*copies):
    rows = [dict(zip(("source", "snapshot_date", "body_markdown", "body"), c, strict=True)) for c in copies]
    sample = Sample([], [], {("superuser.com", False, 2): rows}, {}, None)
    return sample.source_of(THREAD, {"answer_id": 2, "body_markdown": "*a*"})["body"]


def test_the_source_is_that_of_the_threads_own_copy():
    others = [("pages", "2026", "*a*", "<i>a</i>"), ("dump", "2024", "*a*", "<I>a</I>")]
    assert source_among(*others, ("pages", "2024", "*a*", "<em>a</em>")) == "<em>a</em>"


def test_a_further_page_is_captured_later_than_its_question():
    assert (
        source_among(("pages", "2026", "*b*", "<i>b</i>"), ("pages", "2025", "*a*", "<i>a</i>")) == "<i>a</i>"
    )
