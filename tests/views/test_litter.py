import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackcorpus.views.litter import is_canned, remove_litter
from stackcorpus.views.rules import RULES
from support.views import SITE, comment, thread

PICTURE = "https://i.sstatic.net/a.png"
ORIGINAL = f"[An older question](https://{SITE}/questions/7/older)"
LITTER = [
    (
        "duplicate-banner",
        "> **Possible Duplicate:**  \n> [Why is $0!=1$?](https://a.example/7)\n\nHow?",
        "How?",
    ),
    ("duplicate-banner", f"> **Possible Duplicate:**  \n> {ORIGINAL}\n\nHow?", "How?"),
    ("duplicate-banner", f"> **Possible Duplicates:**  \n> {ORIGINAL}  \n> {ORIGINAL}\n\n> Mine", "> Mine"),
    ("duplicate-banner", f"> **This question already has an answer here:**\n>\n> - {ORIGINAL}\n\nA", "A"),
    (
        "placeholder-text",
        f"See [![enter image description here]({PICTURE})]({PICTURE})",
        f"See ![]({PICTURE})",
    ),
    ("placeholder-text", f"![alt text]({PICTURE})", f"![]({PICTURE})"),
    ("placeholder-text", f"[![Enter image description here]({PICTURE})](/b)", f"[![]({PICTURE})](/b)"),
    ("placeholder-text", f"![введите сюда описание изображения]({PICTURE})", f"![]({PICTURE})"),
    ("placeholder-text", f"[enter image description here]({PICTURE})I", f"<{PICTURE}>I"),
    ("placeholder-text", "[![enter image description here][1]][1]A", "A"),
    ("placeholder-text", "A !\\[enter image description here]\\[1]", "A "),
    ("placeholder-text", "[enter link description here](https://a.example/b)", "<https://a.example/b>"),
    (
        "redirect",
        "[`K&R`](http://rads.stackoverflow.com/amzn/click/com/0131103628).",
        "[`K&R`](https://www.amazon.com/dp/0131103628).",
    ),
    (
        "redirect",
        "[a](https://www.google.de/url?sa=t&q=&url=https%3A%2F%2Fa.example%2Fb%29%20%3Cc%3E&usg=A)",
        "[a](https://a.example/b%29%20%3Cc%3E)",
    ),
    ("redirect", "Buy [the book](https://amzn.to/a1B2).", "Buy the book."),
    ("redirect", "[a](http://engine.adzerk.net/r?e=x&url=http%3A%2F%2Fa.example)", "[a](http://a.example)"),
    ("tracking-parameter", "[a](https://a.example/?ref=ad7)", "[a](https://a.example/)"),
    (
        "tracking-parameter",
        "<https://a.example/?utm_source=x&id=3&fbclid=y#b>",
        "<https://a.example/?id=3#b>",
    ),
    (
        "tracking-parameter",
        "$5 at [a](https://www.amazon.de/dp/1?tag=b-21), $6",
        "$5 at [a](https://www.amazon.de/dp/1), $6",
    ),
]


def cleaned(body, rules=RULES, site=SITE):
    found = thread(body=body, site=site)
    counts = remove_litter(found, rules)
    return found["body_markdown"], counts


@pytest.mark.parametrize(("rule", "body", "expected"), LITTER)
def test_litter_goes_and_is_counted_unless_its_rule_is_off(rule, body, expected):
    assert cleaned(body) == (expected, {rule: 1})
    assert cleaned(body, set(RULES) - {rule})[1][rule] == 0


@pytest.mark.parametrize(
    "body",
    [
        "https://a.example/p?id=1&utm_source=xを開くとエラーになります。",
        '{"url":"https://a.example/p?utm_source=x","id":5}',
        "> Possible duplicate rows are marked in red.\n\nWhy?",
        f"![A plot of both]({PICTURE})",
        "Write [alt text] or [link text][1] there.",
        "The editor writes enter image description here for me.",
        "[a](https://github.com/a/b?ref=main&tag=v1) <https://www.google.com/search?q=https://a.example>",
        "[a](https://www.google.com/url?q=javascript:alert(1))",
    ],
)
def test_what_the_author_wrote_stays(body):
    assert cleaned(body) == (body, {})


WRAPS = ["```\n{}\n```", "- a\n\n  ````md\n  ```\n  {}\n  ````", "``{}``", "$$\\text{{{}}}$$", "$a {} b$"]


@settings(max_examples=200, derandomize=True, database=None)
@given(st.lists(st.tuples(st.sampled_from(WRAPS), st.sampled_from([body for _, body, _ in LITTER[3:-1]]))))
def test_code_and_formulas_are_never_changed(pieces):
    protected = [wrap.format(body.replace("`", "")) for wrap, body in pieces]
    body = "\n\n![alt text](/a)\n\n".join(protected)
    assert cleaned(body, site="math.stackexchange.com")[0] == "\n\n![](/a)\n\n".join(protected)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"Possible duplicate of {ORIGINAL}", True),
        (f"Does this answer your question? {ORIGINAL}", True),
        (f"Isto não responde. - [Da Revisão](https://{SITE}/review/late-answers/12)", True),
        ("Let us [continue this discussion in chat](https://chat.stackexchange.com/rooms/1).", True),
        (f"Possible duplicate of {ORIGINAL}, but that one needs `sudo`.", False),
        (f"I asked for it in [this edit](https://{SITE}/review/suggested-edits/12)", False),
    ],
)
def test_canned_comments(body, expected):
    assert is_canned(comment(1, body)) == expected
    assert is_canned(comment(1, body, user=-1))
