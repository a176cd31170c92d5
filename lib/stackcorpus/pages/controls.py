"""Cuts vote buttons and the answer form out of a page's bytes, which saves a third of the parsing.

A post cannot contain these marks, because its `<` is escaped. Where a mark is missing, nothing is cut.
"""

import re

from stringzilla import find, rfind

_ANSWER_FORM = b'<form id="post-form"'
_VOTES = b'<div class="votecell post-layout--left">'
_SCORE_START = b'<div class="js-vote-count '
_SCORE = re.compile(rb"<div[^<]*</div>")
_CELL_END = b'cell post-layout--right">'
_CELL_STARTS = (b'<div class="answer', b'<div class="post')
_NEXT_POST = b'<div id="answer-'
_LONGEST_VOTES = 8000


def without_controls(column: bytes) -> bytes:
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
    return b"".join([*kept, _without_answer_form(column[at:])])


def _without_answer_form(rest: bytes) -> bytes:
    start = rfind(rest, _ANSWER_FORM)
    end = find(rest, b"</form>", start) if start >= 0 else -1
    return rest[:start] + rest[end:].removeprefix(b"</form>") if end >= 0 else rest
