"""Cuts out of a page's bytes what the parser never reads, which saves half of the parsing.

A post cannot contain these marks, because its `<` is escaped. Where a mark is missing, nothing is cut.
"""

import re

from stringzilla import count, find, rfind

_ANSWER_FORM = b'<form id="post-form"'
_VOTES = b'<div class="votecell post-layout--left">'
_SCORE_START = b'<div class="js-vote-count '
_SCORE = re.compile(rb"<div[^<]*</div>")
_CELL_END = b'cell post-layout--right">'
_CELL_STARTS = (b'<div class="answer', b'<div class="post')
_NEXT_POST = b'<div id="answer-'
_LONGEST_VOTES = 8000
_THREAD = b'<div id="follow-ups-container'
_THREAD_DATA = (
    b'<script type="application/json" data-role="module-args" data-module-name="islands/follow-ups/'
)


def without_controls(column: bytes) -> bytes:
    return _without_answer_form(_without_votes(_without_shown_threads(column)))


def _without_shown_threads(column: bytes) -> bytes:
    """Threaded comments are read from their script. Of the copy that the page shows, the heading stays."""
    kept, at = [], 0
    while (start := find(column, _THREAD, at)) >= 0 and (end := find(column, _THREAD_DATA, start)) >= 0:
        heading_end = find(column, b"</h2>", start, end)
        if heading_end < 0 or _open_divs(column, start, end) or find(column, _NEXT_POST, start, end) >= 0:
            break
        kept += [column[at:heading_end], b"</h2>", b"</div>" * _open_divs(column, start, heading_end)]
        at = end
    return b"".join([*kept, column[at:]])


def _open_divs(column: bytes, start: int, end: int) -> int:
    return int(count(column, b"<div", start, end) - count(column, b"</div", start, end))


def _without_votes(column: bytes) -> bytes:
    kept, at = [], 0
    while (start := find(column, _VOTES, at)) >= 0:
        # Of the cell beside a post, only the score stays.
        following = find(column, _CELL_END, start, start + _LONGEST_VOTES)
        end = column.rfind(b"<", start, max(following, start))
        score = _SCORE.match(column, find(column, _SCORE_START, start, end), end)
        if not score or score.start() <= start or column[end:following] not in _CELL_STARTS:
            break
        if find(column, _NEXT_POST, start, end) >= 0:  # This post's own cell is missing.
            break
        kept += [column[at:start], score[0]]
        at = end
    return b"".join([*kept, column[at:]])


def _without_answer_form(column: bytes) -> bytes:
    start = rfind(column, _ANSWER_FORM)
    end = find(column, b"</form>", start) if start >= 0 else -1
    return column[:start] + column[end:].removeprefix(b"</form>") if end >= 0 else column
