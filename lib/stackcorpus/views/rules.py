"""The rules that curate the views. `--skip-rule` takes these names, and the manifest counts under them."""

MASKS = CREDENTIAL, EMAIL, IP = ("credential", "email-address", "ip-address")
LITTER = ("duplicate-banner", "placeholder-text", "canned-comment", "redirect", "tracking-parameter")
TRIMS = ("greeting", "sign-off")
REPLIES = (
    "link-only",
    "rests-on-image",
    "by-asker",
    "edit-note",
    "leans-on-thread",
    "forum-talk",
    "side-remark",
    "status-report",
    "asks-back",
    "not-a-question",
    "question-rests-on-image",
)
REJECTIONS = ("accepted", "well-received", "chat-target")
FORGERIES = ("control-token", "forged-tag")
RULES = (
    *MASKS,
    *LITTER,
    *FORGERIES,
    "negative-score",
    *TRIMS,
    *REPLIES,
    *REJECTIONS,
    "near-copy",
    "stock-text",
)
