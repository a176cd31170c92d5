"""Where Spark's output and stack traces go instead of the screen."""

import os
from pathlib import Path

from platformdirs import user_log_path


def process_log() -> Path:
    return user_log_path("stackcorpus", ensure_exists=True) / f"{os.getpid()}.log"
