"""The rules for inline elements. Each takes its children's draft and returns a draft."""

import re
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

import markdownify
from selectolax.lexbor import LexborNode

from stackcorpus.markdown import draft, links
from stackcorpus.markdown.blocks import EDGE, map_drafts
from stackcorpus.markdown.draft import BREAK
from stackcorpus.markdown.paragraphs import link_label

Rule = Callable[[LexborNode, str, Collection[str]], str]
# The inline elements that are open around a node, outermost first, each with its rule.
Marks = tuple[tuple[Rule, LexborNode], ...]

_SECOND_BREAK = re.compile(r"\r[ \n]*+(?=\r)")


class InlineRules(markdownify.MarkdownConverter):
    if TYPE_CHECKING:  # Inherited, but missing from markdownify's type stubs.
        convert_blockquote: Rule
        convert_hr: Rule
        get_conv_fn: Callable[[str], Rule]

    def __init__(self, site: str | None) -> None:
        super().__init__(heading_style=markdownify.ATX, bullets="-", sub_symbol="<sub>", sup_symbol="<sup>")
        self.site = site
        self._once = (self.convert_em, self.convert_strong, self.convert_del, self.convert_a)

    def is_redundant(self, rule: Rule, marks: Marks) -> bool:
        """Bold inside bold shows as bold, and Markdown has no link inside a link."""
        return rule in self._once and any(rule == outer for outer, _ in marks)

    def apply(self, rule: Rule, el: LexborNode, text: str) -> str:
        """Blanks and breaks at the edges go outside the element, where CommonMark wants them."""
        if EDGE in text:
            return map_drafts(lambda part: self.apply(rule, el, part), text)
        core = text.strip()
        if not core:
            return text
        # Two breaks would end the paragraph.
        marked = rule(el, _SECOND_BREAK.sub("<br>", core) if BREAK in core else core, ())
        if len(core) == len(text):
            return marked
        start = len(text) - len(text.lstrip())
        return draft.masked(text[:start]) + marked + draft.masked(text[start + len(core) :])

    def convert_em(self, el: LexborNode, text: str, parent_tags: Collection[str]) -> str:
        return draft.EM + text + draft.EM_END

    def convert_strong(self, el: LexborNode, text: str, parent_tags: Collection[str]) -> str:
        return draft.STRONG + text + draft.STRONG_END

    def convert_del(self, el: LexborNode, text: str, parent_tags: Collection[str]) -> str:
        return draft.DEL + text + draft.DEL_END

    convert_i = convert_em
    convert_b = convert_strong
    convert_s = convert_strike = convert_del

    def convert_kbd(self, el: LexborNode, text: str, parent_tags: Collection[str]) -> str:
        return f"<kbd>{text}</kbd>"

    def convert_formula(self, el: LexborNode, text: str, parent_tags: Collection[str]) -> str:
        return draft.FORMULA_EDGE + draft.sealed(text) + draft.FORMULA_EDGE

    def convert_a(self, el: LexborNode, text: str, parent_tags: Collection[str]) -> str:
        attributes = el.attributes
        href = (attributes.get("href") or "").strip()
        if not href:
            return text
        title = None if "/questions/tagged/" in href else attributes.get("title")
        if len(text) == len(href) and not title and draft.unmasked(text) == href and links.can_autolink(href):
            return f"<{href}>"
        return f"[{link_label(text)}]({links.destination(links.absolute(href, self.site), title)})"

    def convert_img(self, el: LexborNode, text: str, parent_tags: Collection[str]) -> str:
        attributes = el.attributes
        source = (attributes.get("src") or "").strip()
        if not source:
            return ""
        alt = link_label(draft.masked(" ".join((attributes.get("alt") or "").split())))
        return f"![{alt}]({links.destination(links.absolute(source, self.site), attributes.get('title'))})"

    def link_to_embedded(self, address: str, marks: Marks) -> str:
        """Markdown has no players, so a video becomes a link to it."""
        if self.is_redundant(self.convert_a, marks):
            return draft.masked(address)
        if links.can_autolink(address):
            return f"<{address}>"
        return f"[{link_label(draft.masked(address))}]({links.destination(address, None)})"

    def code_span(self, code: str) -> str:
        code = code.replace("\n", " ")
        is_padded = code.startswith(" ") and code.endswith(" ") and bool(code.strip(" "))
        if "`" not in code:
            return f"` {code} `" if is_padded else code and f"`{code}`"
        fence = "`" + max(re.findall("`+", code), key=len)
        return f"{fence} {code} {fence}"
