"""What is asked of the API: a filter, a walk through a site by date, and questions by id."""

import json
import time
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import UTC, datetime

from stackcorpus.captures import Capture, CaptureKind, Commented, Listed, page_bytes
from stackcorpus.crawl.api import protocol
from stackcorpus.crawl.api.protocol import API_HOST, PAGE_SIZE, ApiReply, Item, address_of
from stackcorpus.crawl.api.threads import about_question, thread_row
from stackcorpus.crawl.frontier.robots import Permission
from stackcorpus.crawl.frontier.threads import Doubt, weigh_absence
from stackcorpus.crawl.frontier.walks import Walk
from stackcorpus.crawl.frontier.work import Request, Work
from stackcorpus.crawl.transport.judge import failed, stored


class ApiWork(Work):
    @property
    def host(self) -> str:
        return API_HOST

    @abstractmethod
    def read(self, reply: ApiReply) -> tuple[Capture, list[Capture]]:
        """What the reply's own row says, and a row for each of its questions. It changes nothing here."""

    def wants_threads(self) -> bool:
        """Whether the request needs the filter for whole threads."""
        return False

    def given_up(self, problem: str) -> list[Capture]:
        """A row for each question that could not be asked for."""
        return []

    def _request(self, address: str, kind: CaptureKind = "api", url: str | None = None) -> list[Request]:
        return [Request(kind, self.site, url or address, address)]


class FilterWork(ApiWork):
    """Has the API make the filter that asks for whole threads."""

    comes_first = True

    def __init__(self, site: str) -> None:
        super().__init__(site, ("filter",))
        self._is_made = False

    def needs(self) -> list[Request]:
        return [] if self._is_made else self._request(protocol.FILTER_ADDRESS, "api-filter")

    def read(self, reply: ApiReply) -> tuple[Capture, list[Capture]]:
        if objection := protocol.objection_to_filter(reply):
            return failed("refused: the filter lacks fields") | {"stop": objection}, []
        return stored(reply.items[0]["filter"].encode()), []

    def _learn(self, row: Capture) -> None:
        self._is_made = row["outcome"] == "ok"


@dataclass
class ApiPermission(Permission):
    """The API has no robots.txt. What comes before all else here is the filter."""

    filter: str = ""

    def knows(self, site: str) -> bool:
        return bool(self.filter)

    def first_work(self, site: str) -> Work:
        return FilterWork(site)

    def learn(self, row: Capture) -> str | None:
        if body := row.get("body"):
            self.filter = page_bytes(body).decode()
        elif not row.get("retry_at"):
            return f"No answer from the Stack Exchange API ({row['problem']}). Run the same command later."
        return None


class DateWalkWork(ApiWork):
    """Reads the site's total, then for a top-up its new comments, then its questions, oldest first.

    Each request starts at the newest date seen so far, so that no change to the site can shift a page.
    """

    def __init__(self, walk: Walk) -> None:
        super().__init__(walk.site, walk.key)
        self.walk = walk

    def wants_threads(self) -> bool:
        return self.walk.step == "questions"

    @property
    def _is_by_activity(self) -> bool:
        return self.walk.role == "changed" and self.walk.step == "questions"

    def needs(self) -> list[Request]:
        walk = self.walk
        if walk.end:
            return []
        if walk.step == "total":
            return self._request(address_of("info", site=self.site))
        sort, start = ("activity", "min") if self._is_by_activity else ("creation", "fromdate")
        query = {"site": self.site, "sort": sort, "order": "asc", start: walk.cursor, "page": walk.page}
        return self._request(address_of(walk.step, **query, pagesize=PAGE_SIZE))  # type: ignore[arg-type]

    def read(self, reply: ApiReply) -> tuple[Capture, list[Capture]]:
        walk = replace(self.walk)
        row: Capture = {"outcome": "ok"}
        threads: list[Capture] = []
        is_promised = reply.has_more or walk.deepest or (walk.role == "created" and walk.first_total)
        if not reply.items and (is_promised or walk.step == "total"):
            return failed("empty: the API listed nothing where there must be more"), []
        if walk.step == "total":
            walk.total = walk.first_total = row["stated_total"] = int(reply.items[0]["total_questions"])
            walk.started_at = time.time()
            walk.started_by_site = reply.site_time.timestamp() if reply.site_time else walk.started_at
            _begin_next_step(walk)
        elif walk.step == "comments":
            row["commented"] = [
                Commented(
                    post_id=int(item["post_id"]),
                    commented_at=datetime.fromtimestamp(item["creation_date"], UTC),
                )
                for item in _advance(walk, reply, "comment_id", "creation_date")
            ]
        else:
            date = "last_activity_date" if self._is_by_activity else "creation_date"
            items = _advance(walk, reply, "question_id", date)
            row["listed"] = [Listed(question_id=int(item["question_id"]), active_at=None) for item in items]
            threads = [thread_row(self.site, item) for item in items]
        return row | {"walk": json.dumps(asdict(walk))}, threads

    def _learn(self, row: Capture) -> None:
        if state := row.get("walk"):
            after = Walk.from_json(state)
            for field in fields(Walk):  # In place, as the site's coverage holds the same object.
                setattr(self.walk, field.name, getattr(after, field.name))
        else:
            row["walk"] = json.dumps(asdict(self.walk))


