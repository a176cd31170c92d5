"""Each reason for a loss, in a sentence for whoever reads a report."""

_REASONS = {
    # Threads and posts that are held back.
    "missing-answers": "The thread lacks answers that its source counts.",
    "missing-comments": "The thread lacks comments that its source counts.",
    "uncounted-comments": "The API's reply did not count the comments, so the thread may lack some.",
    "missing-question": "The question itself is not in the lake.",
    "missing-parent": "The post that it stands under is not in the thread.",
    "superseded": "This is a spare copy. Another copy of the thread was used.",
    "seen-twice": "The same post stood on two pages. It counts once.",
    "deleted": "The site no longer has the question.",
    "not-found": "The site no longer has the question.",
    "merged": "The question was merged into another.",
    "migrated": "The question was moved to another site.",
    "post-moved": "This copy is out of date: one of its posts now stands under another question.",
    "forgotten": "It was removed on request.",
    "filtered": "The chosen filters leave it out.",
    "own-step": "A step that the maker of the release added left it out.",
    "capped": "--max-answers or --max-comments cut it from the sample.",
    "quarantined": "Nothing of the thread could be read.",
    "code-lost": "A block of code would have changed in Markdown.",
    "formula-lost": "A formula would have changed in Markdown.",
    "conversion-failed": "A body could not be converted to Markdown.",
    "too-deep": "A body is nested too deeply to convert.",
    "too-large": "A page or a body is over the size limit.",
    # A dump's rows.
    "not-in-a-thread": "The comment stands under a tag wiki or a nomination, which is not a thread.",
    "deleted-post": "The dump marks the post as deleted from the site.",
    "planted-post": "The post was added to the dump, and never stood on the site.",
    "repeated-id": "Another row of the dump has the same id, and was used.",
    "malformed-row": "The dump's row is not well-formed XML.",
    "bad-value": "A value in the dump's row cannot be read.",
    "bad-row": "The dump's row cannot be read.",
    "missing-field": "A field that every post needs is absent.",
    # Pages and files.
    "challenge": "The site served a challenge in place of the page.",
    "rate-limited": "The site refused the request as one of too many.",
    "maintenance": "The site was offline for maintenance.",
    "error-page": "An error was served in place of the page.",
    "truncated": "The page stops before its end.",
    "empty": "The page has no content.",
    "not-stack-exchange": "The file is not a page of Stack Exchange.",
    "unsupported-markup": "The page is of a kind or a design that stackcorpus does not read.",
    "stripped": "A part that holds posts or counts was removed when the page was saved.",
    "altered": "The page was changed when it was saved, in a way that cannot be undone.",
    "no-body": "The API's reply has no bodies.",
    "api-error": "The saved reply of the API is an error.",
    "broken-json": "The saved reply of the API is cut off or damaged.",
    "unknown-address": "The page does not say which question of which site it is.",
    "bad-encoding": "The page is not in the encoding that it declares.",
    "unknown-encoding": "The response was compressed in a way that stackcorpus does not read.",
    "broken-compression": "The compressed response is cut off or damaged.",
    "broken-gzip": "The compressed file is cut off or damaged.",
    "unreadable-file": "The file could not be opened.",
    "unreadable": "The stored page could not be read.",
}


def meaning_of(reason: str) -> str:
    """Empty for a reason that is not listed, which then has to speak for itself."""
    return _REASONS.get(reason, "")
