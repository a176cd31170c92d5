import json
import re
from typing import get_args

import pytest

from stackcorpus.pages.model import Reason
from stackcorpus.quality.choosing import FILTERED, OWN_STEP
from stackcorpus.quality.reasons import meaning_of
from stackcorpus.release.summary import PARTIAL_REASONS
from support.browser import chromium
from support.reports import WIDTHS, assert_figures_are, offline_page, release_figures


@pytest.mark.parametrize("width", WIDTHS)
def test_a_releases_page_needs_no_network_and_agrees_with_its_manifest(release, width):
    folder = release.out / "quality"
    checks = json.loads((folder / "report.json").read_text())["checks"]
    with chromium() as browser, offline_page(browser, folder / "index.html", width) as page:
        assert page.locator("#verdict").inner_text() == "Every check passed."
        assert_figures_are(page.locator("#overview"), release_figures(release.manifest))
        assert "1 question held back as forgotten\nIt was removed on request." in page.inner_text(".losses")
        rows = dict(
            page.locator("[data-check]").evaluate_all("all => all.map(r => [r.dataset.check, r.innerText])")
        )
        assert list(rows) == [*checks, "ledger", "quarantine", "empty_field", "shrinkage"]
        assert f"{len(checks)} of {len(checks)} checks passed" in page.inner_text("#checks")
        covered = {"threads.link": "27 threads", "answers.link": "54 answers", "comments.link": "81 comments"}
        for name, words in (covered | {"quarantine": "2 sites", "threads.round_trip": "28 bodies"}).items():
            assert rows[name].startswith("passed")
            assert rows[name].endswith(words)
        assert rows["shrinkage"].startswith("nothing to check")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        links = page.locator("a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
        assert all((folder / link).is_file() for link in links)


def test_data_docs_have_real_counts(release):
    pages = "".join(path.read_text() for path in release.out.glob("quality/validations/**/*.html"))
    assert "Holds; answers checked: 54" in pages
    assert not re.search("% (not )?null", pages)


def test_every_reason_of_ours_has_a_meaning():
    assert all(map(meaning_of, [*get_args(Reason), *PARTIAL_REASONS, FILTERED, OWN_STEP]))
    assert "tag wiki" in meaning_of("not-in-a-thread")
