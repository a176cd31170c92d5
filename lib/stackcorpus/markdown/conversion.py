"""`to_markdown` converts a body. `convert_body` also checks the result, for the pipeline."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser

from stackcorpus.markdown import comments
from stackcorpus.markdown.converter import PostConverter
from stackcorpus.markdown.formulas import may_hold_formula
from stackcorpus.markdown.rendering import render_with
from stackcorpus.markdown.round_trip import has_every_word, reads_the_same
from stackcorpus.markdown.tree import (
    MAX_LENGTH,
    BodyRefusedError,
    BodyTooLargeError,
    bare_text,
    body_of,
    parse_body,
)
from stackcorpus.markdown.verbatim import find_loss, lost_formula
from stackcorpus.network.mathjax import Delimiters, delimiters_of
from stackcorpus.network.sites import site_of


@dataclass(slots=True)
class Conversion:
    markdown: str | None  # None when the body was refused.
    fault: str | None = None  # "short-reason: detail". The detail never quotes the post.
    round_trip_ok: bool | None = None


def to_markdown(html: str, site: str | None = None, *, math_sites: Collection[str] = ()) -> str:
    """Convert a post's or a comment's HTML.

    `site` decides what counts as a formula, and completes relative links. `math_sites` adds sites with
    MathJax, each as `HOST` or `HOST=escaped`. Raises BodyTooLargeError or BodyTooDeepError past a limit.
    """
    return _converter(site, tuple(math_sites)).convert(html)


def convert_body(
    body: str,
    site: str,
    *,
    is_typed_comment: bool,
    round_trip: bool,
    math_sites: Collection[str] = (),
    post_id: int | None = None,
) -> Conversion:
    """Convert and check a body, and never raise. `post_id` gives a typed comment's `[edit]` its target."""
    try:
        converter = _converter(site, tuple(math_sites))
        if not is_typed_comment:
            return _convert_html(converter, body, round_trip, None)
        if len(body) > MAX_LENGTH:
            raise BodyTooLargeError
        if not round_trip and comments.is_plain(body):
            return Conversion(converter.convert_text(comments.on_one_line(body)))
        html = comments.comment_html(body, converter.site or site, converter.delimiters, post_id)
        return _convert_html(converter, html, round_trip, body)
    except BodyRefusedError as refusal:
        fault = f"{refusal.reason}: {refusal}"
    except Exception as error:  # One post must not stop a job. The message might quote it, so it is left out.
        fault = f"conversion-failed: {type(error).__name__}"
    return Conversion(None, fault, False if round_trip else None)


@lru_cache(maxsize=1024)
def _converter(site: str | None, math_sites: tuple[str, ...]) -> PostConverter:
    return PostConverter(site and (site_of(site) or site), delimiters_of(site or "", math_sites))


def _convert_html(converter: PostConverter, html: str, round_trip: bool, typed: str | None) -> Conversion:
    text = None if round_trip else bare_text(html)
    if text is not None and not (converter.formulas and may_hold_formula(text + (typed or ""))):
        return Conversion(converter.convert_text(text))  # No code and no formula, so nothing to check.
    tree = parse_body(html, converter.formulas)
    markdown = converter.convert_soup(body_of(tree))
    is_same = _round_trip(converter, tree, markdown, typed) if round_trip else None
    fault = find_loss(html, tree, markdown, converter.formulas)
    if typed and not fault:
        fault = lost_formula(comments.typed_formulas(typed, converter.delimiters), markdown)
    return Conversion(markdown, fault, is_same)


def _round_trip(converter: PostConverter, tree: LexborHTMLParser, markdown: str, typed: str | None) -> bool:
    delimiters = converter.delimiters
    if delimiters is None and (marked := tree.css_first(".math-container")):
        delimiters = Delimiters.ESCAPED_DOLLAR if marked.text().startswith("\\$") else Delimiters.DOLLAR
    rendered = render_with(markdown, delimiters)
    is_same = reads_the_same(tree, rendered, converter.site or "", has_math=delimiters is not None)
    return is_same and (typed is None or has_every_word(typed, rendered))
