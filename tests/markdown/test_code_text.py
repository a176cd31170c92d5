"""What a reader sees of a body, beyond its text: markup in code blocks, and players."""

import random

import pytest

from stackcorpus.markdown import convert_body
from stackcorpus.pages import parse_page
from support.pages import question_page

SITE = "stackoverflow.com"
VIDEO = "https://www.youtube.com/embed/AAAAAAAAAAA?start=0"


def converted(html, site=SITE):
    conversion = convert_body(html, site, is_typed_comment=False, round_trip=True)
    assert (conversion.fault, conversion.round_trip_ok) == (None, True), html
    return conversion.markdown


@pytest.mark.parametrize(
    ("html", "code"),
    [
        ("limit = 2<sup>10</sup> - <s>2</s>1", "limit = 2^10 - ~~2~~1"),
        ("<code>x<sub>1</sub><sup>2</sup> (BCD)<sup>-1</sup></code>", "x_1^2 (BCD)^(-1)"),
        ("H<sub>2</sub>O 2<sup>n<sub>1</sub></sup>", "H_(2)O 2^(n_1)"),
        ("a<sup> b </sup>c<sup> </sup><b>d</b>", "a ^b c d"),
        ("<del>a\n  b\n</del>c", "~~a\n  b~~\nc"),
        ("<sub>| small |\n| print |</sub>", "| small |\n| print |"),
    ],
)
def test_markup_in_a_code_block_keeps_its_meaning(html, code):
    assert converted(f"<pre>{html}</pre>") == f"```\n{code}\n```"


def test_markup_in_a_code_block_in_a_cell():
    html = "<table><tr><td><pre>2<sup>10</sup></pre></td></tr></table>"
    conversion = convert_body(html, SITE, is_typed_comment=False, round_trip=False)
    assert (conversion.markdown, conversion.fault) == ("| `2^10` |\n| --- |", None)


def test_random_markup_in_code_blocks_passes_both_checks():
    rng = random.Random(1)

    def part(depth):
        tag = rng.choice(["sup", "sub", "s", "b", "code"])
        if not depth or rng.random() < 0.5:
            return rng.choice(["a", "10", " ", "\n", "^", "_", "(", ")", "~", "-1", "é"])
        return f"<{tag}>{''.join(part(depth - 1) for _ in range(rng.randrange(3)))}</{tag}>"

    for _ in range(500):
        converted(f"<pre>x{''.join(part(3) for _ in range(4))}</pre>")


def test_a_picture_in_a_code_block_follows_it():
    assert converted('<pre>a <img src="//e.com/p" alt="b"></pre>') == "```\na \n```\n\n![b](https://e.com/p)"


@pytest.mark.parametrize(
    "player",
    [
        f'<p><div class="youtube-embed"><div>\n<iframe src="{VIDEO}"></iframe>\n</div></div></p>',
        f'<iframe src="{VIDEO.removeprefix("https:")}">No frames</iframe>',
        f'<video controls><source src="{VIDEO}"></video>',
    ],
)
def test_a_video_becomes_a_link_from_a_dump_and_from_a_page(player):
    html = f"<p>Watch:</p>{player}<p>Why?</p>"
    on_a_page = parse_page(question_page(body=html)).posts[0].body
    assert converted(html) == converted(on_a_page) == f"Watch:\n\n<{VIDEO}>\n\nWhy?"


def test_a_frame_that_is_not_on_the_web_leaves_nothing():
    assert converted('<p>a<iframe src="javascript:b()"></iframe></p>') == "a"


def test_matter_modeling_has_formulas_under_its_old_name_too():
    typed = r"Take $\{x_i\}$"
    found = convert_body(typed, "materials.stackexchange.com", is_typed_comment=True, round_trip=False)
    assert found.markdown == typed
