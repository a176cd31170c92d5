"""Cutting the controls out of a page saves time, and changes nothing else."""

import gzip
import random
import re

import pytest

from stackcorpus.pages import PageError, document, parse_page
from stackcorpus.pages.controls import without_controls

VOTES = b'<div class="votecell post-layout--left"><div><button>Up</button>%b<svg></svg></div></div>\n'
SCORE = b'<div class="js-vote-count big" data-value="3">3</div>'
CELL = b'<div class="answercell post-layout--right"><p>Text</p></div>'
THREAD = b'<div id="follow-ups-container-1"><div><h2>2 Comments</h2>%b</div></div>'
DATA = b'<script type="application/json" data-role="module-args" data-module-name="islands/follow-ups/a">'
SHOWN = b"<div>Thanks</div>"


def outcome(html):
    try:
        return parse_page(html)
    except PageError as error:
        return error.reason


def test_only_the_score_stays():
    form = b'<form id="post-form"><textarea></textarea></form>'
    assert without_controls((VOTES % SCORE + CELL) * 2 + form + b"end") == (SCORE + CELL) * 2 + b"end"


def test_of_threaded_comments_the_heading_and_the_script_stay():
    assert without_controls((THREAD % SHOWN + DATA) * 2) == (THREAD % b"" + DATA) * 2


@pytest.mark.parametrize(
    "column",
    [
        THREAD % SHOWN,
        THREAD % SHOWN + b"</div>" + DATA,
        THREAD.replace(b"h2", b"h3") % SHOWN + DATA,
        THREAD % SHOWN + b'</div><div id="answer-2">' + THREAD % SHOWN + DATA,
        VOTES % b"" + CELL + VOTES % SCORE + CELL,
        VOTES % SCORE.replace(b"3<", b"<div>3</div><") + CELL,
        VOTES % SCORE + CELL.replace(b"answercell", b"newcell"),
        VOTES % SCORE + b" " * 9000 + CELL,
        VOTES % SCORE,
        VOTES % SCORE + b'</div></div><div id="answer-2"><div>' + VOTES % SCORE + CELL,
    ],
)
def test_an_unknown_layout_is_left_whole(column):
    assert without_controls(column) == column


def test_damage_never_makes_the_column_grow_or_lose_its_text():
    rng = random.Random(5)
    pieces = re.findall(rb"<[^<]*", (VOTES % SCORE + CELL) * 3)
    for _ in range(2000):
        column = b"".join(piece for piece in pieces if rng.random() < 0.9 or b"cell" in piece)
        assert len(without_controls(column)) <= len(column)
        assert without_controls(column).count(b"Text") == column.count(b"Text")


def test_real_pages_read_the_same_uncut(real_data, monkeypatch):
    pages = [gzip.decompress(path.read_bytes()) for path in sorted(real_data.glob("pages/question/*.gz"))]
    assert sum(len(without_controls(page)) < len(page) for page in pages) > len(pages) / 2
    cut = list(map(outcome, pages))
    monkeypatch.setattr(document, "without_controls", lambda column: column)
    assert list(map(outcome, pages)) == cut
