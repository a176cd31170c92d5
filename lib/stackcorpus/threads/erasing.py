"""What is left of a thread's posts once all that `forget` covers is erased.

Ids, dates and counts stay, so that the rest of the thread is still known to be whole.
"""

import re
from collections.abc import Iterator

from stackcorpus.model.arrow_rows import Row
from stackcorpus.network.sites import site_of
from stackcorpus.threads.forgetting import Requests, remove_names, user_of

_UNSIGNED = {"author_name": None, "reputation": None}
_EMPTIED = _UNSIGNED | {"erasure": "post", "body": "", "title": None, "tags": None}
# How addresses, a page's markup and the API's JSON each give the id of a post or a user.
_ID = re.compile(
    rb"(?:/(q|a|u|questions|users)/(?:flair/)?|(answer|comment)-"
    rb'|"(question|answer|comment|user)_?[iI]d": ?)(-?[0-9]{1,18})'
)
_HOST_BEFORE = re.compile(rb"//([\w.:-]+)\Z")


def erased_posts(thread: list[Row], requests: Requests) -> Iterator[Row]:
    """The rows of `posts` that change, as they become."""
    site, posts = thread[0]["site"], [row for row in thread if row["kind"]]
    forgotten = requests.of(site)
    covered = set(map(id, forgotten.covered(thread)))
    as_shipped, as_source = (
        _without_mentions(posts, site, body, requests) for body in ("body_markdown", "body")
    )
    for post, shipped, source in zip(posts, as_shipped, as_source, strict=True):
        erased = (
            post
            | {"title": shipped["title"]}
            | (_UNSIGNED if forgotten.signer_of(post) in forgotten.names else {})
        )
        if id(post) in covered:
            erased |= _EMPTIED | {"body_markdown": post["body_markdown"] and "", "conversion_fault": None}
        elif post["problem"] or post["conversion_fault"]:
            erased |= {"body": source["body"], "body_markdown": shipped["body_markdown"]}
        elif shipped["body_markdown"] != post["body_markdown"] or _hides_a_mention(post, requests):
            # No HTML is sure to convert to just this text, so the Markdown takes its place.
            erased |= dict.fromkeys(("body", "body_markdown"), shipped["body_markdown"]) | {
                "erasure": "mentions"
            }
        if post["author_name"] == f"user{user_of(post)}":
            erased["author_name"] = post["author_name"]  # A deleted account's posts have no other id.
        if erased != post:
            yield erased | {"erasure": erased["erasure"] or "name"}


def _hides_a_mention(post: Row, requests: Requests) -> bool:
    """HTML can hold a link that its Markdown lacks, such as one without a label."""
    in_html, in_markdown = (
        mentions_forgotten((post[body] or "").encode(), post["site"], requests)
        for body in ("body", "body_markdown")
    )
    return in_html and not in_markdown


def _without_mentions(posts: list[Row], site: str, body: str, requests: Requests) -> list[Row]:
    copies = [post | {body: post[body] and requests.without_links(post[body], site)} for post in posts]
    remove_names(copies, requests.of(site), body)
    return copies


def mentions_forgotten(page: bytes, site: str | None, requests: Requests) -> bool:
    """Whether a forgotten post or user is anywhere in it: in a post, a signature, a sidebar or a list."""
    for found in _ID.finditer(page):
        host = _HOST_BEFORE.search(page, max(0, found.start() - 80), found.start()) if found[1] else None
        kind = found[1] or found[2] or found[3]
        if requests.has(site_of(host[1].decode()) if host else site, kind.decode(), int(found[4])):
            return True
    return False
