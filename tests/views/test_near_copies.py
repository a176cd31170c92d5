import random

import pyarrow as pa

from stackcorpus.spark.boundary import frame_of
from stackcorpus.views.near_copies import near_copies, signature
from support.views import thread

SCHEMA = pa.schema([("age", pa.int64()), ("place", pa.string()), ("signature", pa.binary())])
VOCABULARY = [f"w{number}" for number in range(3000)]
FREQUENCIES = [1 / rank for rank in range(1, 3001)]  # As in a language, a few words are everywhere.


def left_out(spark, questions):
    rows = (
        {"age": age, "place": split, "signature": signature(thread(body=" ".join(words), title=title))}
        for age, (split, title, words) in enumerate(questions)
    )
    return {row.age for row in near_copies(frame_of(spark, rows, SCHEMA)).select("age").collect()}


def test_planted_copies_are_found_and_nothing_else(spark):
    draw = random.Random(0)
    originals = [draw.choices(VOCABULARY, FREQUENCIES, k=draw.randint(30, 300)) for _ in range(1000)]
    questions = [(draw.choice(["train", "test"]), "A title", words) for words in originals]
    for split, _, words in questions[:300]:
        changed, start = len(words) // 10, draw.randrange(len(words) * 9 // 10)
        copy = [*words[:start], *draw.choices(VOCABULARY, k=changed), *words[start + changed :]]
        questions.append(("validation" if len(questions) < 1200 else split, "Asked elsewhere", copy))
    assert left_out(spark, questions) == set(range(1000, 1200))


def test_many_copies_all_follow_the_oldest(spark):
    questions = [("test" if n % 50 == 7 else "train", "", [f"copy{n}", *VOCABULARY[:60]]) for n in range(500)]
    assert left_out(spark, questions) == set(range(7, 500, 50))
