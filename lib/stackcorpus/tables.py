"""The tables that the stages read and write."""

from dataclasses import dataclass

from stackcorpus.captures import Capture
from stackcorpus.delta_table import Table
from stackcorpus.posts import Origin, Post
from stackcorpus.record import Thread
from stackcorpus.schemas import arrow_schema
from stackcorpus.threads.account import Account


@dataclass
class Parsed:
    parser_version: str


@dataclass
class Converted:
    body_markdown: str | None
    conversion_fault: str | None
    round_trip_ok: bool | None  # None outside the sample.
    converter_version: str | None  # None until `convert` has run.


@dataclass
class Assembled:
    assembler_version: str


@dataclass
class ForgetRequest:
    site: str
    kind: str  # question, answer, comment, user (the name alone) or user-posts
    id: int


POST_SCHEMA = arrow_schema(Origin, Post)  # What every source gives to `convert`.
RECORD_SCHEMA = arrow_schema(Thread)

RAW_PAGES = Table("raw_pages", arrow_schema(Capture), keys=("batch_id", "site", "kind", "outcome"))
POSTS = Table("posts", arrow_schema(Origin, Post, Parsed, Converted), keys=("batch_id",))
THREADS = Table("threads", arrow_schema(Thread, Account, Assembled), keys=("site", "question_id"))
FORGOTTEN = Table("forgotten", arrow_schema(ForgetRequest))
