"""Answers the Stack Exchange API's methods from the model.

| Method | Reply |
|---|---|
| `/sites`, `/info` | The sites, and one site's totals |
| `/filters/create` | A filter that adds the fields in `include` to the default ones |
| `/questions`, `/comments` | By `sort`, `order`, `fromdate` and `min`; bounds are inclusive |
| `/questions/ID;ID` | Those that exist |

As in the real API, replies are gzipped, plain text is escaped as HTML, an empty list is left out, a closed
question states no licence, only 25 pages are served without a key, and an error has the status 400.
"""

import gzip
import html
import json
from collections.abc import Callable
from typing import Any

from stackcorpus.demo.model import Comment, Network, Post, Site, Thread, User, epoch, slug
from stackcorpus.demo.website import Query, Reply, question_path
from stackcorpus.network.sites import is_meta

Json = dict[str, Any]
# A filter's name is a number with one bit for each of these.
_OPTIONAL_FIELDS = (
    *("question.body", "question.answers", "question.comments", "question.comment_count"),
    *("answer.body", "answer.comments", "answer.comment_count", "comment.body", "question.closed_details"),
)
_MOST_ITEMS, _PAGES_WITHOUT_KEY = 100, 25
_CLOSED_REASONS = {"duplicate": "Duplicate", "off-topic": "Off-topic", "opinion-based": "Opinion-based"}


def api_error(number: int, name: str, message: str) -> Json:
    return {"error_id": number, "error_name": name, "error_message": message}


def api_reply(wrapper: Json) -> Reply:
    headers = {"Content-Type": "application/json; charset=utf-8", "Content-Encoding": "gzip"}
    body = gzip.compress(json.dumps(wrapper).encode(), 1)
    return Reply(400 if "error_id" in wrapper else 200, body, headers)


def answer_api(network: Network, method: str, query: Query, has_key: bool) -> Json:
    page, size = int(query.get("page", 1)), int(query.get("pagesize", 30))
    name, _, ids = method.strip("/").partition("/")

    def wrapped(found: list[Any], as_item: Callable[[Any], Json] = dict) -> Json:
        items = [as_item(each) for each in found[(page - 1) * size : page * size]]
        return {"items": items, "has_more": page * size < len(found)}

    if page > _PAGES_WITHOUT_KEY and not has_key:
        return api_error(403, "access_denied", "page above 25 requires access token or app key")
    if name == "sites":
        return wrapped(list(network.sites.values()), _site)
    if method == "/filters/create":
        return wrapped([_new_filter(query.get("include", "").split(";"))])
    if name not in ("info", "questions", "comments"):
        return api_error(404, "no_method", "no method found with this name")
    if size > _MOST_ITEMS or ids.count(";") >= _MOST_ITEMS:
        return api_error(400, "bad_parameter", "pagesize" if size > _MOST_ITEMS else "ids")
    named = query.get("site")
    site = next((s for s in network.sites.values() if named in (s.host, _short_name(s.host))), None)
    if site is None:
        return api_error(400, "bad_parameter", f"No site found for name `{named}`")
    items = _Items(site, query.get("filter", "!0"))
    wanted = set(ids.split(";"))
    threads = [thread for thread in site.listed() if not ids or str(thread.id) in wanted]
    if name == "info":
        return wrapped([_totals(threads)])
    if name == "comments":
        comments = [(c, post) for thread in threads for post in thread.posts for c in post.comments]
        dated = [(c.created, c.created, c.id, (c, post)) for c, post in comments]
        return wrapped(_in_order(dated, query), lambda pair: items.comment(*pair))
    by_creation = query.get("sort") == "creation"
    questions = [(t.created if by_creation else t.last_activity, t.created, t.id, t) for t in threads]
    return wrapped(_in_order(questions, query), items.question)


def _in_order(dated: list[tuple[str, str, int, Any]], query: Query) -> list[Any]:
    """Each entry is the date to sort by, the date of creation, an id and the post."""
    least, earliest = int(query.get("min", 0)), int(query.get("fromdate", 0))
    ordered = sorted(dated, key=lambda entry: entry[:3], reverse=query.get("order") != "asc")
    return [post for date, created, _, post in ordered if epoch(date) >= least and epoch(created) >= earliest]


