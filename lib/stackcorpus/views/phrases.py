"""The phrases that show an answer to be part of a discussion rather than a reply to its question.

They are English, apart from a few edit notes, so they match next to nothing in another language.
"""

import re

SAYS = (
    r"(?:said|says|mention(?:s|ed)|point(?:s|ed)(?: out)?|not(?:es|ed)|suggest(?:s|ed)|explain(?:s|ed)"
    r"|stat(?:es|ed)|wrote|answered|commented|indicated|proposed|found)"
)


class Phrases:
    """Each pattern follows its cue words, and runs only on a text with one of them, which is far faster."""

    def __init__(self, *patterns: tuple[str, str]) -> None:
        self._patterns = [(frozenset(cues.split()), re.compile(pattern)) for cues, pattern in patterns]

    def are_in(self, text: str, words: set[str]) -> bool:
        return any(not cues.isdisjoint(words) and pattern.search(text) for cues, pattern in self._patterns)


_EDIT_WORDS = (
    "edit edited update updated upd addendum correction édit edição atualização edición actualización"
)
EDIT_NOTES = Phrases(
    (
        f"{_EDIT_WORDS} edit1 edit2 update1 update2 追",
        rf"(?:\A|\n|[.!?)] )[ >#*_(\[\\-]*(?:<su[bp]>)?(?:\w+ )?(?:{_EDIT_WORDS.replace(' ', '|')}|追記)"
        r"(?:[ #*_]*\d{0,2}[ *_]*(?:[:：\n)]|\Z|\\?\]|[-–—][ -]|\.\s)"
        r"|[ ,(]+(?:as of |on |in )?(?:\w+ )?\d[^\n:]{0,24}[:*\n)]"
        r"| (?:to (?:add|answer|clarify|reflect)|after|based on|in (?:response|light))\b)",
    ),
    (
        "answer post",
        r"(?:original|old|initial) (?:answer|post)\b|(?:edited|updated) (?:my|this) (?:answer|post)",
    ),
)

LEANING = Phrases(
    (
        "answer answers",
        r"\b(?:(?:an)?other|accepted|previous|above|existing|earlier|prior|current|top|(?:up)?voted|selected"
        r"|his|her|their|your|these|those|both|excellent|great|alternative) (?:[\w-]+ )?answers?\b",
    ),
    (
        "answer answers",
        r"answers? (?:above|below|here|by|from|given|provided|posted|already|so far|to this \[)",
    ),
    ("answer answers", r"(?:good|several|many) answers|\bmy answer (?:to|on|in|here)|th(?:is|at) answer\b"),
    (
        "answer answers reply response comment comments post suggestion suggestions",
        r"['’](?:(?<!\bit.)(?<!that.)(?<!here.)(?<!let.)s|(?<=s.)(?<!yes.)) (?:\w+ )?"
        r"(?:answers?|reply|response|comments?|post|suggestions?)\b",
    ),
    (
        "comment comments",
        r"\b(?:in|from|per|see|to|on|by|of) (?:the|a|my|his|her|their|other|one|some|this) comments?\b"
        r"|comments? (?:above|below|by|from|under|section)\b|\bin comments|(?:your|my|see) comments?\b"
        r"|according \w+ comment|(?:left|made|posted) a comment",
    ),
    ("commented commenter commenters", r"\bcommenters?\b|\b(?:as|you|i|has|have) commented\b(?! out)"),
    ("others someone", rf"\b(?:others|someone(?: else)?) (?:ha(?:ve|s) )?(?:already )?{SAYS}"),
    ("already said", rf"(?<!you )already (?:been )?{SAYS}|s been said|\bas you said"),
    (
        "pointed mentioned suggested noted stated",
        r"\bas (?:\w+ )?(?:point|mention|suggest|not|stat)ed (?:out )?by",
    ),
    (
        "above",
        r"\b(?:none|all) of the above|\b(?:solutions|posts?|suggestions) above|\babove (?:solutions|posts?)",
    ),
    (
        "op asker questioner poster",
        r"\b(?:the op\b(?![ -](?:amp|code))|op(?:['’]s| asked| wants)|the asker|questioner|original poster)",
    ),
    (
        "thread chat",
        r"\bthis thread\b|chat conversation"
        r"|\b(?:discussed|mentioned|said|discussion|conversation) in (?:the )?chat",
    ),
)

