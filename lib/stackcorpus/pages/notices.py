"""Whether a question is closed, locked, protected, merged or migrated.

Links, icons and classes decide wherever a notice has them. Words are needed for a closure's reason, for
moves, and for notices from before 2020; a reason in words that are not listed here is `other`.
"""

import re
from dataclasses import dataclass
from typing import Literal

from selectolax.lexbor import LexborNode

from stackcorpus.model.posts import ClosedReason, Post
from stackcorpus.network.urls import Target, target_of
from stackcorpus.pages.document import Document
from stackcorpus.pages.model import Move, Page
from stackcorpus.pages.values import attribute, classes, text, utc_time

_Kind = Literal["bounty", "protected", "merged", "migrated", "locked", "duplicate", "closed"]

_NOTICE = "aside.s-notice, .question-status"
_QUESTIONS_AREAS = ("question", "answers", "mainbar")
_LEAD = "h2 b, b, strong"
_DATE = ".relativetime"
_TITLE_WITHOUT_STATUS = 'meta[property="og:title"]'

# The first kind that fits wins: its marks, or the words that open the notice.
_KINDS: dict[_Kind, tuple[str | None, str]] = {
    "bounty": ("a[href*='/help/bounty'], .bounty-indicator, .bounty-award", r"bounty"),
    "protected": (
        "a[href*='protect-questions'], a[href*=fromProtectedNotice]",
        r"^protected|highly active|^protegid|^защищ|保護",
    ),
    "merged": (None, r"merged|mesclad|fusionad|combinad|объедин|統合|マージ"),
    "migrated": (None, r"migrated|migrad|перенес|移行"),
    "locked": ("a[href*='locked-posts'], svg.iconLock", r"^locked|^bloquead|^trancad|^заблокир|ロック"),
    "duplicate": (
        ".question-originals-of-duplicate, .question-originals-answer-count",
        r"already has|^marked|^marcad|já tem|ya tiene|уже (?:есть|дан)|^отмечен|重複|既に回答",
    ),
    "closed": ("a[href*='closed-questions']", r"^closed|on hold|^fechad|^cerrad|^закрыт|クローズ|閉鎖"),
}
WORDS_OF_A_MOVE = re.compile(f"{_KINDS['merged'][1]}|{_KINDS['migrated'][1]}")
_SUFFIX = re.compile(r"\s+\[([^\[\]]+)\]$")
_SUFFIXES: dict[_Kind, str] = {
    "duplicate": r"duplicate|duplicad[ao]|duplicata|дубликат|重複",
    "migrated": r"migrated|migrad[ao]|перенес[её]н|移行済み",
    "closed": r"closed|on hold|fechada|pendente|suspensa|cerrada|en espera|закрыт|требует правки"
    r"|クローズ済み|閉鎖済み|保留中",
}
# The phrase that comes first in the notice wins. Each site's own reasons are kinds of off-topic.
_REASONS: dict[ClosedReason, str] = {
    "off-topic": r"off[- ]topic|on-topic|does not meet|not about|seeking recommendations|debugging details"
    r"|not reproducible|not suitable|not written in|escopo|no se ajusta|temática|fuera de tema"
    r"|не по теме|не соответствует|トピック",
    "unclear": r"details or clarity|unclear what|não está (?:suficientemente )?clar|detalhes ou clareza"
    r"|no (?:está|queda) claro|detalles o aclara|непонятн|необходимо (?:дополнить|уточнить)"
    r"|詳細や明確|不明瞭",
    "too-broad": r"too broad|more focus|ampl[ao] demais|demasiado ampli|más (?:centrada|enfocada)"
    r"|слишком (?:общ|широк)|конкретизировать|焦点|範囲が広",
    "opinion-based": r"opinion[- ]based|not constructive|not a good fit"
    r"|basead[ao] (?:principalmente )?em opini|basad[ao] en opini|объективный ответ|на мнени|意見|主観",
    "not-a-real-question": r"not a real question|difficult to tell what is being asked",
    "too-localized": r"too localized|unlikely to help any future visitors",
}
_MIGRATED_AWAY = re.compile(r"migrated to|migrad[ao] (?:para|a)\b|belongs on|перенес[её]н на")


@dataclass(slots=True)
class _Notice:
    kind: _Kind | None
    words: str
    date: str | None
    questions: list[Target]
    is_dated_by_action: bool  # Since 2020, a date in a lock's notice is when it will end.


