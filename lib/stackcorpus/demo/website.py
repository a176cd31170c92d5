"""Answers a site's addresses from the model, in the markup of 2026.

| Address | Reply |
|---|---|
| `/robots.txt` | Rules that allow the crawl |
| `/questions` | The newest first, by `pagesize` (15, up to 50) and `page` |
| `/questions/ID` | 30 answers a `page`, oldest first; 5 comments a post, the rest hidden |
| `/posts/ID/comments` | Every comment of the post, as bare `<li>` elements |
| Anything else, and deleted posts | 404 |
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from jinja2 import Environment, PackageLoader, StrictUndefined

from stackcorpus.demo.model import Comment, Network, Post, Site, Thread, slug
from stackcorpus.network.urls import ANSWERS_PER_PAGE

COMMENTS_SHOWN = 5
Query = dict[str, str]
ROBOTS = "User-agent: *\nDisallow: /search\nDisallow: /users/login\n"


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
        site, query = self.network.sites[parts.netloc], dict(parse_qsl(parts.query))
        if parts.path == "/robots.txt":
            return Reply(200, ROBOTS.encode())
        if parts.path == "/questions":
            return self.listing(site, _by_age(site.listed())[::-1], query)
        found = re.fullmatch(r"/(questions|posts)/([0-9]+)(/.*)?", parts.path)
        if found and (home := site.find(int(found[2]))):
            thread, post = home
            if found[1] == "questions":
                return self.question(site, thread, _by_age(thread.answers), query)
            if found[3] == "/comments":
                return self._render("comments.html", site, {"thread": thread, "post": post})
        return self._render("not_found.html", site, {}, status=404)

    def question(
        self, site: Site, thread: Thread, answers: list[Post], query: Query, **more: object
    ) -> Reply:
        pages = max(1, math.ceil(len(answers) / ANSWERS_PER_PAGE))
        page = min(int(query.get("page", 1)), pages)
        shown = answers[(page - 1) * ANSWERS_PER_PAGE : page * ANSWERS_PER_PAGE]
        values = {"thread": thread, "answers": shown, "tab": "createdasc", "page": page, "pages": pages}
        return self._render("question.html", site, values | more)

    def listing(self, site: Site, ordered: Sequence[Post], query: Query, **more: object) -> Reply:
        size, page = min(int(query.get("pagesize", 15)), 50), int(query.get("page", 1))
        shown = {"threads": ordered[(page - 1) * size : page * size], "total": len(ordered), "tab": "newest"}
        pager = {"path": "/questions", "tag": None, "page": page, "pages": math.ceil(len(ordered) / size)}
        return self._render("listing.html", site, {**shown, **pager, **more})

    def _render(self, template: str, site: Site, values: dict[str, Any], status: int = 200) -> Reply:
        page = _TEMPLATES.get_template(template).render(values, site=site, now=int(self.network.clock()))
        return Reply(status, page.encode(), {"Content-Type": "text/html; charset=utf-8"})


def _by_age(posts: Iterable[Post]) -> list[Post]:
    return sorted(posts, key=lambda post: (post.created, post.id))
