"""`stackcorpus clean` for spark-submit. It takes the same options."""

import sys

from stackcorpus.cli import main

main(["clean", *sys.argv[1:]])
