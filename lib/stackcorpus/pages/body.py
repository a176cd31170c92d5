"""Takes out of a post what the site, its CDN or a browser put there, leaving the author's HTML."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from stackcorpus.pages.document import Document
from stackcorpus.pages.model import PageError
from stackcorpus.pages.values import attribute, classes

_PROTECTED_TEXT = ".__cf_email__"
_PROTECTED_LINK = "a[href*='/cdn-cgi/l/email-protection#']"
_POSTS = ".js-post-body, .post-text, .comment-body"

_TEX_SOURCE = "script[type^='math/tex']"
_TYPESET = ".MathJax, .MathJax_SVG, .MathJax_CHTML, .MJXc-display"
_TYPESET_EXTRAS = ".MathJax_Preview, .MathJax_MathML, .MathJax_Error"
_ESCAPED_DELIMITER = re.compile(r"""inlineMath:\s*\[\s*\[\s*["']\\\\\$""")

_NOTICES = "aside, .question-status"
_CONTROLS = (
    "button, svg, script, style, pre div, .s-popover, .snippet-result, .snippet-ctas, .snippet-display"
)
_PLAYER = "youtube-embed"
_HIGHLIGHTED = "pre.s-code-block, pre.prettyprinted, pre.hljs"
_AUTHORS_CODE_CLASSES = ("lang-", "snippet-code-", "prettyprint-override")
# The site's sanitiser lets none of these through, so a served body that lacks them needs no work.
_ADDITIONS = re.compile(
    r'<(?:aside|script|button|svg|style|iframe|font|span(?! class="math-container">)'
    r'|div class="(?:question-status|snippet-)|img (?!src="(?:https?:)?//)'
    r"|(?:pre|blockquote) [^>]*(?:s-code-block|hljs|prettyprinted|data-))"
)
_WEB_ADDRESS = re.compile(r"https?:|/|$", re.IGNORECASE)


def restore_page(document: Document) -> None:
    """Undo what was done to the page as a whole, titles and names included."""
    if {"translated-ltr", "translated-rtl"} & set(attribute(document.head.root, "class").split()):
        raise PageError("altered", "a browser translated the page; save it untranslated")
    if document.mentions(b"email") and document.find(f"{_PROTECTED_TEXT}, {_PROTECTED_LINK}"):
        _restore_at_signs(document.tree)
    if document.mentions_mathjax:
        _restore_tex(document)


def authors_html(node: LexborNode) -> str:
    html = node.inner_html or ""
    if _ADDITIONS.search(html):
        _remove_additions(node)
        html = node.inner_html or ""
    # A parser drops the line break after <pre>, so one that is left is the author's and must survive.
    return html.strip(" \t\n\r").replace("<pre>\n", "<pre>\n\n")


def _restore_at_signs(tree: LexborHTMLParser) -> None:
    """The CDN scrambles whatever looks like an address, `git@host.org` in code too; readers see it plain."""
    for node in tree.css(_PROTECTED_TEXT):
        node.replace_with(_unscrambled(attribute(node, "data-cfemail")))
    for post in tree.css(_POSTS):
        for link in post.css(_PROTECTED_LINK):
            link.attrs["href"] = "mailto:" + _unscrambled(attribute(link, "href").partition("#")[2])


def _unscrambled(digits: str) -> str:
    try:
        key, *scrambled = bytes.fromhex(digits)
        return bytes(byte ^ key for byte in scrambled).decode()
    except ValueError:
        raise PageError("stripped", "text that the CDN hid as an e-mail address is lost") from None


def _restore_tex(document: Document) -> None:
    tree = document.tree
    if tree.css_first("mjx-container") or (tree.css_first(_TYPESET) and not tree.css_first(_TEX_SOURCE)):
        raise PageError("stripped", "the page has typeset math without its TeX source")
    sources = tree.css(_TEX_SOURCE)
    if not sources:
        return
    _remove(tree.css(f"{_TYPESET}, {_TYPESET_EXTRAS}"))
    inline = r"\$" if _ESCAPED_DELIMITER.search(document.source) else "$"
    for source in sources:
        delimiter = "$$" if "mode=display" in attribute(source, "type") else inline
        source.replace_with(f"{delimiter}{source.text()}{delimiter}")
    for span in tree.css("span:not([class])"):
        if span.html == "<span>$</span>":  # MathJax leaves this where the author escaped a dollar.
            span.replace_with(r"\$")


def _remove_additions(body: LexborNode) -> None:
    for notice in reversed(body.css(_NOTICES)):
        wrapper = notice.parent
        notice.decompose()
        if wrapper and wrapper.tag == "div" and wrapper.mem_id != body.mem_id and not wrapper.text().strip():
            wrapper.remove(recursive=False)
    _remove(body.css(_CONTROLS))
    for block in body.css(_HIGHLIGHTED):
        kept = " ".join(name for name in classes(block) if name.startswith(_AUTHORS_CODE_CLASSES))
        _keep_only_class(block, kept)
        for code in block.css("code"):
            _keep_only_class(code, "")
    for node in body.css("span, font"):
        if "math-container" in classes(node):
            _keep_only_class(node, "math-container")
        elif node.mem_id != body.mem_id:
            node.unwrap(delete_empty=True)
    for spoiler in body.css("blockquote.spoiler"):
        _keep_only_class(spoiler, "spoiler")
    for image in body.css("img"):
        _restore_address(image)
    for frame in body.css("iframe"):
        _keep_only_player(frame)


def _restore_address(image: LexborNode) -> None:
    """A browser points images at its own copies, but an image that links to itself still has its address."""
    address = attribute(image, "src").strip()
    if _WEB_ADDRESS.match(address):
        return
    link = attribute(image.parent, "href")
    if not (link.startswith("http") and link.rpartition("/")[2] == address.rpartition("/")[2]):
        raise PageError(
            "altered", "an image's address was replaced by a local copy; save the page as HTML only"
        )
    image.attrs["src"] = link


def _keep_only_player(frame: LexborNode) -> None:
    """A frame from the web plays a video or a sound. Any other is a browser's own, or its copy of one."""
    address = attribute(frame, "src").strip()
    if address and _WEB_ADDRESS.match(address):
        return
    if _PLAYER in attribute(frame.parent and frame.parent.parent, "class"):
        raise PageError(
            "altered", "a video's address was replaced by a local copy; save the page as HTML only"
        )
    frame.remove(recursive=False)


def _keep_only_class(node: LexborNode, kept: str) -> None:
    for name in node.attributes:
        del node.attrs[name]
    if kept:
        node.attrs["class"] = kept


def _remove(nodes: list[LexborNode]) -> None:
    for node in nodes:
        node.remove(recursive=False)
