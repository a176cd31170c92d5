"""The baselines, and stackcorpus through its Python calls. Each runs as a process of its own."""

import gzip
import sys
from multiprocessing import Pool
from pathlib import Path


def usual_page(path: Path) -> int:
    from bs4 import BeautifulSoup
    from markdownify import markdownify

    page = BeautifulSoup(gzip.decompress(path.read_bytes()), "lxml")
    bodies = page.select(".js-post-body, .post-text, .comment-copy")
    return sum(len(markdownify(str(body), heading_style="ATX", bullets="-")) for body in bodies)


def usual_pages(folder: str, count: str) -> None:
    """BeautifulSoup and markdownify on every core, and nothing else."""
    with Pool() as pool:
        print(sum(pool.imap_unordered(usual_page, sorted(Path(folder).rglob("*.gz"))[: int(count)], 4)))


def yardstick(posts_xml: str) -> None:
    """One core strips the tags from every body in Posts.xml."""
    from xml.etree.ElementTree import iterparse

    from bs4 import BeautifulSoup

    events = iterparse(posts_xml, ("start", "end"))
    _, root = next(events)
    letters = 0
    for event, row in events:
        if event == "end" and row.tag == "row":
            letters += len(BeautifulSoup(row.get("Body", ""), "html.parser").get_text())
            root.clear()
    print(letters)


def bare_spark(folder: str) -> None:
    """Start Spark, write one Delta table and read it, with none of our settings."""
    from pyspark.sql import SparkSession

    from stackcorpus.spark.jars import session_jars
    from stackcorpus.spark.properties import DELTA

    jars = {"spark.jars": ",".join(map(str, session_jars())), "spark.driver.host": "127.0.0.1"}
    spark = SparkSession.builder.config(map=DELTA | jars).getOrCreate()
    spark.range(10).write.format("delta").save(folder)
    print(spark.read.format("delta").load(folder).collect())


def python_calls(source: str, lake: str, out: str) -> None:
    import stackcorpus

    stackcorpus.run("import", lake=lake, paths=[source])
    stackcorpus.run("build", lake=lake, out=out)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
