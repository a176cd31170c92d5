"""The forms in which people save threads, by the file's name."""

import re
from typing import Literal

Form = Literal["page file", "single-file save", "WARC file", "API file"]

_COMPRESSED = r"(?:\.(?:gz|bz2|xz|zst))?$"
PAGE_ENDING = re.compile(rf"\.x?html?{_COMPRESSED}", re.IGNORECASE)
_ENDINGS: dict[Form, re.Pattern[str]] = {
    "page file": PAGE_ENDING,
    "single-file save": re.compile(rf"\.(?:mht|mhtml){_COMPRESSED}", re.IGNORECASE),
    "WARC file": re.compile(r"\.warc(?:\.gz)?$", re.IGNORECASE),
    "API file": re.compile(rf"\.(?:json|jsonl|ndjson){_COMPRESSED}", re.IGNORECASE),
}


def form_of(location: str) -> Form | None:
    return next((form for form, ending in _ENDINGS.items() if ending.search(location)), None)
