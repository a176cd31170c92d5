"""Finds a link inside a link in finished Markdown."""

import re
from collections.abc import Collection

from selectolax.lexbor import LexborHTMLParser

from stackcorpus.markdown.links import innermost_target
from stackcorpus.markdown.rendering import render

# Every artifact matches this, and little else does. It is valid in Java and in Python.
LINK_ARTIFACT_HINT = r"\]\((?:\s*<?(?:https?://)?(?:\[|%5[Bb])|(?<=\)\]\())"

_HINT = re.compile(LINK_ARTIFACT_HINT)
# Most matches of the hint are images that link to themselves. Removing those first saves rendering.
_PLAIN_IMAGE = re.compile(r"!(?<!\\!)\[[\w .,:;'/-]*\]\(https?://[\w./?=-]+\)")
_LEFT_OVER = re.compile(r"\]\(\s*<a |</a>\]\(")


def has_link_artifact(markdown: str, site: str, *, math_sites: Collection[str] = ()) -> bool:
    """Whether `[text]([label](url))` or `[[label](url)](url)` stands outside code and formulas."""
    if not _HINT.search(_PLAIN_IMAGE.sub("x", markdown)):
        return False
    # An author's own `](` is written with a backslash, which must not vanish in rendering.
    html = render(markdown.replace("]\\(", "] ("), site, math_sites=math_sites)
    targets = (
        (node.attributes.get("href") or node.attributes.get("src") or "").strip()
        for node in LexborHTMLParser(html).css("a, img")
    )
    return bool(_LEFT_OVER.search(html)) or any(innermost_target(target) != target for target in targets)
