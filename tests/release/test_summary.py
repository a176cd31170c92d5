from stackcorpus.release.card import thread_card
from stackcorpus.release.summary import loss_lines, summary_lines

CRAWLED = {
    "questions_stated": 1200,
    "questions_found": 1000,
    "shortfall": 200,
    "listing_finished": True,
    "threads_pending": 0,
    "failed_urls": {},
}


def test_a_crawls_shortfall_and_consent_reach_the_summary_and_the_card(release):
    consent = {"reference": "Letter `7`\n# <b>", "recorded_at": "2025-01-01T00:00:00Z", "sites": ["a.com"]}
    crawl = {"crawled": {"a.com": CRAWLED, "b.com": CRAWLED | {"shortfall": 0}}, "consents": [consent]}
    manifest = release.manifest | {"sources": release.manifest["sources"] | crawl}
    card = thread_card(manifest).decode()
    for text in ("\n".join(summary_lines(manifest, "out")), card):
        assert "a.com: found 1,000 of the 1,200 questions that its listing states, a shortfall of 200" in text
        assert "b.com" not in text
    assert "`Letter '7' # <b>`" in card


def test_the_card_says_when_pages_came_without_consent(release):
    def card(source):
        spans = {source: next(iter(release.manifest["sources"]["threads"].values()))}
        sources = release.manifest["sources"] | {"threads": spans, "consents": []}
        return thread_card(release.manifest | {"sources": sources})

    assert [b"No consent" in card(source) for source in ("pages", "api", "dump")] == [True, True, False]


def test_older_copies_are_not_reported_as_missing_threads():
    def entry(**held_back):
        return {"input": 9, "shipped": 9 - sum(held_back.values()), "held_back": held_back, "quarantined": {}}

    ledger = {"questions": entry(superseded=2), "answers": entry(forgotten=1), "comments": entry()}
    assert list(loss_lines(ledger)) == [
        "Held back: no thread.",
        "Also left out: 2 questions (2 superseded); 1 answer (1 forgotten).",
        "Quarantined: nothing.",
    ]
