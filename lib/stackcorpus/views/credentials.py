"""Finds the credentials in a text, and leaves what only looks like one."""

import re
import string

from stackcorpus.views.credential_formats import FORMATS, PRIVATE_KEY, WALLET_KEY, WALLET_SEED
from stackcorpus.views.seed_phrases import seed_phrases

SHORTEST_SECRET = 20

_RUNS = (string.digits + "0", string.ascii_lowercase)
_COUNTING = "|".join(run[start : start + 7] for run in _RUNS for start in range(len(run) - 6))
_MADE_UP = re.compile(
    rf"example|sample|dummy|placeholder|redacted|your|fake|xxxx|(.)\1{{6}}|{_COUNTING}", re.IGNORECASE
)
# Pieces of the keys that vendors print in their manuals: Azure's storage and Cosmos emulators, GitHub's.
_DOCUMENTED = ("Eby8vdM02xNOcqFl", "C2y6yDjf5/R+ob0N", "16C7e42F292c6912", "1B4a2e77838347a7")
_FORMATS = (*FORMATS, PRIVATE_KEY)
_TOKEN_CUES = {cue for known in _FORMATS if known.is_token for cue in known.cues}
_LABELS = {cue for known in _FORMATS for cue in known.cues} - _TOKEN_CUES
_SECRET_CHARACTERS = (string.ascii_letters + string.digits + "_+/.\\-").encode()
_AS_ONES = bytes(code in _SECRET_CHARACTERS for code in range(256))
_LONG_RUN = re.compile(b"\1" * SHORTEST_SECRET + b"\1*")


def placeholder(kind: str) -> str:
    """One word, so that the string, address or Markdown around it stays valid."""
    return "REDACTED_" + kind.upper().replace("-", "_")


def find_secrets(text: str) -> dict[str, str]:
    """Each credential in a text, and its kind."""
    text = text.replace("\\_", "_")  # Outside code, Markdown may escape a token's underscores.
    cues = _cues_in(text)
    found = dict.fromkeys(seed_phrases(text), WALLET_SEED)
    for known in _FORMATS if cues else ():
        for match in () if cues.isdisjoint(known.cues) else known.pattern.finditer(text):
            if any(cue in match[0] for cue in known.cues) and _is_real(known.kind, match["secret"]):
                found.setdefault(match["secret"], known.kind)
    return found


def _cues_in(text: str) -> set[str]:
    """Every secret is a long run of characters. Those runs are a small part of a text, and often none."""
    data = text.encode(errors="replace")
    runs = b" ".join([data[run.start() : run.end()] for run in _LONG_RUN.finditer(data.translate(_AS_ONES))])
    if not runs:
        return set()
    return {*filter(runs.decode().__contains__, _TOKEN_CUES), *filter(text.__contains__, _LABELS)}


def _is_real(kind: str, secret: str) -> bool:
    if kind == PRIVATE_KEY.kind:
        # Real keys hold long runs of one letter, and any short word by chance.
        return _is_mixed(secret[:256]) and len(set(secret)) > 20
    if kind in (WALLET_KEY, WALLET_SEED):
        # A made-up one repeats a character, or is a sentence with 9 for the blanks.
        return not re.search(r"(.)\1{11}", secret) and (kind == WALLET_KEY or secret.count("9") < 12)
    if len(secret) < SHORTEST_SECRET or _MADE_UP.search(secret) or any(map(secret.__contains__, _DOCUMENTED)):
        return False
    if kind == "aws-access-key-id":
        return secret.startswith("AKIA") or not secret.isalpha()  # ASIAPACIFICSOUTHEAST is a constant.
    return _is_mixed(secret) if kind in ("aws-secret-key", "hugging-face-token") else True


def _is_mixed(text: str) -> bool:
    """Unlike a hash, random base64 has both cases. Unlike a path or a name, it is not made of words."""
    in_rarer_case = min(sum(map(str.isupper, text)), sum(map(str.islower, text)))
    in_words = sum(map(len, re.findall("[A-Za-z/][a-z]{2,}", text)))
    return in_rarer_case >= len(text) / 10 and in_words < len(text) * 0.85