def _new_filter(include: list[str]) -> Json:
    known = [name for name in _OPTIONAL_FIELDS if name in include]
    bits = sum(1 << _OPTIONAL_FIELDS.index(name) for name in known)
    return {"filter": f"!{bits}", "filter_type": "safe", "included_fields": known}


def _short_name(host: str) -> str:
    return host.removesuffix(".com").removesuffix(".stackexchange")


def _site(site: Site) -> Json:
    return {
        "name": site.name,
        "site_url": f"https://{site.host}",
        "api_site_parameter": _short_name(site.host),
        "site_type": "meta_site" if is_meta(site.host) else "main_site",
    } | ({"markdown_extensions": ["MathJax"]} if site.has_mathjax else {})


def _totals(threads: list[Thread]) -> Json:
    return {
        "total_questions": len(threads),
        "total_answers": sum(len(thread.answers) for thread in threads),
        "total_comments": sum(len(post.comments) for thread in threads for post in thread.posts),
    }


class _Items:
    def __init__(self, site: Site, filter_name: str) -> None:
        bits = int(filter_name.removeprefix("!"))
        self._site = site
        self._left_out = {name for bit, name in enumerate(_OPTIONAL_FIELDS) if not bits >> bit & 1}

    def question(self, thread: Thread) -> Json:
        originals = [{"question_id": thread.duplicate_of}] if thread.duplicate_of else []
        fields = self._post(thread) | {
            "question_id": thread.id,
            "link": f"https://{self._site.host}{question_path(thread)}",
            "title": html.escape(thread.title),
            "tags": thread.tags,
            "view_count": thread.views,
            "last_activity_date": epoch(thread.last_activity),
            "answer_count": len(thread.answers),
            "answers": [self._answer(thread, answer) for answer in thread.answers],
            "accepted_answer_id": thread.accepted_id,
            "locked_date": thread.locked and epoch(thread.locked),
            "protected_date": thread.protected and epoch(thread.protected),
        }
        if thread.closed:
            reason = _CLOSED_REASONS[thread.closed_reason]
            fields |= {"closed_date": epoch(thread.closed), "closed_reason": reason, "content_license": None}
            fields["closed_details"] = self._item("closed_details", {"original_questions": originals})
        return self._item("question", fields)

    def comment(self, comment: Comment, post: Post) -> Json:
        own = {"comment_id": comment.id, "post_id": post.id, "body": comment.html}
        return self._item("comment", own | self._contribution(comment))

    def _answer(self, thread: Thread, answer: Post) -> Json:
        own = {
            "answer_id": answer.id,
            "question_id": thread.id,
            "is_accepted": answer.id == thread.accepted_id,
        }
        return self._item("answer", own | self._post(answer))

    def _post(self, post: Post) -> Json:
        return self._contribution(post) | {
            "body": post.body,
            "last_edit_date": post.edited and epoch(post.edited),
            "community_owned_date": epoch(post.created) if post.is_wiki else None,
            "comment_count": len(post.comments),
            "comments": [self.comment(comment, post) for comment in post.comments],
        }

    def _contribution(self, post: Post | Comment) -> Json:
        return {
            "owner": self._user(post.author),
            "score": post.score,
            "creation_date": epoch(post.created),
            "content_license": post.license,
        }

    def _user(self, user: User) -> Json:
        name = {"display_name": html.escape(user.name)}
        if user.id is None:
            return name | {"user_type": "does_not_exist"}
        link = f"https://{self._site.host}/users/{user.id}/{slug(user.name)}"
        return name | {
            "user_type": "registered",
            "user_id": user.id,
            "reputation": user.reputation,
            "link": link,
        }

    def _item(self, kind: str, fields: Json) -> Json:
        given = ((name, value) for name, value in fields.items() if value not in (None, []))
        return {name: value for name, value in given if f"{kind}.{name}" not in self._left_out}
