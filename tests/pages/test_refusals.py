import json
import pickle

import pytest

from stackcorpus.errors import StackcorpusError
from stackcorpus.pages import PageError, identify, parse_page
from support.pages import URL, answer, card, frame, question_page

PAGE = question_page(answer(20))


def titled(title, body=""):
    return f"<html><head><title>{title}</title></head><body>{body}{'<p>Filler</p>' * 20}</body></html>"


NOT_CONTENT = {
    "challenge": [
        titled("Just a moment..."),
        titled("Un momento…", "<script>window._cf_chl_opt={}</script>"),
    ],
    "rate-limited": [titled("Too Many Requests - Stack Exchange"), "Too Many Requests"],
    "maintenance": [titled("Stack Exchange", "<h1>We are currently offline for maintenance</h1>")],
    "not-found": [
        frame("", f'<meta property="og:url" content="{URL}">', "Page not found - Stack Overflow"),
        titled("Страница не найдена - Stack Overflow на русском"),
    ],
    "error-page": [
        titled("502 Bad Gateway"),
        titled("Error - Stack Overflow"),
        titled("a.com | 522: Timed out"),
    ],
    "empty": ["", b"", " \r\n", b"\xef\xbb\xbf"],
    "too-large": [b" " * (33 << 20), "<div>" * 30_000, "<DIV></x>" * 30_000],
    "not-stack-exchange": [titled("Error handling in Go"), b"\x1f\x8b\x08\xff\x00", "{}", "<p>Hello</p>"],
    "unknown-address": [question_page(site="example.org")],
    "unsupported-markup": [
        frame("<h1>Tags</h1>", '<meta property="og:url" content="https://superuser.com/tags">')
    ],
    "altered": [
        question_page(site="web.archive.org/web/20200101000000/https://stackoverflow.com"),
        str(PAGE.encode()),
        str(PAGE.replace("\n", "").encode()),
        str(PAGE.replace("\n", "\r\n").encode())[2:-1],
        repr(PAGE),
        json.dumps(PAGE),
    ],
    "truncated": [PAGE[:30], question_page(title="Page not found")[:140]],
}
NOT_READABLE = {
    "truncated": [PAGE[:-400], PAGE[: PAGE.index("<body")], PAGE[: PAGE.index("<footer")]],
    "unsupported-markup": [
        PAGE.replace('id="question"', ""),
        PAGE.replace('class="answer ', 'class="reply '),
    ],
    "missing-field": [
        PAGE.replace("js-post-body", "prose"),
        question_page(body=" "),
        question_page(title=""),
        question_page(answer(20, cards=card(when="")).replace("dateCreated", "")),
        PAGE.replace("answers-header", "header"),
        PAGE.replace("answer-20", "").replace("data-answerid", "x"),
    ],
    "not-found": [PAGE.replace('class="question"', 'class="question deleted-answer"')],
    "altered": [
        PAGE.replace("<html ", '<html class="translated-ltr" '),
        question_page(
            body='<div class="youtube-embed"><div><iframe src="./a_files/b.html"></iframe></div></div>'
        ),
    ],
    "bad-encoding": [PAGE.encode("cp1252")],
}


def cases(table):
    return [
        pytest.param(html, reason, id=f"{reason}-{number}")
        for reason, pages in table.items()
        for number, html in enumerate(pages)
    ]


@pytest.mark.parametrize("read", [parse_page, identify])
@pytest.mark.parametrize(("html", "reason"), cases(NOT_CONTENT))
def test_what_is_not_content_has_no_identity_either(read, html, reason):
    with pytest.raises(PageError) as caught:
        read(html, URL)
    assert (caught.value.reason, caught.value.__cause__) == (reason, None)


@pytest.mark.parametrize(("html", "reason"), cases(NOT_READABLE))
def test_a_page_that_cannot_be_read_can_still_be_identified(html, reason):
    assert identify(html).url == URL
    with pytest.raises(PageError) as caught:
        parse_page(html)
    assert (caught.value.reason, caught.value.__cause__) == (reason, None)


@pytest.mark.parametrize("words", ["Just a moment...", "Page not found", "Too Many Requests", "_cf_chl_opt"])
def test_a_question_about_a_failure_is_content(words):
    assert parse_page(question_page(title=words, body=f"<h1>{words}</h1>")).posts[0].title == words


def test_the_error_reads_as_reason_and_detail_in_any_process():
    error = pickle.loads(pickle.dumps(PageError("empty", "nothing there")))
    assert isinstance(error, StackcorpusError)
    assert (str(error), error.reason) == ("empty: nothing there", "empty")


def test_an_unforeseen_fault_becomes_a_page_error_that_quotes_nothing(monkeypatch):
    def fail(*_):
        raise KeyError("a stranger's words")

    monkeypatch.setattr("stackcorpus.pages.thread.read_thread", fail)
    with pytest.raises(PageError, match=r"^unsupported-markup: reading it failed with KeyError$"):
        parse_page(PAGE)
