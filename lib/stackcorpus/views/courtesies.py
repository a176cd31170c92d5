"""Trims the greeting and the sign-off from an answer."""

import re
from collections import Counter
from collections.abc import Collection

from stackcorpus.views.prose import HIDDEN, prose_of
from stackcorpus.views.words import has_fewer_words

# On a site about a language, "Hello!" may be the answer. So nothing is trimmed if little would be left.
_FEWEST_WORDS_LEFT = 8
_REST = r"[^.!?\n\0\[\]*_\"“«:]"  # The rest of a plain sentence: no code, link, emphasis or quotation.
_SMILEY = r"(?: ?(?:[:;=][-^]?[)DP]|[🙂😊😀👍]))?"
_NAME = r"(?-i:@?[A-Z][\w.-]*(?: [A-Z][\w.-]*)?)"
_GREETING = re.compile(
    rf"(?:(?:hi|hello|hey|greetings)(?: there| all| everyone| guys| mate| {_NAME})?[,!.]"
    rf"|welcome(?: (?:to|on) {_REST}{{1,40}}(?:\.SE)?)?[!.]"
    r"|(?:(?:this|that)(?: is|'s) an? |what an? )?(?:very |really )?"
    r"(?:good|great|nice|excellent|interesting) question(?:[!.;]|,| [-–—])"
    rf"|(?:thanks|thank you)(?: for {_REST}{{1,60}})?[!.]"
    rf")[!.]*{_SMILEY}\s+(?!(?:is|means|and|or|but)\b)",
    re.IGNORECASE,
)
_SIGN_OFF = re.compile(
    r"(?:(?<=[.!?)>] )|(?<=\n))"
    r"(?:(?:(?:anyway|so|and),? )?(?:i |we )?(?:really |do )?hope(?:s|fully)?,? (?:that )?"
    rf"(?:this|that|it|i)\b{_REST}{{0,30}}?(?:help|useful|answer|clear|clarif|makes sense){_REST}{{0,40}}"
    r"|hope (?:to have )?help\w*|hth|enjoy|have fun|happy \w+ing"
    r"|(?:have fun and )?(?:good|best of) luck(?: with [\w ]{1,30})?"
    rf"|(?:please )?(?:let me know|feel free to (?:ask|comment|reach out|contact)){_REST}{{0,90}}"
    rf"|if you (?:have|need) (?:any )?(?:more|other|further){_REST}{{0,60}}(?:let me know|ask){_REST}{{0,20}}"
    r"|welcome to the (?:community|site)|does (?:this|that) help\?"
    rf"|(?:(?:and|big|many) )?(?:thanks|thank you) for {_REST}{{1,120}}"
    rf"|(?:p\.?s[.:]* )?(?:sorry|apologies) for {_REST}{{1,120}}"
    rf"|(?:cheers|(?:best |kind )?regards|(?:many )?thanks|thank you)(?:,?\s+{_NAME})?"
    rf") ?[.!,]*{_SMILEY}[.!]?\Z",
    re.IGNORECASE,
)
_SIGN_OFF_CUES = "hope help hth enjoy fun happy luck know free ask welcome cheers regards thank sorry apolog"
_LONGEST_SIGN_OFF = 160


def trimmed(body: str, site: str, rules: Collection[str], trims: Counter[str]) -> str:
    """The answer without its courtesies, which are counted in `trims`."""
    while "greeting" in rules and (greeting := _GREETING.match(body)):
        rest = body[greeting.end() :]
        if (
            not _can_stand(rest)
            or HIDDEN in prose_of(body, site)[: greeting.end()]
            or _opens_a_block(greeting[0], rest)
        ):
            break
        first_word = rest.split(None, 1)[0]
        body = rest[0].upper() + rest[1:] if first_word.isalpha() and first_word.islower() else rest
        trims["greeting"] += 1
    while "sign-off" in rules and (start := _start_of_sign_off(body, site)):
        body = body[:start].rstrip()
        trims["sign-off"] += 1
    return body


def _opens_a_block(greeting: str, rest: str) -> bool:
    """Whether the middle of a line would turn into a heading, a quote or a list by coming first."""
    return not greeting.endswith("\n") and re.match(r"[#>+~-]|\* |\d+[.)] |```", rest) is not None


def _start_of_sign_off(body: str, site: str) -> int | None:
    tail = max(0, len(body) - _LONGEST_SIGN_OFF)
    if not any(map(body[tail:].lower().__contains__, _SIGN_OFF_CUES.split())):
        return None
    found = _SIGN_OFF.search(prose_of(body, site), tail)
    if not found:
        return None
    before = body[: found.start()]
    line = before[before.rfind("\n") + 1 :]
    # In a quote or a list, or after a colon, these words are an example that the author gives.
    is_example = before.rstrip().endswith(":") or re.match(r" |[>*+-] |\d+[.)] ", line)
    return None if is_example or not _can_stand(before) else found.start()


def _can_stand(text: str) -> bool:
    return "```" in text or not has_fewer_words(text, _FEWEST_WORDS_LEFT)