# Somebody is named as the source of a remark. Unlike the others, these read the text with its capitals.
NAMED_REMARK = Phrases(
    (
        "said mentioned suggested pointed reminded noted answered commented",
        r"\b(?:[Aa]s|[Ll]ike|[Ww]hat) [A-Z][a-z]+ (?:has |already )?"
        r"(?:said|(?:mention|suggest|point|remind|not|answer|comment)ed)\b",
    ),
    ("right", r"\b(?!That|This|Which|It|He|She|What)[A-Z][a-z]+ is right\b"),
    ("agree disagree", r"agree with [@A-Z]"),
)
DEED = re.compile(r"\bi(?:['’]ve| have) (?:just |now )?\w+ed\b")
MISSING_IMAGE = re.compile(r"(?:image|picture|screenshot|photo) (?:below|above)")
# A link's label, or the words before it, when the author sends the reader there for the answer.
POINTER = re.compile(r"\[(?:here|link|this[^\]]{0,12})\]\(|\bhere(?: is|['’]s) an? |\bhere:", re.IGNORECASE)

# How an answer begins that only adds to those before it.
ADDITION = re.compile(
    r"\W*(?:also|another|additionally|alternatively|in addition|one more|to add|just to add|adding to"
    r"|further to|(?:you|one|we) (?:can|could|may|might|should) also"
    r"|(?:here|there)(?:'s| is) (?:also|another|one more)"
    r"|i(?:'d| would| just)? (?:\w+ ){0,2}(?:to add|also)|(?:i \w+ )?one more)\b"
)

FORUM_TALK = Phrases(
    ("thanks thank thx", r"\bthanks(?! to (?:the|its|their|this|an?) )|\b(?:thank|thx)\b"),
    ("credit kudos congrats congratulations", r"\b(?:credit|kudos) (?:goes )?to\b|\bcongrat"),
    ("agree disagree second 1", r"\A\W*(?:\+1\b|(?:\w+,? )?i (?:\w+ )?(?:agree|disagree|second)\b)"),
    (
        "vote upvote downvote voting upvoted downvoted",
        r"\b(?:please|my|me|i|i'm|users to) (?:\w+ )?(?:(?:up|down)-?vote"
        r"|vote (?:up|down|in|for|on)|voting to)"
        r"|vote (?:for |on |up |down )?this (?:if|post)|\bupvote if|(?:\A|[.!] |\n)voting to close",
    ),
    ("accept mark", r"\b(?:accept|mark) (?:this|my|it as) (?:\w+ ){0,3}(?:answer|accepted|solved)"),
    ("comment", r"\b(?:to|can['’]?t|cannot|please|for a|as a|or a|than a|leave a) comment\b(?! out)"),
    ("edit add", r"\bedit this (?:post|list)|feel free to (?:edit|add)|please (?:edit|add) (?:this|to)"),
    (
        "anyone someone somebody anybody",
        r"\b(?:if|maybe|perhaps|hope|hopefully|appreciate) (?:any|some)(?:one|body)(?: else)? "
        r"(?:knows|can|could|has (?:a|any|more) |with|from|more|chim)",
    ),
    (
        "solution answer myself",
        r"\bfound (?:the|a|my) (?:solution|answer) (?:for |by )?myself|answer(?:ing)? my own",
    ),
    (
        "correct advise confirm confirmation",
        r"\bcorrect me\b|please advise|any(?:one|body) (?:can )?confirm|confirmation would",
    ),
    (
        "question post",
        r"\b(?:please|could you|can you) (?:\w+ )?(?:edit|update|clarify) (?:your|the) (?:question|post)",
    ),
)
