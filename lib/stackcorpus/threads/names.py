"""Takes a user's name and profile out of Markdown, and leaves code and math as they are."""

import re
from collections.abc import Collection

from stackcorpus.model.record import DELETED_USER
from stackcorpus.network.mathjax import Delimiters, delimiters_of
from stackcorpus.network.urls import target_of

_IN_PARAGRAPH = r"(?:(?!\n[ >]*\n).)"
_CODE = (
    r"\\`",
    r"(?<!`)(?P<fence>`{3,})[^`\n]*\n.*?\n[ >!]*(?P=fence)(?!`)",
    rf"(?<!`)(?P<ticks>`+)(?!`){_IN_PARAGRAPH}*?(?<!`)(?P=ticks)(?!`)",
)
_MATH = {
    None: (),
    Delimiters.DOLLAR: (r"\\\$", r"\$\$.+?\$\$", r"\$[^$\n]+\$"),
    Delimiters.ESCAPED_DOLLAR: (r"\$\$.+?\$\$", r"\\\$[^\n]+?\\\$"),
}
_PROFILE = r"https?://[\w.-]+/u(?:sers)?/-?[0-9]+[^\s<>()]*"
_LINKS = (rf"\[(?:\\.|[^\[\]\\])*\]\((?P<linked>{_PROFILE})(?: \"[^\"]*\")?\)", f"<?(?P<bare>{_PROFILE})>?")
_OTHER_ADDRESS = r"https?://[^\s<>()]+"
# Chinese and Japanese put no blank between a name and the next word.
_LETTER = r"[^\W\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_SHORTEST_PLAIN_NAME = 3


def without_names(body: str, site: str, names: Collection[str], user_ids: Collection[int]) -> str:
    kept = "|".join((*_CODE, *_MATH[delimiters_of(site)]))
    spellings = (spelling for name in sorted(names) for spelling in _spellings(name))
    pattern = "|".join((f"(?P<kept>{kept})", *_LINKS, f"(?P<address>{_OTHER_ADDRESS})", *spellings))

    def replace(found: re.Match[str]) -> str:
        if profile := found["linked"] or found["bare"]:
            user = target_of(profile)
            goes = user is not None and user.site == site and user.id in user_ids
        else:
            goes = not (found["kept"] or found["address"])
        return DELETED_USER if goes else found[0]

    return re.sub(pattern, replace, body, flags=re.DOTALL)


def _spellings(name: str) -> list[str]:
    """A reply names someone without blanks, or by their first name, in any case."""
    words = ["".join(map(_maybe_escaped, word)) for word in name.split()] or ["(?!)"]
    mentions = [rf"(?<=@)(?i:{' ?'.join(words)}|{words[0]})(?!{_LETTER})"]
    if len(name) < _SHORTEST_PLAIN_NAME:
        return mentions
    return [*mentions, rf"(?<!{_LETTER}){' '.join(words)}(?!{_LETTER})"]


def _maybe_escaped(character: str) -> str:
    return character if character.isalnum() else rf"\\?{re.escape(character)}"
