"""Applies a delivery as the docs tell a customer to."""

import json
import re
from pathlib import Path

_PAGE = (Path(__file__).parents[2] / "docs" / "deliveries.md").read_text()
_EXAMPLE = {}
exec(re.search(r"```python\n(.*?)```", _PAGE, re.DOTALL)[1], _EXAMPLE)
records, updated = _EXAMPLE["records"], _EXAMPLE["updated"]


def by_link(threads):
    threads = list(threads)
    found = {thread["link"]: thread for thread in threads}
    assert len(found) == len(threads)
    return found


def without_counters(value):
    if isinstance(value, list):
        return sorted(map(without_counters, value), key=lambda item: json.dumps(item, sort_keys=True))
    if not isinstance(value, dict):
        return value
    counters = ("view_count", "view_count_is_exact", "score", "reputation", "snapshot_date", "is_answered")
    return {name: without_counters(inner) for name, inner in value.items() if name not in counters}


def links(threads):
    posts = [post for thread in threads for post in (thread, *thread["answers"])]
    return {each["link"] for post in posts for each in (post, *post["comments"])}


def removed_links(delivery):
    return sorted(
        link for each in records(delivery, "removed.jsonl") for link in (each["link"], *each["includes"])
    )
