import json
import re
from collections import Counter

import pytest
import requests

from stackcorpus.cli import main
from stackcorpus.demo.content import LONG_THREAD
from stackcorpus.errors import UsageError
from stackcorpus.review.cases import cases_of_thread
from stackcorpus.review.picking import find_candidates, pick
from stackcorpus.review.sample import draw_sample
from stackcorpus.review.settings import SampleSettings
from stackcorpus.tables import THREADS
from support.browser import chromium
from support.reports import CLIPPED, SCROLLING, WIDTHS, assert_figures_are, offline_page, release_figures
from support.review import HOSTILE, SITE, WITH_FORGOTTEN, review_lake, shipped_threads, watcher
from support.views import write_release

VECTOR = ("stackoverflow.com", 900000100)


@pytest.fixture(scope="module")
def release(spark, tmp_path_factory):
    """Every thread, capped, straight after `import`."""
    out = tmp_path_factory.mktemp("sample") / "out"
    lake = review_lake(spark, tmp_path_factory, assembled=False)
    main(["sample", "--lake", lake.location, "--out", str(out), "--max-answers", "3", "--max-comments", "4"])
    return out


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser, release, request):
    with offline_page(browser, release / "review.html", getattr(request, "param", WIDTHS[0])) as opened:
        yield opened


at_both_widths = pytest.mark.parametrize("page", WIDTHS, indirect=True)


def is_at_the_top(page, locator):
    """Just under the bars that stay in view, and not behind them."""
    box = locator.bounding_box()
    on_top = "(e, p) => e.contains(document.elementFromPoint(p.x + 30, p.y + 5))"
    return 0 < box["y"] < 200 and locator.evaluate(on_top, box)


def thread_in(page, site, question_id):
    thread = page.locator(f'[id="{site}-{question_id}"]')
    thread.locator("summary").click()
    return thread


def test_a_sample_is_a_release_that_verifies(release, capsys):
    main(["verify", str(release)])
    assert "39 records" in capsys.readouterr().out
    assert "This is a sample" in (release / "README.md").read_text()


def test_caps_show_in_the_counts_and_the_ledger(release):
    threads = shipped_threads(release)
    long, vector = threads[LONG_THREAD], threads[VECTOR]
    assert (long["answers_total"], long["answers_included"], len(long["answers"])) == (105, 3, 3)
    assert (vector["comments_total"], vector["comments_included"], len(vector["comments"])) == (7, 4, 4)
    assert [(a["comments_total"], a["comments_included"]) for a in vector["answers"]] == [(6, 4), (0, 0)]
    ledger = json.loads((release / "manifest.json").read_text())["ledger"]
    assert ledger["answers"]["held_back"] == {"capped": 102, "forgotten": 1}


def test_each_thread_has_its_cases_and_its_reason(release):
    picks = {
        (p["site"], p["question_id"]): p for p in json.loads((release / "sample.json").read_text())["threads"]
    }
    assert picks.keys() == shipped_threads(release).keys()
    assert picks[LONG_THREAD]["why"] == "Picked because no thread has more answers."
    assert all(p["picked_for"] in (*p["cases"], "random") for p in picks.values())
    expected = {
        VECTOR: "hidden-comments code table deleted-user cc-by-sa-2.5 cc-by-sa-4.0 relicensed",
        ("stackoverflow.com", 900000200): "closed cc-by-sa-4.0 duplicate unanswered",
        ("stackoverflow.com", 900000300): "code cc-by-sa-3.0",  # Its dollar signs are no math.
        ("math.stackexchange.com", 900000100): "math cc-by-sa-3.0 cc-by-sa-4.0 spoiler",
        (SITE, HOSTILE): "code cc-by-sa-4.0 image unanswered",  # The table in its code is no table.
        (SITE, 900000100): "deleted-user cc-by-sa-2.5 cc-by-sa-3.0 community-wiki",
    }
    assert {key: " ".join(picks[key]["cases"]) for key in expected} == expected


def test_the_seed_decides_and_the_partitioning_does_not(spark, tmp_path_factory):
    threads = review_lake(spark, tmp_path_factory, assembled=True).read(THREADS)
    cases = cases_of_thread(["math.stackexchange.com"], ())
    first, again, other = (
        pick(find_candidates(rows, cases, 12, seed), 12)
        for rows, seed in [(threads, 1), (threads.repartition(3), 1), (threads, 2)]
    )
    assert first == again != other
    assert len(first) == 12
    assert len(Counter(p.site for p in first)) == 3