def _advance(walk: Walk, reply: ApiReply, id_field: str, date_field: str) -> list[Item]:
    """Returns the items that are new. Bounds are inclusive, so those of the cursor's second come again."""
    dates = {int(item[id_field]): int(item[date_field]) for item in reply.items}
    seen = {number for number in walk.last_ids if dates.get(number) == walk.cursor}
    newest = max(dates.values(), default=walk.cursor)
    at_newest = [number for number, date in dates.items() if date == newest]
    walk.deepest += 1
    walk.had_empty_step |= not dates
    if not reply.has_more:
        _begin_next_step(walk)
    elif newest > walk.cursor:
        walk.cursor, walk.page, walk.last_ids = newest, 1, at_newest
    else:  # A whole page shares one second.
        walk.page, walk.last_ids = walk.page + 1, [*walk.last_ids, *at_newest]
    return [item for item in reply.items if item[id_field] not in seen]


def _begin_next_step(walk: Walk) -> None:
    walk.cursor, walk.page, walk.deepest, walk.last_ids = max(0, int(walk.since or 0)), 1, 0, []
    if walk.step == "questions":
        walk.end = "complete"
    else:
        walk.step = "comments" if (walk.step, walk.role) == ("total", "changed") else "questions"


@dataclass(frozen=True, slots=True)
class Wanted:
    question_id: int
    doubt: Doubt | None = None
    edition: int = 1


class IdsWork(ApiWork):
    """Up to a hundred questions of one site. A reply that has none of the `witnesses` is not believed."""

    def __init__(self, site: str, questions: list[Wanted], witnesses: Sequence[int] = ()) -> None:
        self._witnesses = witnesses
        self.url = protocol.address_of_questions(site, [questions[0].question_id])  # Short, for a key.
        super().__init__(site, ("ids", self.url))
        self._questions = {question.question_id: question for question in questions}
        self._is_answered = False

    def wants_threads(self) -> bool:
        return True

    def needs(self) -> list[Request]:
        address = protocol.address_of_questions(self.site, [*self._questions, *self._witnesses])
        return [] if self._is_answered else self._request(address, url=self.url)

    def read(self, reply: ApiReply) -> tuple[Capture, list[Capture]]:
        items = {item["question_id"]: item for item in reply.items}
        witnesses = [items.pop(number) for number in self._witnesses if number in items]
        if self._witnesses and not witnesses:
            return failed("empty: the API left out questions that are known to be there"), []
        if reply.has_more or not items.keys() <= self._questions.keys():
            return failed("wrong-page: the reply is not the questions that were asked for"), []
        absent = [self._absent(wanted) for number, wanted in self._questions.items() if number not in items]
        found = [thread_row(self.site, item, self._questions[n].edition) for n, item in items.items()]
        return {"outcome": "ok"}, absent + found

    def given_up(self, problem: str) -> list[Capture]:
        return [about_question(self.site, number) | failed(problem) for number in self._questions]

    def _absent(self, wanted: Wanted) -> Capture:
        row = about_question(self.site, wanted.question_id)
        row |= {"outcome": "missing", "problem": "not-found: the API has no such question"}
        weigh_absence(row, wanted.doubt)
        return row

    def _learn(self, row: Capture) -> None:
        self._is_answered = row["outcome"] == "ok"
