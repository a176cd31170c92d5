"""Lists what was held back or quarantined, with links."""

import csv
import io
from collections.abc import Iterator
from itertools import batched, chain

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.quality.breaches import THREAD_LINK
from stackcorpus.quality.choosing import FILTERED, OWN_STEP
from stackcorpus.quality.survey import ships

COLUMNS = ("site", "question_id", "link", "kind", "count", "reason", "detail")
# What was forgotten must not be named. The others are no loss, and can outnumber the corpus.
_ONLY_IN_THE_LEDGER = ("forgotten", "superseded", "seen-twice", FILTERED, OWN_STEP)
_COMMENTS = "aggregate(answers, comments_{0}, (so_far, answer) -> so_far + answer.comments_{0})"
_PARTIAL_THREAD = f"""named_struct(
    'kind', 'questions', 'fate', 'held_back', 'reason', reason, 'count', 1L,
    'detail', format_string('%d of %d answers; %d of %s comments',
        answers_included, answers_total, {_COMMENTS.format("included")},
        coalesce(string({_COMMENTS.format("total")}), 'an unknown number of'))
)"""


def loss_list(threads: DataFrame, fate: str, include_partial: bool) -> Iterator[bytes]:
    """CSV, streamed through the driver."""
    is_held = f"status = 'partial' AND NOT {ships(include_partial)}"
    losses = f"IF({is_held}, array_append(losses, {_PARTIAL_THREAD}), losses)"
    rows = (
        threads.where(f"size(losses) > 0 OR {is_held}")
        .selectExpr("site", "question_id", f"inline({losses})")
        .where((F.col("fate") == fate) & ~F.col("reason").isin(*_ONLY_IN_THE_LEDGER))
        .withColumn("link", F.expr(THREAD_LINK))
        # A detail can quote its input, which a spreadsheet must not take for a formula.
        .withColumn("detail", F.regexp_replace("detail", r"^(?=[=+\-@\s])", "'"))
        .select(*COLUMNS)
        .orderBy(*COLUMNS)
    )
    for some in batched(chain([COLUMNS], rows.toLocalIterator()), 10_000):
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(some)
        yield text.getvalue().encode()
