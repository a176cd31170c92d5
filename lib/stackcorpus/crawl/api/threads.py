"""Each thread of a reply becomes one row of raw_pages, as a question's page does."""

import json
from collections import Counter

from stackcorpus.captures import Capture, Verdict
from stackcorpus.crawl.api.protocol import Item
from stackcorpus.crawl.transport.judge import moved, stored
from stackcorpus.network.urls import question_url
from stackcorpus.pages import Page, PageError, parse_page


def about_question(site: str, question_id: int) -> Capture:
    url = question_url(site, question_id)
    return {"url": url, "site": site, "kind": "question", "question_id": question_id, "page_number": 1}


def thread_row(site: str, item: Item, edition: int = 1) -> Capture:
    row = about_question(site, int(item["question_id"])) | {"edition": edition}
    # Half a surrogate pair cannot be UTF-8, so it goes back to the JSON escape that it came as.
    body = json.dumps(item, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
    try:
        page = parse_page(body, row["url"])
    except PageError:
        return row | stored(body) | {"verdict": "unreadable"}
    if page.moved:
        return row | moved(site, page.moved) | {"verdict": "gone"}
    answers = [post.post_id for post in page.posts if post.kind == "answer"]
    return row | stored(body) | {"found_ids": answers, "verdict": _verdict(page, len(answers))}


def _verdict(page: Page, answers: int) -> Verdict:
    comments = Counter(post.post_id for post in page.posts if post.kind == "comment")
    posts = (post for post in page.posts if post.kind != "comment")
    agrees = page.posts[0].answers_total == answers and all(
        post.comments_total == comments[post.post_id] for post in posts
    )
    return "whole" if agrees else "disagrees"
