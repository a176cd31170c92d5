"""Answers a site's addresses from the model, in the markup of 2026.

| Address | Reply |
|---|---|
| `/robots.txt` | `Site.robots` |
| `/questions`, `/questions/tagged/TAG` | By `tab` (newest, active), `pagesize` (15, up to 50) and `page` |
| `/questions/ID/SLUG` | 30 answers a `page`, by `answertab`; 5 comments a post, the rest hidden |
| `/questions/ID`, `/q/ID`, `/a/ID` | A redirect to the slug's address, which keeps the query |
| An unanswered duplicate, a merged or a migrated question | A redirect, unless `noredirect=1` |
| `/posts/ID/comments` | Every comment of the post, as bare `<li>` elements |
| Anything else, and deleted posts | 404 |
"""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined

from stackcorpus.demo.model import CLOSED_ROBOTS, Comment, Network, Post, Site, Thread, epoch, slug
from stackcorpus.network.urls import ANSWERS_PER_PAGE

COMMENTS_SHOWN = 5
Query = dict[str, str]
_ANSWER_ORDERS: dict[str, Callable[[Post], tuple[float, int]]] = {
    "scoredesc": lambda answer: (-answer.score, answer.id),
    "createdasc": lambda answer: (epoch(answer.created), answer.id),
    "modifieddesc": lambda answer: (-epoch(answer.edited or answer.created), answer.id),
}


@dataclass
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


def _shown(comments: list[Comment]) -> list[Comment]:
    best = sorted(comments, key=lambda comment: -comment.score)[:COMMENTS_SHOWN]
    return sorted(best, key=lambda comment: (comment.created, comment.id))


def _replies(comments: list[Comment], parent_id: int | None = None) -> list[dict[str, Any]]:
    return [
        {
            "id": comment.id,
            "user": {
                "userId": comment.author.id or 0,
                "isDeleted": comment.author.id is None,
                "displayName": comment.author.name,
                "url": comment.author.id and f"/users/{comment.author.id}/{slug(comment.author.name)}",
                "reputation": 0,
            },
            "postedAt": comment.created.replace("Z", ".25Z"),
            "body": comment.text,
            "htmlBody": comment.html,
            "score": comment.score,
            "replies": _replies(comments, comment.id),
            "isDeleted": False,
        }
        for comment in comments
        if comment.parent_id == parent_id
    ]


def question_path(thread: Thread) -> str:
    return f"/questions/{thread.id}/{slug(thread.title)}"


_TEMPLATES = Environment(
    loader=PackageLoader("stackcorpus.demo"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
)
_TEMPLATES.filters.update(
    slug=slug,
    shown=_shown,
    replies=_replies,
    path=question_path,
    stamp=lambda moment: moment.replace("T", " "),
    grouped="{:,}".format,
)


class Website:
    def __init__(self, network: Network) -> None:
        self.network = network

    def get(self, url: str) -> Reply:
        parts = urlsplit(url)
        site = self.network.sites.get(parts.netloc)
        if site is None:
            return Reply(404)
        query = dict(parse_qsl(parts.query))
        if parts.path == "/robots.txt":
            status = 418 if site.robots == CLOSED_ROBOTS else 200
            return Reply(status, site.robots.encode(), {"Content-Type": "text/plain"})
        if found := re.fullmatch(r"/questions(?:/tagged/([^/]+))?/?", parts.path):
            return self._listing(site, parts.path, found[1] and unquote(found[1]), query)
        found = re.fullmatch(r"/(questions|q|a|posts)/([0-9]+)(/.*)?", parts.path)
        if found and (home := site.find(int(found[2]))):
            thread, post = home
            if found[1] != "posts":
                return self._redirect(site, thread, post, parts.path, query) or self._question(
                    site, thread, query
                )
            if found[3] == "/comments":
                return self._render("comments.html", site, thread=thread, post=post)
        return self._render("not_found.html", site, status=404)

    def _render(self, template: str, site: Site, status: int = 200, **values: object) -> Reply:
        page = _TEMPLATES.get_template(template).render(site=site, now=int(self.network.clock()), **values)
        return Reply(status, page.encode(), {"Content-Type": "text/html; charset=utf-8"})

    def _redirect(self, site: Site, thread: Thread, post: Post, path: str, query: Query) -> Reply | None:
        original = thread.duplicate_of if thread.closed and not thread.answers else None
        if "noredirect" not in query:
            if thread.migrated_to:
                host, question_id = thread.migrated_to
                return Reply(302, headers={"Location": f"https://{host}/questions/{question_id}"})
            if target := thread.merged_into or original:
                return Reply(302, headers={"Location": f"/questions/{target}"})
        if post is not thread:
            return Reply(302, headers={"Location": f"{question_path(thread)}/{post.id}#{post.id}"})
        if not path.startswith(question_path(thread)):
            kept = f"?{urlencode(query)}" if query else ""
            return Reply(301, headers={"Location": question_path(thread) + kept})
        return None

    def _question(self, site: Site, thread: Thread, query: Query) -> Reply:
        tab = query.get("answertab", query.get("tab", "")).lower()
        tab = tab if tab in _ANSWER_ORDERS else "scoredesc"
        pages = max(1, math.ceil(len(thread.answers) / ANSWERS_PER_PAGE))
        page = min(_number(query, "page", 1), pages)
        answers = sorted(thread.answers, key=_ANSWER_ORDERS[tab])
        answers = answers[(page - 1) * ANSWERS_PER_PAGE : page * ANSWERS_PER_PAGE]
        return self._render(
            "question.html", site, thread=thread, answers=answers, tab=tab, page=page, pages=pages
        )

    def _listing(self, site: Site, path: str, tag: str | None, query: Query) -> Reply:
        tab = "active" if query.get("tab", query.get("sort", "")).lower() == "active" else "newest"
        size, page = min(_number(query, "pagesize", 15), 50), _number(query, "page", 1)
        threads = sorted(
            (thread for thread in site.listed() if tag is None or tag in thread.tags),
            key=lambda thread: (thread.last_activity if tab == "active" else thread.created, thread.id),
            reverse=True,
        )
        too_deep = site.max_listing_pages is not None and page > site.max_listing_pages
        return self._render(
            "listing.html",
            site,
            threads=[] if too_deep else threads[(page - 1) * size : page * size],
            total=len(threads),
            path=path,
            tag=tag,
            tab=tab,
            page=page,
            pages=0 if too_deep else math.ceil(len(threads) / size),
        )


def _number(query: Query, name: str, default: int) -> int:
    text = query.get(name, "")
    return max(1, int(text)) if text.isdecimal() else default
