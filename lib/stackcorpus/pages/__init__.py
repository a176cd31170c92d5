"""Reads one saved or fetched page into typed posts. Knows nothing of Spark or the network."""

from stackcorpus.pages.api import identify_api_question, read_api_question
from stackcorpus.pages.model import Identity, ListedQuestion, Move, Page, PageError
from stackcorpus.pages.parser import identify, parse_page

__all__ = [
    "Identity",
    "ListedQuestion",
    "Move",
    "Page",
    "PageError",
    "identify",
    "identify_api_question",
    "parse_page",
    "read_api_question",
]
