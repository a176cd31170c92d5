"""What the tests of the review report and of the quality page both ask of a page in Chromium."""

import re
from contextlib import contextmanager

WIDTHS = (1440, 1024)
# Each box in a post that holds more than it shows, unless a scrollbar takes up room in it.
CLIPPED = """() => [...document.querySelectorAll(".thread[open] article, .thread[open] article *")]
    .filter((box) => box instanceof HTMLElement && box.clientWidth && box.scrollWidth > box.clientWidth + 1)
    .filter((box) => box.matches("article, header, .panes > *")
        || getComputedStyle(box).overflowX != "visible")
    .filter((box) => box.offsetHeight - box.clientHeight < 6)
    .map((box) => box.outerHTML.slice(0, 200))"""
SCROLLING = """() => [...document.querySelectorAll(".thread[open] .scrolls")]
    .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.className)"""


@contextmanager
def offline_page(browser, path, width):
    with browser.new_context(viewport={"width": width, "height": 900}, offline=True) as context:
        page, faults = context.new_page(), []
        page.on(
            "request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url)
        )
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))  # The policy reports here.
        page.goto(path.as_uri())
        yield page
        assert faults == []


def figures_in(section):
    """Each number as a reader sees it, with the place in the overview that it claims to come from."""
    shown = section.locator("data").evaluate_all("all => all.map((d) => [d.dataset.place, d.textContent])")
    assert len(shown) > 30
    return [(place, int(re.sub(",", "", text))) for place, text in shown]


def figure_at(place, overview):
    *path, last = place.split("/")
    for name in path:
        overview = overview.get(name, {})
    value = overview.get(last, 0)
    return len(value) if place == "sites" else sum(value.values()) if isinstance(value, dict) else value


def release_figures(manifest):
    counts = manifest["counts"]["threads"]
    sites = {
        site: {kind: sum(numbers.values()) for kind, numbers in of_site["licenses"].items()}
        for site, of_site in counts["sites"].items()
    }
    return manifest | {
        "sites": sites,
        "licenses": counts["licenses"],
        "fidelity": manifest["quality"]["fidelity"],
    }


def assert_figures_are(section, overview):
    shown = figures_in(section)
    assert shown == [(place, figure_at(place, overview)) for place, _ in shown]
