"""Comments in both layouts: the classic list, and the threaded one that comes as JSON."""

import re
from collections.abc import Iterator
from typing import Any

import orjson
from selectolax.lexbor import LexborNode

from stackcorpus.model.posts import Post
from stackcorpus.pages.body import authors_html
from stackcorpus.pages.failures import missing
from stackcorpus.pages.model import PageError
from stackcorpus.pages.values import (
    attribute,
    classes,
    exact_count,
    integer,
    text,
    user_id,
    user_name,
    utc_time,
)

_LIST = ".comments"
_COMMENT = ".comment"
_ANY_ITEM = "li, tr"
_NOT_CONTENT = {"native-comment-ad", "deleted-comment"}
_BODY = ".comment-copy"
_SCORE = ".comment-score"
_USER = ".comment-user"
_DATE = ".comment-date [title]"
_REMAINING = "data-remaining-comments-count"
_LINKS = "[id^=comments-link-]:only-child"
_SHOW_MORE = ".js-show-link"
_ADD_OR_SHOW_MORE = "a[id^=comments-link-]"  # Until 2014, one link did both.
_LICENSE = re.compile(r"Z, [^:：]+[:：]\s*(\S.*)")

_THREAD = "[id^=follow-ups-container]"
_THREAD_DATA = "script[data-module-name^='islands/follow-ups/']"
_THREAD_HEADING = "h2"


def read_comments(node: LexborNode, post_id: int) -> tuple[list[Post], int]:
    """A post's comments, and how many more the page hides."""
    classic = node.css_first(_LIST)
    comments = read_classic(classic, post_id) if classic else []
    if not comments and node.css_first(f"{_THREAD}, {_THREAD_DATA}"):
        return _read_threaded(node, post_id)
    if classic is None:
        return [], _hidden_without_list(node, post_id)
    hidden = _hidden_count(node, classic, post_id)
    classic.remove(recursive=False)  # Later searches in the post are shorter without it.
    return comments, hidden


def read_classic(container: LexborNode, post_id: int) -> list[Post]:
    items = container.css(_COMMENT)
    if not items and any(map(text, container.css(_ANY_ITEM))):
        raise PageError("unsupported-markup", f"the comments of post {post_id} are in an unknown layout")
    return [_classic(item, post_id) for item in items if _NOT_CONTENT.isdisjoint(classes(item))]


def _classic(item: LexborNode, post_id: int) -> Post:
    comment_id = integer(attribute(item, "data-comment-id") or attribute(item, "id").removeprefix("comment-"))
    body, user = item.css_first(_BODY), item.css_first(_USER)
    stamp = attribute(item.css_first(_DATE), "title")
    created = utc_time(stamp)
    if comment_id is None or body is None or created is None:
        raise missing("id, text or date for one of its comments", post_id)
    score = attribute(item, "data-comment-score") or text(item.css_first(_SCORE)) or "0"
    stated, account = _LICENSE.search(stamp), user_id(user)
    return Post(
        "comment",
        post_id,
        authors_html(body),
        integer(score),
        created,
        user_id=account,
        author_name=user_name(user) or None,
        reputation=exact_count(attribute(user, "title")) if account else None,
        stated_license=stated[1].strip() if stated else None,
        comment_id=comment_id,
    )


def _hidden_count(node: LexborNode, container: LexborNode, post_id: int) -> int:
    count = exact_count(attribute(container.css_first(f"[{_REMAINING}]"), _REMAINING))
    if count is None and (link := node.css_first(_SHOW_MORE)):
        count = 0 if "dno" in classes(link) else exact_count(text(link))
    elif count is None and (link := node.css_first(_ADD_OR_SHOW_MORE)):
        count = exact_count(text(link)) or 0
    if count is None:
        raise PageError("stripped", f"post {post_id} does not say how many of its comments are hidden")
    return count


def _hidden_without_list(node: LexborNode, post_id: int) -> int:
    """Some ways of saving drop whatever is invisible, an empty list included, and leave only the links."""
    links = node.css_first(_LINKS)
    if links is None:
        raise missing("place for comments", post_id)
    return exact_count(text(links.css_first(_SHOW_MORE))) or 0


def _read_threaded(node: LexborNode, post_id: int) -> tuple[list[Post], int]:
    heading = node.css_first(f"{_THREAD} {_THREAD_HEADING}")
    stated = exact_count(text(heading)) or 0
    data = node.css_first(_THREAD_DATA)
    if data is None:
        if heading and not stated:
            return [], 0
        raise PageError("stripped", f"the script that holds the comments of post {post_id} is gone")
    try:
        thread = orjson.loads(data.text())
        if thread["postId"] != post_id:
            raise ValueError
        entries = list(_flatten(thread["replies"], None))
        comments = [
            _threaded(entry, parent, post_id) for entry, parent in entries if not entry.get("isDeleted")
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise PageError("unsupported-markup", f"post {post_id} has comments in an unknown form") from None
    return comments, max(stated - len(entries), 0)


def _flatten(
    replies: list[dict[str, Any]], parent: int | None
) -> Iterator[tuple[dict[str, Any], int | None]]:
    for reply in replies:
        yield reply, parent
        # A deleted comment is only a placeholder, so its replies move up.
        yield from _flatten(reply.get("replies") or [], parent if reply.get("isDeleted") else reply["id"])


def _threaded(entry: dict[str, Any], parent: int | None, post_id: int) -> Post:
    comment_id, created = integer(str(entry["id"])), utc_time(entry["postedAt"])
    if comment_id is None or created is None:
        raise missing("id or date for one of its comments", post_id)
    user = entry.get("user") or {}
    account = None if user.get("isDeleted") else integer(str(user.get("userId"))) or None
    return Post(
        "comment",
        post_id,
        entry["htmlBody"].strip(" \t\n\r"),
        integer(str(entry.get("score", 0))),
        created,
        user_id=account,
        author_name=(user.get("displayName") or "").strip() or None,
        reputation=(integer(str(user.get("reputation"))) or None) if account else None,  # 0 means unknown.
        comment_id=comment_id,
        parent_comment_id=parent,
    )