def read_status(document: Document, page: Page, question: Post) -> None:
    """Must run before the bodies are read, which takes the notices out."""
    nodes = document.tree.css(_NOTICE) if any(map(document.mentions, (b"<aside", b"question-status"))) else []
    notices = [_read(node, page.site) for node in nodes if _is_about_question(node)]
    suffix = _take_suffix(document, question, has_closure=bool(_of_kind(notices, "closed", "duplicate")))
    protections, locks = _of_kind(notices, "protected"), _of_kind(notices, "locked", "merged")
    question.is_protected, question.protected_date = bool(protections), _date_of_action(protections)
    question.is_locked, question.locked_date = bool(locks), _date_of_action(locks)
    _read_closure(notices, suffix, page.site, question)
    page.moved = _move(notices, suffix, page.site)
    if page.moved and page.moved.kind == "migrated":
        question.is_closed, question.closed_reason = True, "off-topic"


def _of_kind(notices: list[_Notice], *kinds: _Kind | None) -> list[_Notice]:
    return [notice for notice in notices if notice.kind in kinds]


def _date_of_action(notices: list[_Notice]) -> str | None:
    return next((notice.date for notice in notices if notice.is_dated_by_action), None)


def _read_closure(notices: list[_Notice], suffix: _Kind | None, site: str, question: Post) -> None:
    closures = _of_kind(notices, "closed", "duplicate")
    if suffix and not closures:
        # A notice for a retired close reason has no mark that we know, so trust the title's [closed].
        closures = [notice for notice in _of_kind(notices, None) if notice.date]
    question.is_closed = bool(suffix or closures)
    question.closed_date = next((notice.date for notice in closures if notice.date), None)
    question.duplicate_of = []
    if suffix == "duplicate" or _of_kind(notices, "duplicate"):
        question.closed_reason = "duplicate"
        originals = (target.id for notice in closures for target in notice.questions if target.site == site)
        question.duplicate_of = [found for found in dict.fromkeys(originals) if found != question.post_id]
    elif closures:
        question.closed_reason = closed_reason_of(closures[0].words)


def _move(notices: list[_Notice], suffix: _Kind | None, site: str) -> Move | None:
    # A question that came here from another site has a notice of migration too.
    away = [notice for notice in _of_kind(notices, "migrated") if _MIGRATED_AWAY.search(notice.words)]
    if away or suffix == "migrated":
        targets = [item for notice in away or notices for item in notice.questions if item.site != site]
        return Move("migrated", targets[0].site, targets[0].id) if targets else Move("migrated", None, None)
    for notice in _of_kind(notices, "merged"):
        targets = notice.questions
        return Move("merged", targets[0].site, targets[0].id) if targets else Move("merged", None, None)
    return None


def _is_about_question(notice: LexborNode) -> bool:
    node = notice.parent
    while node and node.is_element_node and node.tag != "form" and "answer" not in classes(node):
        if node.id in _QUESTIONS_AREAS:
            return True
        node = node.parent
    return False


def _read(node: LexborNode, site: str) -> _Notice:
    words, lead = text(node), text(node.css_first(_LEAD))
    questions = []
    for link in node.css("a"):
        address = attribute(link, "href")
        is_relative = address.startswith("/") and not address.startswith("//")
        target = target_of(f"https://{site}{address}" if is_relative else address)
        if target and target.kind == "question":
            questions.append(target)
            words = words.replace(text(link), "")  # Another question's title may hold any of our words.
    words = " ".join(words.lower().split())
    kind = _kind(node, lead.lower(), words)
    date = utc_time(attribute(node.css_first(_DATE), "title"))
    return _Notice(kind, words, date, questions, is_dated_by_action=node.tag != "aside")


def _kind(node: LexborNode, lead: str, words: str) -> _Kind | None:
    for kind, (marks, opening) in _KINDS.items():
        if (marks and node.css_first(marks)) or re.search(opening, lead or words[:40]):
            # A merged question is locked too, and its notice may open with that.
            return "merged" if kind == "locked" and re.search(_KINDS["merged"][1], words) else kind
    return None


def _take_suffix(document: Document, question: Post, has_closure: bool) -> _Kind | None:
    """Remove `[closed]` and its kin from the title, and say which it was."""
    found = _SUFFIX.search(question.title or "")
    if found is None:
        return None
    plain = attribute(document.head.css_first(_TITLE_WITHOUT_STATUS), "content").strip()
    kind = next((kind for kind, words in _SUFFIXES.items() if re.fullmatch(words, found[1].lower())), None)
    in_plain_title = plain.endswith(f"[{found[1]}]")
    if kind is None and has_closure and plain and not in_plain_title:
        kind = "closed"
    if kind is None or (in_plain_title and not has_closure):
        return None  # The author's own brackets.
    question.title = found.string[: found.start()]
    return kind


def closed_reason_of(words: str) -> ClosedReason:
    found = [
        (hit.start(), reason) for reason, phrase in _REASONS.items() if (hit := re.search(phrase, words))
    ]
    return min(found)[1] if found else "other"