def test_a_site_that_the_lake_lacks_is_named(spark, tmp_path_factory, tmp_path):
    lake = review_lake(spark, tmp_path_factory, assembled=True)
    with pytest.raises(UsageError, match=r"nothing of superuser\.com"):
        draw_sample(lake, SampleSettings(lake=lake.location, out=tmp_path, site=["superuser.com"]))


def test_a_sample_never_replaces_a_full_release(tmp_path, capsys):
    write_release(tmp_path, [])
    (tmp_path / "lake" / "raw_pages").mkdir(parents=True)
    with pytest.raises(SystemExit, match="2"):
        main(["sample", "--lake", str(tmp_path / "lake"), "--out", str(tmp_path), "--overwrite"])
    assert "holds a full release" in capsys.readouterr().err


def test_what_was_forgotten_is_in_no_file(release, page):
    everything = b"".join(path.read_bytes() for path in release.rglob("*") if path.is_file())
    assert b"Use less salt" in everything
    assert b"Leaver" not in everything
    assert b"regretted" not in everything
    assert thread_in(page, SITE, WITH_FORGOTTEN).locator(".withheld").count() == 1
    assert page.locator(".withheld").count() == 1


def test_source_markdown_and_rendering_stand_side_by_side(page):
    question = thread_in(page, *VECTOR).locator("article").first
    source, markdown, rendered = panes = question.locator(".panes > div").all()
    assert "#include &lt;vector&gt;" in source.inner_text()
    assert "```cpp\n#include <vector>" in markdown.inner_text()
    assert rendered.locator("pre").inner_text().startswith("#include <vector>")
    boxes = [pane.bounding_box() for pane in panes]
    assert boxes[0]["x"] < boxes[1]["x"] < boxes[2]["x"]
    assert len({box["y"] for box in boxes}) == 1
    assert (
        question.locator(".live a").get_attribute("href") == "https://stackoverflow.com/questions/900000100"
    )
    assert "4 of 7 comments" in question.inner_text()
    page.check("#render-source")
    assert "#include <vector>" in source.inner_text()


@at_both_widths
def test_every_figure_is_in_the_manifest_and_says_what_it_covers(page, release):
    manifest = json.loads((release / "manifest.json").read_text())
    lake = manifest["sampled_from"]
    assert_figures_are(page.locator("#release"), release_figures(manifest))
    assert_figures_are(page.locator("#lake"), lake)
    assert lake["ledger"]["answers"]["shipped"] == manifest["ledger"]["answers"]["shipped"] + 102
    assert sum(lake["licenses"]["comments"].values()) == lake["ledger"]["comments"]["shipped"]
    assert "--include-partial is off" in page.inner_text("#lake .covers")
    assert "1 answer held back as forgotten" in page.inner_text("#lake .losses")
    for chart, name in zip(page.locator("svg").all(), ("threads_by_year", "threads_by_answers"), strict=True):
        bars = re.findall(r"(\S+): (\d+)", chart.get_attribute("aria-label"))
        assert {label: int(count) for label, count in bars} == lake[name]
    checks, partial = manifest["quality"]["expectations"], manifest["partial_threads"]
    assert page.inner_text("#checks summary") == (
        f"{checks} of {checks} checks passed on the 39 threads of this sample. "
        f"The checks allow the gaps in its {partial} partial threads."
    )
    assert page.locator("#checks [data-check]").count() == checks


@at_both_widths
def test_a_posts_link_survives_a_reload_and_back_retraces_the_way(page):
    page.select_option("#case", "hidden-comments")
    thread = thread_in(page, *VECTOR)
    thread.locator("nav.answers a").last.click()
    answer, comment = thread.locator("article.post").last, thread.locator("article.comment").first
    assert is_at_the_top(page, answer)
    comment.locator(".here").click()
    page.mouse.wheel(0, 500)
    page.reload()
    assert page.input_value("#case") == "hidden-comments"
    assert is_at_the_top(page, comment)
    page.go_back()
    assert is_at_the_top(page, answer)
    thread.locator(".to-list").click()
    assert page.locator(".thread[open]").count() == 0
    assert 0 < thread.bounding_box()["y"] < 900
    for _ in range(4):
        page.go_back()
    assert page.locator(".thread:visible").count() == 39


