"""`stackcorpus download` for spark-submit. It takes the same options."""

import sys

from stackcorpus.cli import main

main(["download", *sys.argv[1:]])
