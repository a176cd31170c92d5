"""The addresses that we build: keys of raw pages, and the links in a record."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal
from urllib.parse import SplitResult, parse_qs, urlsplit

from stackcorpus.network.sites import site_of

ANSWERS_PER_PAGE = 30
POST_PATHS = {"question": "questions", "answer": "a", "comment": "posts/comments"}
USER_PATH = "users"


def post_url(site: str, kind: str, own_id: int) -> str:
    return f"https://{site}/{POST_PATHS[kind]}/{own_id}"


def question_url(site: str, question_id: int, page: int = 1) -> str:
    return post_url(site, "question", question_id) + (f"?page={page}" if page > 1 else "")


def comments_url(site: str, post_id: int) -> str:
    """Where the site lists all of one post's comments."""
    return f"https://{site}/posts/{post_id}/comments"


TargetKind = Literal["question", "answer", "comment", "comments", "user"]


@dataclass(frozen=True, slots=True)
class Target:
    """What an address points at. `comments` is the list under the post with that id."""

    site: str
    kind: TargetKind
    id: int
    page: int = 1


_ID = r"([0-9]{1,18})"
_FRAGMENTS: tuple[tuple[TargetKind, str], ...] = (
    ("comment", rf"comment-?{_ID}(?:_[0-9]+)?"),
    ("answer", rf"(?:answer-)?{_ID}"),
)
_PATHS: tuple[tuple[TargetKind, str], ...] = (
    ("answer", rf"/questions/[0-9]+/[^/]+/{_ID}/?"),
    ("question", rf"/(?:questions|q)/{_ID}(?:/.*)?"),
    ("answer", rf"/(?:a|answers)/{_ID}(?:/.*)?"),
    ("comment", rf"/posts/comments/{_ID}/?"),
    ("comments", rf"/posts/{_ID}/comments/?"),
    ("user", r"/(?:users|u)/(-?[0-9]{1,18})(?:/.*)?"),
)


def parts_of(url: str) -> SplitResult:
    """Split an address on the network, which people also write without its scheme."""
    return urlsplit(re.sub(r"(?i)^(?:https?:)?(?://)?", "//", url.strip()))


@lru_cache(maxsize=64)  # A page gives its own address several times.
def target_of(url: str) -> Target | None:
    """Read any of the site's spellings of an address; a fragment names the answer or comment."""
    site = site_of(url)
    if site is None:
        return None
    parts = parts_of(url.lower())
    for kind, pattern in _PATHS:
        if found := re.fullmatch(pattern, parts.path):
            number = parse_qs(parts.query).get("page", [""])[0]
            page = int(number) if re.fullmatch("[1-9][0-9]{0,8}", number) else 1
            for inner_kind, inner in _FRAGMENTS if kind in ("question", "answer") else ():
                if anchor := re.fullmatch(inner, parts.fragment):
                    return Target(site, inner_kind, int(anchor[1]))
            return Target(site, kind, int(found[1]), page)
    return None
