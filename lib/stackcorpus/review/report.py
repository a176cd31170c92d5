"""The review report: the figures of a sample and its lake, then each post beside its source."""

from collections.abc import Mapping

from markupsafe import Markup

from stackcorpus.markdown import render
from stackcorpus.network.mathjax import delimiters_of
from stackcorpus.quality.html_page import html_page
from stackcorpus.quality.overview import overview_of_release
from stackcorpus.release.manifest import Manifest
from stackcorpus.review.cases import CASES
from stackcorpus.review.comparison import STATE_WORDS, Findings
from stackcorpus.review.safe_html import safe_html
from stackcorpus.review.sample import Sample
from stackcorpus.review.shown_posts import shown_posts

REPORT = "review.html"
AGAINST_API = "against_api"
SAMPLED_FROM = "sampled_from"  # Where a sample's manifest has the figures of the lake.


def case_counts(sample: Sample) -> dict[str, int]:
    counts = {name: sum(name in pick.cases for pick in sample.picks) for name in CASES}
    return {name: count for name, count in counts.items() if count}


def render_report(
    sample: Sample, manifest: Manifest, note: str = "", findings: Mapping[str, Findings] | None = None
) -> bytes:
    """`manifest` is that of the release which holds the sample's threads. Every figure comes from it."""
    math_sites = manifest["settings"].get("math_sites", ())

    def shown(html: str, site: str) -> Markup:
        return safe_html(html, site, delimiters_of(site, math_sites))

    context = {
        "sample": sample,
        "posts_of_threads": [shown_posts(sample, thread, findings or {}) for thread in sample.threads],
        "manifest": manifest,
        "release": overview_of_release(manifest),
        "lake": manifest.get(SAMPLED_FROM),
        "against_api": manifest.get(AGAINST_API),
        "state_words": STATE_WORDS,
        "note": note,
        "cases": CASES,
        "case_counts": case_counts(sample),
    }
    return html_page(
        __package__,
        "report.html",
        context,
        shown=shown,
        rendered=lambda markdown, site: shown(render(markdown, site, math_sites=math_sites), site),
    )
