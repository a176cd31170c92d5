"""The `stackcorpus` command, and the entry point of every job."""

import argparse
import logging
import pkgutil
import sys
from collections.abc import Sequence

from stackcorpus import __version__
from stackcorpus.cli.commands import COMMANDS
from stackcorpus.cli.failures import explain_failure, remove_spark_log
from stackcorpus.cli.options import Parser, read_settings
from stackcorpus.errors import StackcorpusError
from stackcorpus.settings import LakeSettings
from stackcorpus.spark.garbage_collection import collect_rarely

INTERRUPTED = 130
_START_A_LAKE = ("fetch", "import")


def main(arguments: Sequence[str] | None = None) -> None:
    """Returns on success and exits otherwise, which is also what a Databricks wheel task needs."""
    try:
        _run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        print("stackcorpus: interrupted. Run the same command again to go on.", file=sys.stderr)
        sys.exit(INTERRUPTED)
    except Exception as error:
        print(f"stackcorpus: {explain_failure(error)}", file=sys.stderr)
        sys.exit(error.exit_status if isinstance(error, StackcorpusError) else 1)
    remove_spark_log()


def _run(arguments: list[str]) -> None:
    parser = Parser(
        prog="stackcorpus",
        description="Turn the Stack Exchange network into a corpus of whole threads.",
        epilog="commands:\n"
        + "\n".join(f"  {name:10}{command.summary}" for name, command in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"stackcorpus {__version__}")
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of those below")
    command = parser.parse_args(arguments[:1]).command
    settings = read_settings(command, arguments[1:])
    if isinstance(settings, LakeSettings):
        settings.check_lake(create=command in _START_A_LAKE)
    collect_rarely()
    logging.getLogger().addFilter(_is_not_ctrl_c)
    pkgutil.resolve_name(f"stackcorpus.{COMMANDS[command].run}")(settings)


def _is_not_ctrl_c(record: logging.LogRecord) -> bool:
    """Py4J logs a stack trace for it."""
    return not (record.exc_info and record.exc_info[0] is KeyboardInterrupt)
