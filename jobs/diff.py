"""`stackcorpus diff` for spark-submit. It takes the same options."""

import sys

from stackcorpus.cli import main

main(["diff", *sys.argv[1:]])
