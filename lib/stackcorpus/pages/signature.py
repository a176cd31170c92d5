"""The user cards under a question or an answer: the editor's first, if any, then the author's."""

from selectolax.lexbor import LexborNode

from stackcorpus.model.posts import Post
from stackcorpus.pages.values import attribute, exact_count, text, user_id, user_name, utc_time

_CARD = ".post-signature"
_EDIT_TIME = "a[href*='/revisions'] span[title]"
_TIME = ".user-action-time span[title]"
_WIKI = ".community-wiki"
_DETAILS = ".user-details"
_PROFILE = "a[href*='/users/']"
_HISTORY = "a[href*='/revisions']"
_NAME = "[itemprop=name]"
_REPUTATION = ".reputation-score"


def read_signature(node: LexborNode, post: Post) -> None:
    for card in node.css(_CARD):
        if edited := card.css_first(_EDIT_TIME):
            post.last_edit_date = utc_time(attribute(edited, "title"))
        elif details := card.css(_DETAILS):
            post.is_community_wiki = card.css_first(_WIKI) is not None
            post.creation_date = post.creation_date or utc_time(attribute(card.css_first(_TIME), "title"))
            _read_author(details[-1], post)


def _read_author(details: LexborNode, post: Post) -> None:
    if profile := details.css_first(_PROFILE):
        post.user_id, name = user_id(profile), user_name(profile)
    elif post.is_community_wiki:
        name = _last_line(details.css_first(_HISTORY))
    else:
        name = details.text(deep=False).strip() or text(details.css_first(_NAME))
    post.author_name = name or None
    if post.user_id is not None and (reputation := details.css_first(_REPUTATION)):
        # The title has the number only when the text is rounded.
        post.reputation = exact_count(attribute(reputation, "title")) or exact_count(text(reputation))


def _last_line(node: LexborNode | None) -> str:
    """`3 revs, 2 users 96%<br>name`, or the name alone."""
    line = ""
    for child in node.iter(include_text=True) if node else ():
        line = "" if child.tag == "br" else line + child.text()
    return line.strip()
