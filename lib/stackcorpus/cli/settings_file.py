"""The TOML file that `--config` names. Its values become the defaults of the options."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from stackcorpus.cli.commands import COMMANDS, settings_class
from stackcorpus.errors import UsageError


def use_settings_file(context: click.Context, _: click.Parameter, path: str | None) -> None:
    try:
        table = tomllib.loads(Path(path).expanduser().read_text("utf-8-sig")) if path else {}
    except (OSError, ValueError) as error:
        raise UsageError(f"--config: cannot read {path} as TOML in UTF-8: {error}") from error
    # A table such as [views] is for that command alone, and beats the keys above it.
    by_command = {name: table.pop(name) for name in COMMANDS if isinstance(table.get(name), dict)}
    own = {
        key.replace("-", "_"): value for key, value in by_command.get(str(context.command.name), {}).items()
    }
    values = {key.replace("-", "_"): value for key, value in table.items()} | own
    # A key that has no variable, because that would reach every command, counts only in such a table.
    parameters = {str(each.name): each for each in context.command.params if each.envvar or each.name in own}
    ours = {key: each for key, each in parameters.items() if key in values}
    # One file serves every command, so only a key that no command knows is a mistake.
    if others := values.keys() - ours.keys():
        known = {key for command in COMMANDS for key in settings_class(command).model_fields}
        if unknown := sorted(others - known):
            raise UsageError(f"--config: {path} has settings that no command knows: {', '.join(unknown)}.")
    context.default_map = {key: _as_typed(values[key], parameter) for key, parameter in ours.items()}


def _as_typed(value: Any, parameter: click.Parameter) -> Any:
    if parameter.multiple or parameter.nargs < 0:
        return list(_listed(value))
    return str(value) if parameter.secondary_opts else value  # Click takes a flag's value only as text.


def _listed(value: Any, *keys: str) -> Iterator[Any]:
    """A table becomes KEY=VALUE words. TOML reads an unquoted `spark.driver.memory` as nested tables."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _listed(inner, *keys, key)
    elif keys:
        yield f"{'.'.join(keys)}={str(value).lower() if isinstance(value, bool) else value}"
    else:
        yield from value if isinstance(value, list) else [value]
