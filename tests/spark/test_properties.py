from pathlib import Path

from stackcorpus.spark.properties import JAVA_OPTIONS


def test_spark_submit_on_a_laptop_gets_the_jvm_of_our_own_sessions():
    text = (Path(__file__).parents[2] / "conf" / "spark-laptop.conf").read_text().replace("\\\n", "")
    (line,) = (line for line in text.splitlines() if line.startswith("spark.driver.extraJavaOptions"))
    assert line.split()[1:] == JAVA_OPTIONS.split()
