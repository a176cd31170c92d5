"""Each check must fail when the converter does."""

import re

import pytest

from stackcorpus.markdown import (
    LINK_ARTIFACT_HINT,
    comments,
    convert_body,
    has_link_artifact,
    render,
    to_markdown,
)
from stackcorpus.markdown.converter import PostConverter

MATH = "math.stackexchange.com"
BODY = """
<p>One <em>two</em> <a href="http://e.com" title="t">three</a><br>four $s_1  secret$</p>
<pre class="lang-c"><code>secret  code\n```\nmore</code></pre>
<ol start="3"><li><pre>  nested\n  secret</pre><span class="math-container">$$m_1\n  m_2$$</span></li></ol>
<blockquote class="spoiler"><p>five</p></blockquote>
<pre>2<sup>10</sup> x<sub>1</sub> <s>old</s><img src="http://e.com/p"></pre>
<iframe src="https://e.com/video"></iframe>
"""


def convert_with_damage(monkeypatch, old, new):
    convert = PostConverter.convert_soup
    assert old in to_markdown(BODY, MATH)
    monkeypatch.setattr(
        PostConverter, "convert_soup", lambda self, soup: convert(self, soup).replace(old, new)
    )
    return convert_body(BODY, MATH, is_typed_comment=False, round_trip=True)


def test_a_sound_conversion_passes():
    checked = convert_body(BODY, MATH, is_typed_comment=False, round_trip=True)
    assert (checked.fault, checked.round_trip_ok) == (None, True)
    assert convert_body(BODY, MATH, is_typed_comment=False, round_trip=False).round_trip_ok is None


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("secret  code", "secret code", "code-lost"),
        ("````", "```", "code-lost"),
        ("````", "", "code-lost"),
        ("     nested", "   nested", "code-lost"),
        ("2^10", "210", "code-lost"),
        ("2^10", "2^01", "code-lost"),
        ("x_1", "x^1", "code-lost"),
        ("~~old~~", "old", "code-lost"),
        ("s_1", "s\\_1", "formula-lost"),
        ("  secret$", " secret$", "formula-lost"),
        ("m_2", "m\\_2", "formula-lost"),
        ("$$m_1", "m_1", "formula-lost"),
    ],
)
def test_harm_to_code_or_a_formula_is_a_fault(monkeypatch, old, new, reason):
    fault = convert_with_damage(monkeypatch, old, new).fault
    assert fault.startswith(f"{reason}: ")
    assert "secret" not in fault


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("*two*", "two"),
        ("One ", "One"),
        ("five", "fife"),
        ("e.com", "f.com"),
        (' "t"', ""),
        ("  \nfour", "\nfour"),
        ("````c", "````"),
        ("3. ", "1. "),
        (">!", ">"),
        ("<https://e.com/video>", ""),
        ("![](http://e.com/p)", ""),
    ],
)
def test_other_harm_fails_only_the_round_trip(monkeypatch, old, new):
    conversion = convert_with_damage(monkeypatch, old, new)
    assert (conversion.fault, conversion.round_trip_ok) == (None, False)


def test_flattened_markup_in_code_also_fails_the_round_trip(monkeypatch):
    assert convert_with_damage(monkeypatch, "2^10", "210").round_trip_ok is False


def test_a_typed_comment_is_checked_against_its_own_text(monkeypatch):
    monkeypatch.setattr(comments, "comment_html", lambda *_: "a $c$")
    conversion = convert_body("a $b_c$", MATH, is_typed_comment=True, round_trip=True)
    assert conversion.fault.startswith("formula-lost: ")
    assert conversion.round_trip_ok is False


def test_a_crash_becomes_a_fault_that_quotes_nothing(monkeypatch):
    monkeypatch.setattr(PostConverter, "convert_soup", lambda self, soup: int("secret"))
    conversion = convert_body(BODY, MATH, is_typed_comment=False, round_trip=False)
    assert (conversion.markdown, conversion.fault) == (None, "conversion-failed: ValueError")


@pytest.mark.parametrize(
    "artifact",
    [
        "[a]([b](http://e.com))",
        "[a]([b c](http://e.com))",
        "[a](%5Bb%5D(http://e.com))",
        "[a](http://[b](http://e.com))",
        "[[a](http://e.com)](http://e.com)",
        "[\\![a](http://e.com)](http://e.com)",
        "[![a](http://e.com/i)]([b](http://e.com))",
    ],
)
def test_an_artifact_counts_only_outside_code_formulas_and_an_authors_text(artifact):
    assert re.search(LINK_ARTIFACT_HINT, artifact)
    assert has_link_artifact(f"see {artifact}", MATH)
    for harmless in (
        f"`{artifact}`",
        f"> ```\n> {artifact}\n> ```",
        f"${artifact}$",
        to_markdown(artifact, MATH),
    ):
        assert not has_link_artifact(harmless, MATH)


def test_a_linked_image_is_no_artifact():
    assert not has_link_artifact("[![a](http://e.com/i)](http://e.com/i)", MATH)


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("$a*b*<c$ *d* `$` $e$", "<p>$a*b*&lt;c$ <em>d</em> <code>$</code> $e$</p>"),
        ("> $$a\n> - b$$", "<blockquote>\n<p>$$a\n- b$$</p>\n</blockquote>"),
        (
            ">! a\n\n> !b",
            '<blockquote class="spoiler">\n<p>a</p>\n</blockquote>\n<blockquote>\n<p>!b</p>\n</blockquote>',
        ),
        ("```\n>! a\n```", "<pre><code>&gt;! a\n</code></pre>"),
    ],
)
def test_render(markdown, html):
    assert render(markdown, MATH).strip() == html
