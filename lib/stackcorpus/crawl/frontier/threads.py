"""What one thread still needs: its question page, then the parts that this capture of it calls for."""

from typing import Literal

from stackcorpus.captures import Capture, Expansion, Verdict
from stackcorpus.crawl.frontier.work import Request, Work
from stackcorpus.network.urls import comments_url, question_url

MAX_TRIES = 3
MAX_PAGES = 200  # Ten times the longest thread known.
UNLISTED = "unlisted"
# Why a question may well be absent: no listing shows it, or an earlier run already missed it.
Doubt = Literal["unlisted", "missed"]


def weigh_absence(row: Capture, doubt: Doubt | None) -> None:
    """A second miss makes a tombstone. An expected miss is named so, as it is no sign of an outage."""
    if row["outcome"] == "missing" and doubt == "missed":
        row["outcome"] = row["verdict"] = "gone"
    elif row["outcome"] == "missing" and doubt:
        row["problem"] = f"{UNLISTED}: {row['problem']}"


def page_request(site: str, question_id: int, page: int = 1, generation: str | None = None) -> Request:
    # Duplicates redirect unless told not to, and only the order by age keeps answers on their pages.
    query = "noredirect=1&answertab=createdasc" + (f"&page={page}" if page > 1 else "")
    return Request(
        "answers" if page > 1 else "question",
        site,
        question_url(site, question_id, page),
        f"{question_url(site, question_id)}?{query}",
        question_id,
        page_number=page,
        generation=generation,
    )


def comments_request(site: str, question_id: int, post_id: int, generation: str | None = None) -> Request:
    url = comments_url(site, post_id)
    return Request("comments", site, url, url, question_id, post_id, generation=generation)


class ThreadWork(Work):
    def __init__(self, site: str, question_id: int, doubt: Doubt | None = None) -> None:
        super().__init__(site, ("thread", site, question_id))
        self.question_id = question_id
        self.doubt = doubt
        self.first: Capture | None = None
        self.parts: dict[str, Capture] = {}
        self.verdict: Verdict | None = None

    def needs(self) -> list[Request]:
        if self.first is None:
            return [page_request(self.site, self.question_id)]
        if self.verdict or self.first["outcome"] != "ok":
            return []
        return self._missing_parts(self.first) or [page_request(self.site, self.question_id)]

    def _learn(self, row: Capture) -> None:
        if row["outcome"] == "failed":
            return
        if row["kind"] == "question":
            weigh_absence(row, None if self.first else self.doubt)
            row["edition"] = row.get("edition") or ((self.first and self.first["edition"]) or 0) + 1
            self.first, self.parts = row | {"body": None}, {}
        else:
            self.parts[row["url"]] = row | {"body": None}
        if self.first and self.first["outcome"] == "ok" and not self._missing_parts(self.first):
            self.verdict = row["verdict"] = self._judge(self.first)

    def _pages(self, first: Capture) -> list[Capture]:
        return [first, *(part for part in self.parts.values() if part["kind"] == "answers")]

    def _expansions(self, first: Capture) -> list[Expansion]:
        """A post may stand on several pages, the question on all of them."""
        return [expansion for page in self._pages(first) for expansion in page.get("expansions") or ()]

    def _missing_parts(self, first: Capture) -> list[Request]:
        site, question_id, generation = self.site, self.question_id, first["capture_id"]
        further_pages = range(2, min(first.get("page_count") or 1, MAX_PAGES) + 1)
        parts = [page_request(site, question_id, page, generation) for page in further_pages]
        posts = dict.fromkeys(expansion["post_id"] for expansion in self._expansions(first))
        parts += [comments_request(site, question_id, post, generation) for post in posts]
        return [part for part in parts if part.url not in self.parts]

    def _judge(self, first: Capture) -> Verdict | None:
        """None means that the whole thread is fetched again."""
        rows = [first, *self.parts.values()]
        if any(row["outcome"] == "ok" and row.get("found_ids") is None for row in rows):
            return "unreadable"
        if all(row["outcome"] == "ok" for row in rows) and self._parts_agree(first):
            return "whole"
        # A lone page cannot have changed while it was read.
        return "disagrees" if not self.parts or (first["edition"] or 0) >= MAX_TRIES else None

    def _parts_agree(self, first: Capture) -> bool:
        pages = self._pages(first)
        answers = {answer for page in pages for answer in page["found_ids"] or ()}
        return all(page.get("stated_total") in (None, len(answers)) for page in pages) and all(
            len(self.parts[comments_url(self.site, post["post_id"])]["found_ids"] or ())
            == post["comments_total"]
            for post in self._expansions(first)
        )
