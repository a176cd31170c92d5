import gzip
import json
import random
from html import escape
from itertools import islice

import pytest
from selectolax.lexbor import LexborHTMLParser

from stackcorpus.network.mathjax import Delimiters
from stackcorpus.review.safe_html import safe_html

SITE = "math.stackexchange.com"


def shown(html, delimiters=Delimiters.DOLLAR):
    return LexborHTMLParser(f"<body>{safe_html(html, SITE, delimiters)}").body


@pytest.mark.parametrize(
    ("html", "delimiters", "formulas"),
    [
        ("<p>$a &lt; b$ and $$c$$</p>", Delimiters.DOLLAR, ["a<b", "c"]),
        (r"<p>$\mathbb R {\bf x} \frak{C}$</p>", Delimiters.DOLLAR, ["ℝ𝐱ℭ"]),
        (r"<p>$5 buys \$x\$</p>", Delimiters.ESCAPED_DOLLAR, ["x"]),
        ("<p>$5 or $6</p>", None, []),
        ("<pre>$a $b</pre><p><code>$c$</code></p>", Delimiters.DOLLAR, []),
    ],
)
def test_formulas_are_typeset_where_the_site_would(html, delimiters, formulas):
    assert [node.text() for node in shown(html, delimiters).css("math")] == formulas


@pytest.mark.parametrize(
    "formula",
    [
        *("$x^$", r"$\left($", r"$\def\a{\a\a}\a$", f"${'{' * 2000}x{'}' * 2000}$"),
        *(r"$a \not\ge b$", r"$\cancel{x}$", r"${\bf 1}$", r"$\Ker M$", r"$$k = 1 \\ d = 2$$", r"$\sqrt23$"),
        r"$\text{a<b}$",
    ],
)
def test_a_formula_that_cannot_be_typeset_rightly_stays_as_typed(formula):
    assert shown(f"<p>{escape(formula)}</p>").css_first(".tex").text() == formula


def test_text_beside_a_formula_stays_text():
    body = shown("<p>&lt;b&gt; &amp;amp; $x$ &lt;i&gt;</p>")
    assert body.text() == "<b> &amp; x <i>"


def test_an_image_becomes_a_link_and_a_relative_link_leads_to_the_site():
    body = shown('<img src="/a.png" alt="a &lt;plot&gt;"><a href="/q/1"><img src="/b.png"></a>')
    assert [(a.attributes["href"], a.text()) for a in body.css("a")] == [
        (f"https://{SITE}/a.png", "a <plot>"),
        (f"https://{SITE}/q/1", "image"),
    ]


def test_a_video_is_a_link():
    assert shown('<iframe src="//e.com/v"></iframe>').css_first("a").attributes["href"] == "https://e.com/v"


def test_a_cell_keeps_its_alignment_without_its_style():
    body = shown('<table><tr><td style="text-align: right;">1</td><td align="center">2</td></tr></table>')
    assert [cell.attributes for cell in body.css("td")] == [{"align": "right"}, {"align": "center"}]


def test_no_mix_of_markup_leaves_anything_active():
    pieces = [
        *(f"<{tag}>" for tag in ("math", "mtext", "table", "svg", "style", "noscript", "form", "pre", "a")),
        *("</math>", "</style>", "</p>", "<!--", "-->", "$", "}", '"', r"$\text{", r"$\style{color:red}{x}$"),
        *("<img src=x onerror=f()>", "&lt;img src=x onerror=f()&gt;", "<a href=javascript:f()>"),
        *(r"$\href{javascript:f()}{x}$", '<img src="javascript:f()">', "<p id=site class=thread>"),
    ]
    chance = random.Random(0)
    for _ in range(1500):
        html = "".join(chance.choices(pieces, k=8))
        body = shown(html)
        assert not body.css("img, svg, style, form, [id], [style], [onerror], [src], .thread"), html
        assert all(node.attributes["href"].startswith("https://") for node in body.css("[href]")), html


def test_nearly_all_real_formulas_are_typeset(real_data):
    with gzip.open(real_data / "bodies" / "math.jsonl.gz", "rt") as lines:
        bodies = [shown(json.loads(line)["html"]) for line in islice(lines, 300)]
    typeset, left = (sum(len(body.css(selector)) for body in bodies) for selector in ("math", ".tex"))
    assert typeset > 20 * left
    assert typeset > 1000
