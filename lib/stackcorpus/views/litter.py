"""Removes what the site or its editor wrote into a post, rather than the author."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

from stackcorpus.model.record import Contribution, Thread
from stackcorpus.release.collection import posts_of_thread
from stackcorpus.views.prose import LABEL, TARGET, edit_prose
from stackcorpus.views.tracking import without_redirect, without_tracking

COMMUNITY_BOT = -1

# Until 2013, closing a duplicate wrote this quote into the top of its body.
_BANNER = re.compile(
    r"\A(?:> ?[*#_ ]*(?:possible|exact) duplicates?|> ?[*#_ ]*this question already has (?:an answer"
    r"|answers) here)"
    r"[*_: ]*+(?:\n>)*+ ?(?:[-*] )?\[.*(?:\n>(?: *| (?:[-*] )?\[.*)(?=\n|\Z))*\n*",
    re.IGNORECASE,
)
# The editor's texts in English, Portuguese, Spanish, Russian and Japanese.
_EDITOR_TEXTS = (
    "enter image description here",
    "enter link description here",
    "inserir a descrição da imagem aqui",
    "inserir a descrição do link aqui",
    "introducir la descripción de la imagen aquí",
    "introducir la descripción del enlace aquí",
    "введите сюда описание изображения",
    "введите сюда описание ссылки",
    "画像の説明をここに入力",
)
_EARLY_TEXTS = ("alt text", "link text")  # Authors write these too, so they count only before an address.
_PLACEHOLDER = re.compile(
    rf"(?=[\[!\\])(?:(?P<linked>\[(?=!))?(?P<image>!)?\[(?:{'|'.join(_EDITOR_TEXTS + _EARLY_TEXTS)})\]"
    rf"{TARGET}(?(linked)\]\((?P=target)\))"
    # Where the author lost the address, the site shows the editor's words and nothing else.
    rf"|(?:\\?\[?!)?\\?\[(?:{'|'.join(_EDITOR_TEXTS)})\\?\](?:\\?\]?\\?\[\d+\\?\])*+(?!\())",
    re.IGNORECASE,
)
_URL = re.compile(r"https?://(?:[.,;:!?*\\]*+(?:[^\s()<>\[\].,;:!?*\\]++|\([^\s()<>]*+\)))++")
# Only a request would tell where an affiliate's short link leads, so its label stays alone.
_SHORT_AFFILIATE_LINK = re.compile(rf"(?<!!){LABEL}\(https?://amzn\.to/\w+\)")
_CANNED = re.compile(
    r"(?:possible duplicate(?: of|:)|does this answer your question\?|possível duplicata de"
    r"|posible duplicado de"
    rf"|isso responde à sua pergunta\?|¿responde esto a tu pregunta\?"
    rf"|возможный дубликат вопроса:) {LABEL}{TARGET}\.?\Z"
    r"|this question is similar to: \[.*if you believe it.s different"
    r"|let us \[continue this discussion in chat\]"
    r"|comments (?:are not for extended discussion|have been \[moved to chat\])"
    r"|please avoid extended discussions in comments"
    r"|while this link may answer the question, it is better to include"
    r"|this does not (?:provide an answer to the question\. (?:to critique|once you)"
    r"|really answer the question\. if)"
    r"|.*[-–] \[[^\]]+\]\(https?://[^/]+/review/[\w-]+/\d+\)\Z",  # "From Review", in any language.
    re.IGNORECASE,
)


def _without_placeholder(found: re.Match[str]) -> str:
    if not (target := found["target"]):
        return ""
    if found["image"]:
        return f"![]({target})"
    return f"<{target}>" if _URL.fullmatch(target) else f"[link]({target})"


class _Edit(NamedTuple):
    rule: str
    cues: tuple[str, ...]  # Every match holds one in lower case, so a text without any is not searched.
    pattern: re.Pattern[str]
    replace: Callable[[re.Match[str]], str]
    spares_code: bool = True


_EDITS = (
    _Edit("duplicate-banner", ("duplicate", "already has a"), _BANNER, lambda _: "", spares_code=False),
    _Edit(
        "placeholder-text",
        ("description here", " text]", "ção d", "ción d", "сюда", "画像の説明"),
        _PLACEHOLDER,
        _without_placeholder,
    ),
    _Edit("redirect", ("/amzn/", "=http"), _URL, lambda url: without_redirect(url[0])),
    _Edit("redirect", ("amzn.to/",), _SHORT_AFFILIATE_LINK, lambda link: link["label"]),
    _Edit("tracking-parameter", ("=",), _URL, lambda url: without_tracking(url[0])),
)


def is_canned(comment: Contribution) -> bool:
    return comment["owner"]["user_id"] == COMMUNITY_BOT or _CANNED.match(comment["body_markdown"]) is not None


def remove_litter(thread: Thread, rules: Collection[str]) -> Counter[str]:
    """Change the bodies in place, and count the changes by rule."""
    removed: Counter[str] = Counter()
    for _, post in posts_of_thread(thread):
        if "[" not in post["body_markdown"] and "://" not in post["body_markdown"]:
            continue
        lower = post["body_markdown"].lower()
        for rule, cues, pattern, replace, spares_code in _EDITS:
            if rule in rules and any(map(lower.__contains__, cues)):
                body = post["body_markdown"]
                post["body_markdown"], times = (
                    edit_prose(body, thread["site"], pattern, replace)
                    if spares_code
                    else pattern.subn(replace, body)
                )
                removed[rule] += times
    return +removed
