"""Decides what a reply is: the page that was asked for, a sign that it is gone, or a failure."""

import hashlib
from datetime import datetime

from stackcorpus.captures import Capture, Expansion, Listed, compress_page
from stackcorpus.crawl.frontier.robots import has_rules, is_markup
from stackcorpus.crawl.frontier.work import Request
from stackcorpus.crawl.transport.transports import NOT_SERVED, Reply, is_same_page, status_problem
from stackcorpus.network.urls import target_of
from stackcorpus.pages import Identity, Move, Page, PageError, identify, parse_page

# The page came whole, and another try would bring the same markup.
_OUR_SHORTCOMINGS = ("unsupported-markup", "stripped", "altered", "missing-field", "bad-encoding")
_OBSTACLES = ("challenge", "rate-limited", "maintenance")
_BLOCKED_BY_LAW = 451


def judge(request: Request, reply: Reply) -> Capture:
    if request.kind == "robots" and has_rules(reply.body):
        return stored(reply.body)  # Whatever the status: the network serves its rules with 418.
    if reply.problem:
        return failed(reply.problem)
    try:
        page: Page | PageError = parse_page(reply.body, request.address)
    except PageError as error:
        page = error
    if isinstance(page, PageError) and page.reason in _OBSTACLES:
        return failed(str(page))
    is_own_post = isinstance(page, Page) and page.kind != "listing" and _is_asked_for(request, page)
    is_unfollowed = 300 <= reply.status < 400 and not reply.body and request.kind == "listing"
    if reply.landed and not is_own_post and (is_unfollowed or not is_same_page(request, reply.landed)):
        return _redirected(request, reply.landed)
    if reply.status in NOT_SERVED:
        return _not_served(request, reply.status, page)
    if reply.status == 400 and request.kind == "listing" and request.page_number != 1:
        return _gone("past-the-end: the site refuses this page number")
    # Crawlbase may report the status of a redirect that it has followed.
    if reply.status not in (200, 301, 302) or (reply.status != 200 and not reply.body):
        return failed(status_problem(reply.status, "the site answered"))
    if request.kind == "robots":
        is_page = is_markup(reply.body)
        return failed("error-page: a web page in place of robots.txt") if is_page else stored(reply.body)
    return _unread(request, reply, page) if isinstance(page, PageError) else _read(request, reply, page)


def failed(problem: str) -> Capture:
    return {"outcome": "failed", "problem": problem}


def _gone(problem: str) -> Capture:
    return {"outcome": "gone", "problem": problem}


def stored(body: bytes) -> Capture:
    return {"outcome": "ok", "body": compress_page(body), "sha256": hashlib.sha256(body).hexdigest()}


def _not_served(request: Request, status: int, page: Page | PageError) -> Capture:
    """Any gateway on the way can send these statuses, so only the site's own page is believed."""
    is_own_page = isinstance(page, PageError) and page.reason == "not-found"
    if status != _BLOCKED_BY_LAW and (is_own_page or request.kind == "robots"):
        return _missing(request, f"not-found: status {status}")
    return failed(f"not-served: status {status}, which does not show that the page is gone")


def _missing(request: Request, problem: str) -> Capture:
    if request.kind == "question":
        return {"outcome": "missing", "problem": problem}
    # A site without a listing must not pass for a site without questions.
    if request.kind == "listing" and request.page_number == 1 and "/tagged/" not in request.url:
        return failed("no-listing: the site has no list of questions")
    return _gone(problem)


def _redirected(request: Request, destination: str) -> Capture:
    if request.kind == "listing":
        is_renamed_tag = "/tagged/" in request.url and "/questions/tagged/" in destination
        return (
            _gone("redirected: to another tag") if is_renamed_tag else failed("redirected: off the listing")
        )
    target = target_of(destination)
    if request.kind == "robots" or target is None or target.kind not in ("question", "answer"):
        return failed("redirected: to a page that is no question")
    return _missing(request, _move(request.site, target.site))


def moved(site: str, move: Move) -> Capture:
    """The question's own page says so, which no outage can bring about."""
    return _gone(_move(site, site if move.kind == "merged" else move.site))


def _move(origin: str, site: str | None) -> str:
    if site == origin:
        return "merged: the address leads to another question"
    return f"migrated: to {site or 'another site'}"


def _is_asked_for(request: Request, page: Identity) -> bool:
    """Whether it is of the right thread or listing. Its number may still differ."""
    if page.site != request.site:
        return False
    if request.kind == "listing":
        return page.kind == "listing"
    if request.kind == "comments":
        return page.post_id == request.post_id
    return page.question_id == request.question_id


def _unread(request: Request, reply: Reply, error: PageError) -> Capture:
    if error.reason == "not-found":
        return _missing(request, str(error))
    if error.reason in _OUR_SHORTCOMINGS:
        try:
            page = identify(reply.body, request.address)
        except PageError:
            return failed(str(error))
        if request.kind == "listing":
            return failed(f"unreadable-listing: {error}")
        if _is_asked_for(request, page) and page.url == request.url:
            return stored(reply.body)  # It is paid for. `parse` quarantines it until a parser can read it.
    return failed(str(error))


def _read(request: Request, reply: Reply, page: Page) -> Capture:
    if not _is_asked_for(request, page):
        return failed("wrong-page: the reply is not the page that was asked for")
    if page.page_number != (request.page_number or 1):
        if request.page_number == 1:
            return failed("wrong-page: the reply is not the first page")
        return _gone("past-the-end: the site served another page number")
    if page.moved:
        return moved(request.site, page.moved) | {"verdict": "gone" if request.kind == "question" else None}
    if "tab=active" in request.url and page.listed and not any(q.last_activity_date for q in page.listed):
        # A refresh would read all of it and see no change.
        return failed("unreadable-listing: it shows no times of activity")
    facts: Capture = {"site_time": _time(page.captured_at), "page_count": page.page_count}
    return stored(reply.body) | facts | (_listing(page) if page.kind == "listing" else _posts(page))


def _time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _listing(page: Page) -> Capture:
    return {
        "stated_total": page.stated_total,
        "listed": [
            Listed(question_id=q.question_id, active_at=_time(q.last_activity_date)) for q in page.listed
        ],
        "tags": sorted({tag for question in page.listed for tag in question.tags}),
    }


def _posts(page: Page) -> Capture:
    if page.kind == "comments":
        return {"found_ids": sorted({post.comment_id for post in page.posts if post.comment_id})}
    posts = [post for post in page.posts if post.kind != "comment"]
    return {
        "stated_total": next((post.answers_total for post in posts if post.kind == "question"), None),
        "found_ids": [post.post_id for post in posts if post.kind == "answer"],
        "expansions": [
            Expansion(post_id=post.post_id, comments_total=post.comments_total)
            for post in posts
            if post.post_id in page.posts_with_hidden_comments
        ],
    }
