"""The `stackcorpus` command, and the entry point of every job."""

import atexit
import gc
import logging
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from stackcorpus import __version__
from stackcorpus.cli.commands import COMMANDS, function_of, settings_class
from stackcorpus.cli.failures import explain_failure
from stackcorpus.cli.mistakes import one_line_mistakes
from stackcorpus.cli.options import HELP, read_settings
from stackcorpus.errors import StackcorpusError, UsageError
from stackcorpus.spark.garbage_collection import collect_rarely
from stackcorpus.spark.own_files import process_log

INTERRUPTED = 130
_STACKCORPUS = click.version_option(__version__, message="%(prog)s %(version)s")(
    click.Command(
        "stackcorpus",
        HELP,
        params=[click.Argument(["command"], type=click.Choice(list(COMMANDS)), metavar="COMMAND")],
        help="Turn the Stack Exchange network into a corpus of whole threads.",
        epilog="\b\n" + "\n".join(f"{name:10}{command.summary}" for name, command in COMMANDS.items()),
    )
)


def main(arguments: Sequence[str] | None = None) -> None:
    """Returns on success and exits otherwise, which is also what a Databricks wheel task needs."""
    try:
        _run(list(sys.argv[1:] if arguments is None else arguments))
    except click.exceptions.Exit:  # After --help or --version.
        sys.exit(0)
    except (Exception, KeyboardInterrupt) as error:
        if isinstance(error, KeyboardInterrupt) or _follows_ctrl_c(error):
            print("stackcorpus: interrupted. Run the same command again to go on.", file=sys.stderr)
            sys.exit(INTERRUPTED)
        print(f"stackcorpus: {explain_failure(error)}", file=sys.stderr)
        sys.exit(error.exit_status if isinstance(error, StackcorpusError) else 1)
    process_log().unlink(missing_ok=True)


def _follows_ctrl_c(error: BaseException) -> bool:
    """Ctrl-C stops the JVM too, so Spark's own tidying up can then fail."""
    earlier = error.__context__
    return earlier is not None and (isinstance(earlier, KeyboardInterrupt) or _follows_ctrl_c(earlier))


def run(command: str, *, step: Callable[[Any], Any] | None = None, **options: Any) -> None:
    """Run a command from Python. `step` is a function of your own on the threads that would ship."""
    if command not in COMMANDS:
        raise UsageError(f"There is no command {command!r}. The commands are {', '.join(COMMANDS)}.")
    if step and command not in ("build", "export"):
        raise UsageError("Only `build` and `export` take a step.")
    with one_line_mistakes(f"stackcorpus {command}"):
        settings = settings_class(command)(**options)
    function_of(command)(settings, **({"own_step": step} if step else {}))


def _run(arguments: list[str]) -> None:
    with one_line_mistakes("stackcorpus"):
        command = _STACKCORPUS.make_context("stackcorpus", arguments[:1]).params["command"]
    settings = read_settings(command, arguments[1:])
    collect_rarely()
    atexit.register(gc.freeze)  # A last collection would take a second, and free nothing that matters.
    logging.getLogger().addFilter(_is_not_ctrl_c)
    function_of(command)(settings)


def _is_not_ctrl_c(record: logging.LogRecord) -> bool:
    """Py4J logs a stack trace for it."""
    return not (record.exc_info and record.exc_info[0] is KeyboardInterrupt)
