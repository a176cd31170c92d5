"""Saved replies of the Stack Exchange API. Each question in them becomes a page of its own."""

import io
import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from typing import Any

from stackcorpus.archives.pages.files import UNPACKING_ERRORS, Found, opened, problem_of
from stackcorpus.errors import StackcorpusError

MAX_REPLY_BYTES = 256 * 2**20
_SAMPLE_BYTES = 2**20
_READING_ERRORS: tuple[type[Exception], ...] = (*UNPACKING_ERRORS, UnicodeDecodeError)
_SIGN_OF_A_REPLY = re.compile(rb'"(?:question_id|error_id)"')
_NAMED_AS_LINES = re.compile(r"(?i)\.(?:jsonl|ndjson)(?:\.\w+)?$")
_LINE = re.compile(r".+\n?|\n")
# Within one larger piece of JSON, a comma or a closing bracket would follow.
_LINE_BY_ITSELF = re.compile(r"(?m)^[{\[].*+(?!\s*[,\]}])")
_UNDECODED = re.compile("[\ud800-\udfff]")
_PAST_DATES = ("creation_date", "last_activity_date", "last_edit_date", "closed_date")


def holds_replies(location: str) -> bool:
    """Folders of pages often hold other JSON, which is no loss to pass over."""
    try:
        with opened(location) as file:
            return bool(_SIGN_OF_A_REPLY.search(file.read(_SAMPLE_BYTES).replace(b"\0", b"")))
    except UNPACKING_ERRORS:
        return True  # So that it is quarantined.


def read_replies(location: str, site: str | None = None) -> Iterator[Found]:
    """`site` is that of the questions that do not link to their own."""
    try:
        for line, text in _replies(location):
            yield from _questions_in(text, line, location, site)
    except _READING_ERRORS as error:
        yield Found(location, problem=problem_of(error))


def _replies(location: str) -> Iterator[tuple[int, str]]:
    """Each with the line on which it starts. A file has one on each line, or is one as a whole."""
    with opened(location) as file:
        encoding = json.detect_encoding(file.peek(4)[:4])
        text = io.TextIOWrapper(file, encoding, "surrogateescape" if "8" in encoding else "surrogatepass")
        next_line = partial(text.readline, MAX_REPLY_BYTES + 1)
        start = next_line()
        if not (_NAMED_AS_LINES.search(location) or _is_json(start)):
            start += text.read(MAX_REPLY_BYTES + 1 - len(start))
            if not any(_is_json(line[0]) for line in _LINE_BY_ITSELF.finditer(start)):
                yield 1, start
                return
            start += next_line()  # The read may have ended within a line.
        lines = chain((line[0] for line in _LINE.finditer(start)), iter(next_line, ""))
        yield from ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _questions_in(text: str, line: int, location: str, site: str | None) -> Iterator[Found]:
    where = f"line:{line} in {location}"
    if len(text) > MAX_REPLY_BYTES:
        raise StackcorpusError(
            f"{location} has more than {MAX_REPLY_BYTES >> 20} MB of JSON in one piece. Write it with one "
            "question or reply on each line. No page was imported."
        )
    try:
        reply = json.loads(text)
    except (ValueError, RecursionError):
        yield Found(where, problem="broken-json: it is cut off, or no JSON")
        return
    if isinstance(reply, dict) and "error_id" in reply:
        name = re.sub(r"\W", "", str(reply.get("error_name", "")))[:40]
        yield Found(where, problem=f"api-error: the API answered with an error, not with questions ({name})")
        return
    items = reply.get("items", [] if "has_more" in reply else [reply]) if isinstance(reply, dict) else reply
    items = items if isinstance(items, list) else [items]
    # A reply is no older than the newest thing in it. A bare list may have been gathered over years.
    of_reply = max(_dates_in(items), default=None) if isinstance(reply, dict) else None
    # Half an emoji may come as a JSON escape, and goes back to one. Undecoded bytes are a fault.
    errors = "strict" if _UNDECODED.search(text) else "backslashreplace"
    for number, item in enumerate(items, 1):
        seconds = of_reply or max(_dates_in([item]), default=None)
        time = None if seconds is None else datetime.fromtimestamp(seconds, UTC)
        found = Found(f"line:{line}/item:{number} in {location}", captured_at=time, is_from_api=True)
        if site and isinstance(item, dict) and "link" not in item:
            found.url = f"https://{site}"
        try:
            found.served = json.dumps(item, ensure_ascii=False, separators=(",", ":")).encode(errors=errors)
        except UnicodeEncodeError:
            found.problem = "bad-encoding: the question is not valid UTF-8"
        yield found


def _dates_in(posts: Any) -> Iterator[int]:
    for post in posts if isinstance(posts, list) else []:
        if isinstance(post, dict):
            dates = (post.get(name) for name in _PAST_DATES)
            yield from (date for date in dates if isinstance(date, int) and 0 <= date < 10**10)
            yield from _dates_in(post.get("answers"))
            yield from _dates_in(post.get("comments"))
