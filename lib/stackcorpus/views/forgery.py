"""Finds text with which a post could pass for the structure around it.

Such text usually stands in code, which no rule may change, so the post is left out instead of escaped.
"""

import re

TAG = re.compile(r"</?(?:question|answer|comment)>")
# ChatML, Llama 3 and DeepSeek share the first form. The others are Gemma's, Llama 2's and Mistral's.
_CONTROL_TOKEN = re.compile(r"<(?:[|｜][\w▁\\-]{2,40}[|｜]|(?:start|end)_of_turn|[be]os|/s|</?SYS>)>")


def has_control_token(text: str) -> bool:
    return _CONTROL_TOKEN.search(text) is not None or "[INST]" in text or "[/INST]" in text


def has_forged_tag(text: str) -> bool:
    return TAG.search(text) is not None