def test_every_post_has_a_link_of_its_own(page):
    links = page.locator("article .here").evaluate_all("all => all.map(a => a.hash.slice(1))")
    ids = page.locator("main [id]").evaluate_all("all => all.map(e => e.id)")
    assert len(set(links)) == page.locator("article").count()
    assert len(set(ids)) == len(ids)
    assert set(links) < set(ids)


def test_a_changed_filter_goes_to_the_first_match_and_an_empty_result_offers_to_clear(page):
    page.check("#open-all")
    page.locator("article").last.scroll_into_view_if_needed()
    page.select_option("#case", "duplicate")
    assert is_at_the_top(page, page.locator(".thread:visible").first)
    page.select_option("#site", SITE)
    assert page.locator("#no-match").is_visible()
    page.click("#clear")
    assert page.locator(".thread:visible").count() == 39
    assert page.locator("#no-match").is_hidden()


@at_both_widths
def test_nothing_in_a_post_is_clipped_unless_its_box_visibly_scrolls(page):
    page.check("#open-all")
    page.check("#render-source")
    assert page.evaluate(CLIPPED) == []
    assert {"wide scrolls", "formula scrolls"} <= set(page.evaluate(SCROLLING))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.locator(".wide").evaluate_all("all => all.forEach(box => box.style.overflow = 'hidden')")
    assert page.evaluate(CLIPPED) != []


def test_the_posts_that_make_a_hard_case_are_marked(page):
    page.select_option("#case", "relicensed")
    thread = thread_in(page, *VECTOR)
    assert 0 < thread.locator("article.marked").count() < thread.locator("article").count()
    thread.locator("nav.cases .marked").click()
    marked = thread.locator("article.marked").first
    assert 0 < marked.bounding_box()["y"] < 450
    assert re.fullmatch(
        r"CC BY-SA 4.0 .*, first posted under CC BY-SA 2.5", marked.locator(".license").inner_text()
    )


def test_an_unnamed_author_says_why(page):
    thread = thread_in(page, SITE, WITH_FORGOTTEN)
    assert "an unnamed author (the name was removed on request)" in thread.inner_text()
    assert "1 answer removed on request" in thread.inner_text()


def test_filters_combine(page):
    titles = page.locator(".thread:visible h3")
    assert titles.count() == 39
    page.select_option("#case", "closed")
    assert titles.count() == 2
    page.select_option("#site", SITE)
    assert titles.all_inner_texts() == ["Which is the best shape of pasta?"]
    assert page.locator("#matches").inner_text() == "Showing 1 of 39"


@pytest.mark.parametrize("without_policy", [False, True], ids=["as-written", "sanitiser-alone"])
def test_nothing_in_a_post_runs_or_loads(browser, release, without_policy):
    report = (release / "review.html").as_uri()
    watcher().requests.clear()
    with browser.new_page(bypass_csp=without_policy) as page:
        attempts = []
        page.on("request", lambda request: attempts.append(request.url))
        page.goto(report)
        thread = thread_in(page, SITE, HOSTILE)
        assert '<script>document.title = "ran"</script>' in thread.locator(".source").first.inner_text()
        page.check("#render-source")
        for text in ("Click me", "A link"):
            thread.locator(".source .prose").get_by_text(text).click()
            thread.locator(".rendered").get_by_text(text).click()
        page.wait_for_load_state("networkidle")
        assert page.title() == "Review of Stack Exchange threads"
        assert page.locator("main :is(img, script, iframe, link, video, [onclick], [style])").count() == 0
        assert thread.locator("article").count() == 2  # The stray end tags closed nothing of ours.
    assert attempts == [report]
    requests.get(f"{watcher().endpoint}/control", timeout=5)
    assert [request.url.rpartition("/")[2] for request in watcher().requests] == ["control"]


def test_the_policy_alone_stops_what_the_sanitiser_might_miss(browser, release):
    page = browser.new_page()
    page.goto((release / "review.html").as_uri())
    watcher().requests.clear()
    missed = f"""<img id="missed" src="{watcher().endpoint}/image" onerror="document.title = 'ran'">"""
    page.evaluate(
        """html => new Promise(done => {
            document.body.insertAdjacentHTML("beforeend", html);
            document.getElementById("missed").addEventListener("error", done);
        })""",
        missed,
    )
    assert page.title() != "ran"
    assert watcher().requests == []
