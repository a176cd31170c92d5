"""removed.jsonl: the posts that the old release has and the new one lacks."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Annotated, Literal, TypedDict

from stackcorpus.model.arrow_rows import Row

REMOVED = "removed.jsonl"
REMOVAL_COUNTS = ("removals", "threads", "answers", "comments")


class Removal(TypedDict):
    kind: Annotated[Literal["thread", "answer", "comment"], "What is no longer there."]
    link: Annotated[str, "Its address on the site."]
    site: Annotated[str, "The site's host."]
    question_id: Annotated[int, "The thread that it was, or was in."]
    includes: Annotated[list[str], "The links of the answers and comments that went with it."]


def removals(posts: Iterable[Row]) -> Iterator[Removal]:
    """`posts` come by thread, in reading order. A post whose parent is gone too is listed with it."""
    for (site, question_id), of_thread in groupby(posts, itemgetter("site", "question_id")):
        found: list[Removal] = []
        listed_in: dict[str, Removal] = {}
        for post in of_thread:
            whole_thread = found[0] if found and found[0]["kind"] == "thread" else None
            if removal := whole_thread or listed_in.get(post["parent"]):
                removal["includes"].append(post["link"])
            else:
                listed_in[post["link"]] = Removal(
                    kind=post["kind"], link=post["link"], site=site, question_id=question_id, includes=[]
                )
                found.append(listed_in[post["link"]])
        yield from found


def count_removal(removal: Removal, counts: Counter[str]) -> None:
    counts.update(["removals", f"{removal['kind']}s"])
    counts.update("comments" if "/comments/" in link else "answers" for link in removal["includes"])
