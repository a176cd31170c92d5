"""Takes out links to a forgotten question or user, whose label and slug give the title or the name."""

import re
from collections.abc import Callable

from stackcorpus.model.record import DELETED_USER
from stackcorpus.network.mathjax import Delimiters
from stackcorpus.threads.prose import replace_in_prose

PATH = r"/(users|u|questions|q)/(?:flair/)?(-?[0-9]{1,18})"  # Plain enough for Arrow's and Spark's engines.
_ADDRESS = rf"(?i:https?)://[\w.:-]+{PATH}(?:[^\s<>()\[\]]*[^\s<>()\[\].,;:!?*])?"
_LABEL = r"\[(?:\\.|[^\[\]\\]|\[(?:\\.|[^\[\]\\])*+\])*+\]"  # It may hold an image, or "[closed]".
_LINK = rf"""(?P<label>!?{_LABEL})\((?P<linked>{_ADDRESS})(?: "(?:\\.|[^"\\])*+")?\)"""
_ANY = rf"{_LINK}|<(?P<bracketed>{_ADDRESS})>|(?P<bare>{_ADDRESS})"


def without_links(body: str, delimiters: Delimiters | None, is_forgotten: Callable[[str], bool]) -> str:
    def replace(found: re.Match[str]) -> str:
        if is_forgotten(found["linked"] or found["bracketed"] or found["bare"]):
            return DELETED_USER
        if label := found["label"]:
            return without_links(label, delimiters, is_forgotten) + found[0][len(label) :]
        return found[0]

    return replace_in_prose(body, delimiters, _ANY, replace)
