"""The phrases that show an answer to be part of a discussion rather than a reply to its question.

They are English, apart from a few edit notes, so they match next to nothing in another language.
"""

import re

SAYS = (
    r"(?:said|says|mention(?:s|ed)|point(?:s|ed)(?: out)?|not(?:es|ed)|suggest(?:s|ed)|explain(?:s|ed)"
    r"|stat(?:es|ed)|wrote|answered|replied|commented|indicated|proposed|found)"
)
_LONGEST_PHRASE = 60  # Characters.


class Phrases:
    """A pattern follows its cue words, and runs only around those that a text has, which is far faster."""

    def __init__(self, *patterns: tuple[str, str]) -> None:
        self._patterns = [(frozenset(cues.split()), re.compile(pattern)) for cues, pattern in patterns]
        self._cues = frozenset(cue for cues, _ in self._patterns for cue in cues)

    def are_in(self, text: str, words: set[str]) -> bool:
        if not (found := words & self._cues):
            return False
        return any(
            pattern.search(text, *_span_around(found & cues, text))
            for cues, pattern in self._patterns
            if not found.isdisjoint(cues)
        )


def _span_around(cues: set[str], text: str) -> tuple[int, int]:
    if (first := min(map(text.find, cues))) < 0:  # The text spells one with capitals or ligatures.
        return 0, len(text)
    return max(0, first - _LONGEST_PHRASE), max(map(text.rfind, cues)) + _LONGEST_PHRASE


_EDIT_WORDS = (
    "edit edited update updated upd addendum correction édit edição atualização edición actualización"
)
EDIT_NOTES = Phrases(
    (
        f"{_EDIT_WORDS} edit1 edit2 update1 update2 追",
        rf"(?:\A|\n|[.!?)] )[ >#*_(\[\\-]*(?:<su[bp]>)?(?:\w+ )?(?:{_EDIT_WORDS.replace(' ', '|')}|追記)"
        r"(?:[ #*_]*\d{0,2}[ *_]*(?:[:：\n)]|\Z|\\?\]|[-–—][ -]|\.[\s*])"
        r"|[ ,(]+(?:as of |on |in )?(?:\w+ )?\d[^\n:]{0,24}[:*\n)]"
        r"|(?<=edit), [^\n:.]{1,30}:[ *_]*\n"
        r"| (?:to (?:add|answer|better|clarify|reflect)|after|based on|in (?:response|light))\b)",
    ),
    (
        "added errata erratum",
        r"(?:\A|\n)[ #*_(]*(?:added(?: (?:after|later|in response)[^\n:]{0,40})?|errat\w+)[*_]*:",
    ),
    (
        "answer post",
        r"(?:original|initial|my old) answer\b|(?:edited|updated) (?:my|this) (?:answer|post)",
    ),
)

# On a meta site answers, comments and askers are the subject, so there these words alone show nothing.
THREAD_WORDS = Phrases(
    (
        "answer answers responses replies",
        r"\banother answer|\bother (?:responses|replies) (?:here|have)|(?:responses|replies) here"
        r"|\b(?:other|accepted|previous|existing|earlier|prior|current|top|(?:up)?voted|selected"
        r"|your|these|those|both|excellent|alternative) (?:[\w-]+ )?answers?\b"
        r"|answers? (?:here|by|from|given|provided|posted|already|so far)|(?:good|several|many) answers",
    ),
    (
        "comment comments",
        r"\b(?:in|from|per|see|to|on|by|of) (?:the|a|my|his|her|their|other|one|some|this) comments?\b"
        r"|\bother comments|comments? (?:by|from|under|section)\b|\bin comments|according \w+ comment"
        r"|\b(?:to|can['’]?t|cannot|please|for a|as a|or a|than a|leave a) comment\b(?! out)",
    ),
    (
        "op asker questioner poster",
        r"\b(?:the op\b(?![ -](?:amp|code))|op(?:['’]s| asked| wants)|the asker|questioner|original poster)",
    ),
    ("commented commenter commenters", r"\bcommenters?\b|\b(?:as|you|i|has|have) commented\b(?! out)"),
    ("thread", r"\bthis thread\b"),
)

LEANING = Phrases(
    (
        "answer answers comment comments",
        r"\b(?:answer|comment)s? (?:above|below)|\babove (?:answer|comment)"
        r"|\bthe (?:other|top) (?:\w+ )?answers?\b"
        rf"|(?:{SAYS} in|\bas in|\bper|\bsee) (?:(?:the|a|his|her|their) )?comments?\b"
        r"|\b(?:your comments?|my comment)\b|(?:left|made|posted) a comment",
    ),
    (
        "answer answers reply response comment comments post suggestion suggestions",
        r"['’](?:(?<!\bit.)(?<!that.)(?<!here.)(?<!let.)(?<!user.)s|(?<=s.)(?<!yes.)) (?!blog)(?:\w+ )?"
        r"(?:answers?|reply|response|comments?|post|suggestions?)\b",
    ),
    ("others someone", rf"\b(?:others|someone else) (?:ha(?:ve|s) )?(?:already )?(?:{SAYS}|note|say)"),
    ("already said", rf"\bas (?!you)(?:\w+ )?already (?:been )?{SAYS}|s been said"),
    (
        "pointed mentioned suggested noted stated",
        r"\bas (?:\w+ )?(?:point|mention|suggest|not|stat)ed (?:out )?by(?! you)",
    ),
    (
        "above",
        r"\b(?:none|all) of the above|\b(?:solutions|posts?|suggestions) above|\babove (?:solutions|posts?)"
        r"|answered above",
    ),
    ("commenters", r"\bcommenters (?:above|below|here)"),
    ("chat", r"chat conversation|\b(?:discussed|mentioned|said|discussion|conversation) in (?:the )?chat"),
)

