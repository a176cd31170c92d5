"""`sample --against-api`: asks the API for a sample's threads, and compares each post."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from stackcorpus.crawl.api.client import Api
from stackcorpus.model.arrow_rows import Row
from stackcorpus.pages import PageError, read_api_question
from stackcorpus.progress import report, step
from stackcorpus.release.collection import posts_of_thread
from stackcorpus.review.comparison import STATE_WORDS, Finding, Findings, State, compare_thread, state_of
from stackcorpus.review.sample import Sample
from stackcorpus.review.settings import SampleSettings


def compare_with_api(sample: Sample, api: Api, settings: SampleSettings) -> dict[str, Findings]:
    """The findings for each post, by its link. It takes one request for every hundred threads of a site."""
    by_site: dict[str, list[Row]] = defaultdict(list)
    for thread in sample.threads:
        by_site[thread["site"]].append(thread)
    found: dict[str, Findings] = {}
    with step("Comparing with the API"):
        for done, (site, threads) in enumerate(by_site.items(), 1):
            items = api.questions(site, [thread["question_id"] for thread in threads])
            by_id = {item.get("question_id"): item for item in items}
            for thread in threads:
                found |= _compare(sample, thread, by_id.get(thread["question_id"]), settings)
            report(done, len(by_site), "sites")
    return found


def _compare(sample: Sample, thread: Row, item: Row | None, settings: SampleSettings) -> dict[str, Findings]:
    try:
        live = read_api_question(item, thread["site"]).posts if item else []
    except PageError as error:
        return {
            post["link"]: {"post": Finding("not-compared", error.detail)}
            for _, post in posts_of_thread(thread)
        }
    return compare_thread(sample, thread, live, settings.math_sites)


def summary_of(findings: Mapping[str, Findings]) -> str:
    counts = ", ".join(f"{count:,} {STATE_WORDS[state]}" for state, count in count_states(findings).items())
    return f"Posts and comments against the API: {counts}."


def count_states(findings: Mapping[str, Findings]) -> dict[State, int]:
    counts = Counter(map(state_of, findings.values()))
    return {state: counts[state] for state in STATE_WORDS}
