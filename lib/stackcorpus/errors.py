"""Errors whose message is written for the user: the cause, then the remedy."""


class StackcorpusError(Exception):
    """The work or a check failed."""

    exit_status = 1


class UsageError(StackcorpusError):
    """The command was called wrongly."""

    exit_status = 2


class BusyError(StackcorpusError):
    """Another command holds the lake or the folder."""