# Somebody is named as the source of a remark. Unlike the others, these read the text with its capitals.
NAMED_REMARK = Phrases(
    (
        "said notes mentioned suggested pointed reminded noted answered commented replied",
        r"\b(?:[Aa]s|[Ll]ike|[Ww]hat) (?:[A-Z][a-z]\w*|[a-z]+\d+) (?:has |already )?"
        r"(?:said|notes|(?:mention|suggest|point|remind|not|answer|comment|repli)ed)\b",
    ),
    ("right correct", r"\b(?!That|This|Which|It|He|She|What)[A-Z][a-z]+ is (?:right|correct)[.,]"),
    ("agree disagree", r"agree with [@A-Z]"),
)
# A person or a post that the reader cannot see. On a main site these words are as often the subject.
META_ALLUSIONS = Phrases(
    (
        "said mentioned mentions suggested suggests referring",
        r"[a-z,] [A-Z][a-z]+(?: [A-Z]\w*)? (?:said|(?:mention|suggest)(?:s|ed)|is referring)\b",
    ),
    ("post edit flag account user", r"\b[Tt]h(?:is|at) (?:particular )?(?:post|edit|flag|account|user)\b"),
)
PROGRESS = Phrases(
    ("now", r"\b(?:is|are|has|have) now (?:been )?(?:re-?open|clos|delet|undelet|merg|migrat)ed"),
    ("back wait", r"\breport(?:ing)? back|(?:will|['’]ll) wait\b"),
    ("bump bumping", r"\bbump(?:ing)? this\b"),
)
DEEDS = Phrases(("ve have ll going", r"\bi(?:(?:['’]ve| have) (?:just |now )?\w+ed|['’]ll|['’]m going)\b"))
_MISSING_IMAGE = re.compile(r"(?:image|picture|screenshot|photo) (?:below|above)")
# A link's label, and the words around a link, when the author sends the reader there.
POINTER = re.compile(r"\W*(?:here|link|this)\b", re.IGNORECASE)
POINTING_WORDS = frozenset(
    {"here", "see", "look", "check", "read", "refer", "find", "found", "follow", "visit", "details", "more"}
)

# How an answer begins that only adds to those before it.
ADDITION = re.compile(
    r"\W*(?:also|another|additionally|alternatively|in addition|one more|to add|just to add|adding to"
    r"|(?:let me |to )(?:complement|supplement|expand on|build on)|(?:following|building|expanding) on"
    r"|further to|see also|a (?:couple|few) (?:of )?(?:others|more)|just an add\w+"
    r"|(?:you|one|we) (?:(?:can|could|may|might|should) )?also"
    r"|(?:here|there)(?:'s| is) (?:also|another|one more)"
    r"|i(?:'d| would| just)? (?:\w+ ){0,2}(?:to add|also)|(?:i \w+ )?one more)\b"
)

FORUM_TALK = Phrases(
    ("thanks thank thx", r"\b(?<![\"“'])(?:thanks(?! to (?:the|its|their|this|an?) )|thank\b|thx\b)"),
    (
        "credit kudos congrats congratulations",
        r"(?:\A|[.!] |\n)(?:all )?(?:credit|kudos) (?:goes )?to\b|\bcongrat",
    ),
    ("1", r"\A\W*\+1\b"),
    (
        "vote upvote downvote downvotes voting",
        r"\bplease (?:\w+ )?(?:up|down)?-?vote|\bupvote if|(?:\A|[.!] |\n|i'm )voting to close"
        r"|vote (?:for |on |up |down )?this (?:if|post|answer|up)|downvotes here",
    ),
    ("upvoted upvoting upping", r"\bi\b[^.\n]{0,15} (?:upvot|upp)(?:ed|ing) (?:your|this)"),
    ("feel think", r"\b(?:how|what) do (?:people|others|you all|you guys) (?:feel|think)"),
    ("accept mark", r"\b(?:accept|mark) (?:this|my|it as) (?:\w+ ){0,3}(?:answer|accepted|solved)"),
    ("comment", r"too long (?:to|for a) comment"),
    ("edit add", r"\bedit this (?:post|list)|feel free to (?:edit|add)|please (?:edit|add) (?:this|to)"),
    (
        "anyone someone",
        r"\b(?:if|maybe|perhaps|hope|hopefully) (?:any|some)one(?: else)? (?:knows|has (?:a|any|more) )",
    ),
    ("chime", r"\bchime in\b"),
    (
        "solution answer myself",
        r"\bfound (?:the|a|my) (?:solution|answer) (?:for |by )?myself|answer(?:ing)? my own",
    ),
    (
        "correct advise confirm",
        r"(?:please|free to) correct me|please advise|any(?:one|body) (?:can )?confirm",
    ),
    (
        "question post",
        r"\b(?:please|could you|can you) (?:\w+ )?(?:edit|update|clarify) (?:your|the) (?:question|post)",
    ),
)


def speaks_of_an_image(prose: str) -> bool:
    return (" below" in prose or " above" in prose) and _MISSING_IMAGE.search(prose) is not None
