from pathlib import Path

from stackcorpus.spark.properties import DELTA, S3_CREDENTIALS


def test_a_cluster_gets_delta_and_the_credentials_as_our_own_sessions_do():
    text = (Path(__file__).parents[2] / "conf" / "spark-cluster.conf").read_text().replace("\\\n", " ")
    lines = (line.split() for line in text.splitlines() if line and not line.startswith("#"))
    properties = {key: "".join(value) for key, *value in lines}
    assert properties.items() >= (DELTA | S3_CREDENTIALS).items()
