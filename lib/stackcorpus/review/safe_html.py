"""Strangers' HTML made safe to show: formulas typeset, images named, and nothing that runs or loads."""

import re
import unicodedata
from contextlib import suppress
from html import escape

import nh3
from latex2mathml.converter import convert
from markupsafe import Markup
from selectolax.lexbor import LexborHTMLParser, LexborNode

from stackcorpus.markdown.formulas import FINDERS, may_hold_formula
from stackcorpus.markdown.tree import EMBEDS, body_of, embedded_address
from stackcorpus.network.mathjax import Delimiters

_TAGS = """
    a b blockquote br code dd del dl dt em h1 h2 h3 h4 h5 h6 hr i kbd li ol p pre s span strike strong sub sup
    table tbody td th thead tr ul
    div math mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup
    mtable mtd mtext mtr munder munderover
"""
_ATTRIBUTES = {
    "a": {"href", "title"},
    "ol": {"start"},
    "span": {"title"},
    "td": {"align"},
    "th": {"align"},
    "math": {"display"},
    "mfrac": {"linethickness"},
    "mi": {"mathvariant"},
    "mo": {"accent", "fence", "form", "maxsize", "minsize", "movablelimits", "stretchy"},
    "mspace": {"width"},
    "mstyle": {"displaystyle", "scriptlevel"},
    "mtable": {"displaystyle"},
    "mtd": {"columnalign"},
}
_CLASSES = {
    "a": {"image"},
    "span": {"image", "tex", "formula", "scrolls"},
    "div": {"wide", "scrolls"},
    "blockquote": {"spoiler"},
}
_TABLE = re.compile(r"<(/?)table\b[^>]*>")
_DELIMITED = re.compile(r"(\$\$|\\\$|\$)(.*)\1", re.DOTALL)
# Macros can expand without bound, so a formula that defines one stays as it was typed.
_DEFINITION = re.compile(r"\\(?:def|let|(?:re)?new(?:command|environment)|DeclareMathOperator)")
# The library puts both digits under the root, and leaves a digit out of the bold.
_MISREAD = re.compile(r"\\sqrt *[0-9]{2}|\\bf *[0-9]")
_LONGEST_FORMULA = 5000
# MathML that a browser would show with another meaning, such as `\not\ge` as ≥ or a bold vector as a number.
_MISLEADING = re.compile(
    r"""\\  # A command that the library does not know.
    | <menclose | <mpadded\ width="0"  # A stroke through a symbol.
    | <m[ino]\ [^>]*mathvariant="(?:bold|double|script|fraktur)
    | \ (?:linebreak|columnlines|rowlines)=
    | <mtext[^>]*>[^<]*<(?!/mtext>)  # Text that would be read as a tag.
    """,
    re.VERBOSE,
)
# Browsers ignore this attribute, and want the letter's own bold, script or double-struck character.
_IN_A_FONT = re.compile(r'<mi mathvariant="([a-z-]+)">([A-Za-z])</mi>')


def safe_html(html: str, site: str, delimiters: Delimiters | None) -> Markup:
    body = body_of(LexborHTMLParser(f"<body>{html}"))
    for image in body.css("img"):
        address, name = (escape(image.attributes.get(key) or "") for key in ("src", "alt"))
        tag = "span" if _is_inside(image, "a") else "a"
        _replace(image, f'<{tag} class="image" href="{address}" title="{address}">{name or "image"}</{tag}>')
    for player in body.css(", ".join(EMBEDS))[::-1]:
        if address := escape(embedded_address(player) or ""):
            _replace(player, f'<a href="{address}">{address}</a>')
    for cell in body.css("td[style], th[style]"):
        if aligned := re.search(r"text-align: *(\w+)", cell.attributes["style"] or ""):
            cell.attrs["align"] = aligned[1]
    if delimiters:
        for node in [node for node in body.traverse(include_text=True) if node.is_text_node]:
            if may_hold_formula(node.text()) and not _is_inside(node, "code", "pre"):
                _replace(node, _with_formulas(node.text(), delimiters))
    # Last, so that it also covers what the typesetter made of a stranger's LaTeX.
    cleaned = nh3.clean(
        _TABLE.sub(_in_a_box_that_scrolls, body.inner_html or ""),
        tags=set(_TAGS.split()),
        attributes=_ATTRIBUTES,
        allowed_classes=_CLASSES,
        url_schemes={"http", "https"},
        url_relative=("rewrite_with_base", f"https://{site}/"),
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    return Markup(cleaned)


def _in_a_box_that_scrolls(tag: re.Match[str]) -> str:
    return f"{tag[0]}</div>" if tag[1] else f'<div class="wide scrolls">{tag[0]}'


def _is_inside(node: LexborNode, *tags: str) -> bool:
    parent = node.parent
    while parent is not None and parent.tag not in tags:
        parent = parent.parent
    return parent is not None


def _replace(node: LexborNode, html: str) -> None:
    holder = LexborHTMLParser(f"<span>{html}</span>").css_first("span")
    assert holder is not None
    node.replace_with(holder)


def _with_formulas(text: str, delimiters: Delimiters) -> str:
    pieces = FINDERS[delimiters].split(text)
    return "".join(_typeset(piece) if number % 2 else escape(piece) for number, piece in enumerate(pieces))


def _typeset(formula: str) -> str:
    as_typed = f'<span class="tex">{escape(formula)}</span>'
    if len(formula) > _LONGEST_FORMULA or _DEFINITION.search(formula) or _MISREAD.search(formula):
        return as_typed
    delimiter, latex = found.groups() if (found := _DELIMITED.fullmatch(formula)) else ("$$", formula)
    try:
        mathml = convert(latex, display="block" if delimiter == "$$" else "inline")
    except Exception:  # The library has no base class for what it cannot read.
        return as_typed
    mathml = _IN_A_FONT.sub(_own_character, mathml)
    return as_typed if _MISLEADING.search(mathml) else f'<span class="formula scrolls">{mathml}</span>'


def _own_character(letter: re.Match[str]) -> str:
    font = letter[1].replace("bold-", "bold ")
    name = f"{'capital' if letter[2].isupper() else 'small'} {letter[2]}"
    # Unicode had a few of these letters before it had the whole alphabets, and names those differently.
    for prefix in (f"mathematical {font}", font.replace("fraktur", "black-letter")):
        with suppress(KeyError):
            return f"<mi>{unicodedata.lookup(f'{prefix} {name}')}</mi>"
    return letter[0]
