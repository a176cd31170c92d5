"""markdownify's converter on lexbor's tree, with Stack Exchange's rules where the general ones lose text."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from stackcorpus.markdown import blocks, draft
from stackcorpus.markdown.blocks import EDGE, block
from stackcorpus.markdown.code_text import code_text, has_markup
from stackcorpus.markdown.draft import BLANKS, BREAK, CLASHES, FORMULA_EDGE, needs_work
from stackcorpus.markdown.formulas import FINDERS, may_hold_formula
from stackcorpus.markdown.inline_rules import InlineRules, Marks, Rule
from stackcorpus.markdown.paragraphs import finish_document, finish_line, finish_paragraphs
from stackcorpus.markdown.tree import (
    EMBEDS,
    MAX_DEPTH,
    MAX_LENGTH,
    BodyTooDeepError,
    BodyTooLargeError,
    body_of,
    embedded_address,
    is_math_container,
    parse_body,
)
from stackcorpus.network.mathjax import Delimiters

BlockRule = Callable[[LexborNode, str, Marks], str]

_INLINE_TAGS = ["a", "b", "strong", "i", "em", "s", "strike", "del", "sub", "sup", "kbd", "q"]
_PLAIN_BLOCKS = "div section article aside header footer details summary figure figcaption caption center"
_CODE_TAGS = frozenset({"code", "tt", "samp"})
_HIDDEN_TAGS = frozenset({"script", "style", "template"})
_MARKUP_IN_CODE = ":not(code, tt, samp, span)"  # A highlighter's spans are no markup.
_LANGUAGE = re.compile(r"\blang(?:uage)?-([^\s`]+)")
_BACKTICKS = re.compile(r"`{3,}")
_ALIGNMENT = re.compile(r"\b(left|center|right)\b")
_CLOSING_HASHES = re.compile(r"(?<![^ ])(?=#++$)")
_MAX_COLSPAN = 50
_BETWEEN_BLOCKS = EDGE * 2
_NEW_ITEM = block(blocks.ITEM_START)


class PostConverter(InlineRules):
    """Holds no state between calls, so one instance serves a site's every post."""

    def __init__(self, site: str | None, delimiters: Delimiters | None) -> None:
        super().__init__(site)
        self.delimiters = delimiters
        self.formulas = FINDERS[delimiters] if delimiters else None
        self._inline_rules: dict[str | None, Rule] = {tag: self.get_conv_fn(tag) for tag in _INLINE_TAGS}
        self._block_rules: dict[str | None, BlockRule] = {
            **dict.fromkeys([*_PLAIN_BLOCKS.split(), "dl", "dt", "dd"], self._group),
            **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), self._heading),
            **dict.fromkeys(("ul", "ol"), self._list),
            **dict.fromkeys(("td", "th"), self._cell),
            "p": self._paragraph,
            "li": lambda el, text, marks: _NEW_ITEM + self._group(el, text, marks),
            "blockquote": self._quote,
            "hr": lambda el, text, marks: block(blocks.OTHER, self.convert_hr(el, text, ()).strip()),
            "tr": lambda el, text, marks: block(blocks.ROW_START) + text,
            "table": lambda el, text, marks: blocks.table_of(self._blocks(text, marks)),
        }

    def convert(self, html: str) -> str:
        return self.convert_soup(body_of(parse_body(html, self.formulas)))

    def convert_soup(self, soup: LexborNode) -> str:
        try:
            text = self.process_tag(soup, (), 0, False, False)
        except RecursionError:  # The caller's own stack was deep already.
            raise BodyTooDeepError from None
        return self._document(text)

    def convert_text(self, text: str) -> str:
        """The same result as for a body that holds nothing but this text."""
        return self._document(self.process_text(text) if needs_work(text) else text)

    def process_tag(self, node: LexborNode, marks: Marks, depth: int, in_code: bool, in_cell: bool) -> str:
        """The node's children as one string. This is the hot loop, and takes one stack frame a level."""
        if depth > MAX_DEPTH:
            raise BodyTooDeepError
        pieces: list[str] = []
        depth += 1
        following = node.first_child
        while following is not None:
            child = following
            following = child.next
            if (piece := child.text_content) is not None:
                if in_code:
                    piece = self.code_span(piece) if piece.strip() else piece and " "
                elif piece.isspace() and pieces and pieces[-1][-1] == EDGE:
                    continue
                elif needs_work(piece):
                    piece = self.process_text(piece)
            elif (tag := child.tag) in self._block_rules:
                piece = self.process_tag(child, marks, depth, in_code, in_cell or tag in {"td", "th"})
                pieces.append(
                    self._line_in_cell(piece) if in_cell else self._block_rules[tag](child, piece, marks)
                )
                continue
            elif tag in self._inline_rules:
                rule = self._inline_rules[tag]
                if marks and self.is_redundant(rule, marks):
                    piece = self.process_tag(child, marks, depth, in_code, in_cell)
                else:
                    piece = self.process_tag(child, (*marks, (rule, child)), depth, in_code, in_cell)
                    piece = self.apply(rule, child, piece)
            elif tag in _CODE_TAGS:
                if (code := _only_text(child)) or not child.css_first(_MARKUP_IN_CODE):
                    piece = self.code_span(code or child.text())
                else:  # A code span cannot hold a link or emphasis, but can stand inside them.
                    piece = self.process_tag(child, marks, depth, True, in_cell)
            elif tag == "pre":
                piece = self._code_in_cell(child) if in_cell else self._code_block(child)
                if has_markup(child):  # A fence has no room for pictures, so they follow it.
                    images = "".join(self.convert_img(image, "", ()) for image in child.css("img"))
                    piece += images if in_cell else self._group(child, images, marks)
            elif tag == "br":
                piece = BREAK
            elif tag == "img":
                piece = self.convert_img(child, "", ())
            elif tag in EMBEDS and (address := embedded_address(child)):
                piece = self.link_to_embedded(address, marks)
            elif not in_code and is_math_container(child):
                piece = self.apply(self.convert_formula, child, child.text())
            elif tag in _HIDDEN_TAGS:
                continue
            else:
                piece = self.process_tag(child, marks, depth, in_code, in_cell)
            if not pieces:
                if following is None:
                    return piece
            elif piece and piece[0] in CLASHES and pieces[-1][-1] == CLASHES[piece[0]]:
                draft.append_clashing(pieces, piece)
                continue
            if piece:
                pieces.append(piece)
        return "".join(pieces)

    def process_text(self, text: str) -> str:
        if self.formulas is None or not may_hold_formula(text):
            return draft.masked(text)
        pieces = self.formulas.split(text)
        prose = "x".join(pieces[::2])
        if needs_work(prose):
            # In `$\text{$x$}$`, some renderers pair the dollar signs differently, so keep every blank.
            collapse_blanks = "{$" not in text
            pieces[::2] = [self._prose(part, collapse_blanks) for part in pieces[::2]]
        if "\n" in text or "|" in text:
            pieces[1::2] = map(draft.sealed, pieces[1::2])
        return FORMULA_EDGE.join(pieces)

    def _prose(self, text: str, collapse_blanks: bool) -> str:
        if not needs_work(text):
            return text
        text = draft.masked(text, collapse_blanks=collapse_blanks)
        return draft.with_dollars(text, self.delimiters is Delimiters.DOLLAR) if "$" in text else text

    def _document(self, text: str) -> str:
        if EDGE in text:
            return finish_document(blocks.stack(self._blocks(text, ())))
        return finish_document(finish_paragraphs(text.strip(BLANKS))) if text.strip() else ""

    def _blocks(self, text: str, marks: Marks) -> list[str]:
        """Finish the drafts that stand between the blocks."""
        if EDGE not in text:
            return [blocks.BARE_TEXT + finish_paragraphs(self._marked(text, marks))] if text.strip() else []
        parts = text.split(EDGE)
        if any(drafts := parts[::2]):
            parts[::2] = [part and "".join(self._blocks(part, marks)) for part in drafts]
        return [*filter(None, parts)]

    def _marked(self, text: str, marks: Marks) -> str:
        """Markdown has no emphasis around blocks, so each paragraph inside gets its own."""
        if marks:
            for rule, node in reversed(marks):
                text = self.apply(rule, node, text)
        return text.strip(BLANKS)

    def _paragraph(self, el: LexborNode, text: str, marks: Marks) -> str:
        if marks or EDGE in text or not text or text.isspace():
            return self._group(el, text, marks)
        return f"{EDGE}{blocks.PARAGRAPH}{finish_paragraphs(text.strip(BLANKS))}{EDGE}"

    def _group(self, el: LexborNode, text: str, marks: Marks) -> str:
        return f"{EDGE}{_BETWEEN_BLOCKS.join(self._blocks(text, marks))}{EDGE}"

    def _heading(self, el: LexborNode, text: str, marks: Marks) -> str:
        def heading(line: str) -> str:
            return f"{blocks.OTHER}{'#' * int((el.tag or '')[1])} " + _CLOSING_HASHES.sub(r"\\", line)

        found = []
        for index, part in enumerate(text.split(EDGE)):
            if index % 2:
                is_one_line = part.startswith((blocks.PARAGRAPH, blocks.BARE_TEXT)) and "\n" not in part
                found.append(heading(part[1:]) if is_one_line else part)
            elif part.strip():
                found.append(heading(finish_line(self._marked(part, marks), in_cell=False)))
        return block("", _BETWEEN_BLOCKS.join(found))

    def _quote(self, el: LexborNode, text: str, marks: Marks) -> str:
        text = self.convert_blockquote(el, _within_limit(blocks.stack(self._blocks(text, marks))), ())
        text = text.strip("\n")
        if text and "spoiler" in (el.attributes.get("class") or ""):
            text = ">!" + text[1:].replace("\n>", "\n>!")
        return block(blocks.OTHER, text)

    def _list(self, el: LexborNode, text: str, marks: Marks) -> str:
        first_number = None
        if el.tag == "ol":
            start = (el.attributes.get("start") or "").strip()
            first_number = int(start) if start.isdecimal() and len(start) <= 9 else 1
        return blocks.list_of(self._blocks(_within_limit(text), marks), first_number) or block("")

    def _cell(self, el: LexborNode, text: str, marks: Marks) -> str:
        attributes = el.attributes
        aligned = _ALIGNMENT.search(f"{attributes.get('style')} {attributes.get('align')}")
        line = finish_line(self._marked(text, marks), in_cell=True)
        colspan = (attributes.get("colspan") or "")[:3]
        spanned = min(int(colspan), _MAX_COLSPAN) - 1 if colspan.isdecimal() else 0
        return (
            block(blocks.CELL, (aligned[1][0] if aligned else " ") + line) + block(blocks.CELL, " ") * spanned
        )

    def _line_in_cell(self, text: str) -> str:
        return BREAK + text + BREAK

    def _code_in_cell(self, el: LexborNode) -> str:
        return self._line_in_cell(BREAK.join(map(self.code_span, code_text(el).split("\n"))))

    def _code_block(self, el: LexborNode) -> str:
        code = code_text(el).strip("\n")
        if not code:
            return block("")
        classes = el.attributes.get("class") or ""
        if (inner := el.first_child) and inner.tag == "code":
            classes += f" {inner.attributes.get('class') or ''}"
        named = _LANGUAGE.search(classes) if "lang" in classes else None
        language = named[1] if named and named[1] not in ("none", "default") else ""
        fence = "`" + max(_BACKTICKS.findall(code), key=len) if "`" in code and "```" in code else "```"
        return block(blocks.OTHER, f"{fence}{language}\n{code}\n{fence}")


def _only_text(node: LexborNode) -> str | None:
    only = node.first_child
    return only.text_content if only is not None and only.next is None else None


def _within_limit(markdown: str) -> str:
    """Each level of quotes or lists lengthens every line, so a deep body can outgrow its HTML by far."""
    if len(markdown) > 4 * MAX_LENGTH:
        raise BodyTooLargeError
    return markdown
