"""Reads a command's settings from options, then `STACKCORPUS_*` variables, then a TOML file."""

import argparse
import os
import pkgutil
import re
import tomllib
from pathlib import Path
from typing import Any, Literal, NoReturn, get_args, get_origin

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from stackcorpus.cli.commands import COMMANDS
from stackcorpus.errors import UsageError
from stackcorpus.settings import COMMAND_LINE_ONLY, POSITIONAL, Settings


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def settings_class(command: str) -> type[Settings]:
    found: type[Settings] = pkgutil.resolve_name(f"stackcorpus.{COMMANDS[command].settings}")
    return found


def read_settings(command: str, arguments: list[str]) -> Settings:
    model = settings_class(command)
    fields = model.model_fields
    parser = _parser(command, fields)
    given = {
        name: value for name, value in vars(parser.parse_intermixed_args(arguments)).items() if value != []
    }
    config = given.pop("config", None) or os.environ.get("STACKCORPUS_CONFIG")
    shared = {name: field for name, field in fields.items() if COMMAND_LINE_ONLY not in field.metadata}
    values = _from_file(Path(config).expanduser(), shared) if config else {}
    for layer in (_from_environment(shared), given):
        for name, value in layer.items():
            is_table = get_origin(fields[name].annotation) is dict
            values[name] = values.get(name, {}) | _pairs(name, value) if is_table else value
    try:
        return model.model_validate(values)
    except ValidationError as error:
        parser.error("; ".join(_explain(problem, fields) for problem in error.errors()))


def _option(name: str, field: FieldInfo) -> str:
    return name.upper() if POSITIONAL in field.metadata else "--" + name.replace("_", "-")


def _takes_many(field: FieldInfo) -> bool:
    return get_origin(field.annotation) in (list, tuple, dict)


def _parser(command: str, fields: dict[str, FieldInfo]) -> Parser:
    parser = Parser(
        prog=f"stackcorpus {command}",
        description=COMMANDS[command].summary,
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    for name, field in sorted(
        fields.items(), key=lambda item: (item[0] in ("jars", "spark"), not item[1].is_required())
    ):
        shows_default = (
            not field.is_required() and field.default_factory is None and field.default not in (None, ())
        )
        text = f"{field.description}{f' (default: {field.default})' if shows_default else ''}".replace(
            "%", "%%"
        )
        option = _option(name, field)
        if POSITIONAL in field.metadata:
            parser.add_argument(name, metavar=option, nargs="*" if _takes_many(field) else "?", help=text)
        elif field.annotation is bool:
            parser.add_argument(option, action=argparse.BooleanOptionalAction, help=text)
        elif _takes_many(field):
            parser.add_argument(option, action="extend", nargs="+", help=text)
        else:
            choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else None
            parser.add_argument(option, choices=choices, help=text)
    parser.add_argument("--config", metavar="FILE.toml", help="settings, under the options' names")
    return parser


def _from_environment(fields: dict[str, FieldInfo]) -> dict[str, Any]:
    found = {name: os.environ.get(f"STACKCORPUS_{name.upper()}", "").strip() for name in fields}
    return {
        name: re.split(r"\s+|,\s*(?!\S*=)", text) if _takes_many(fields[name]) else text
        for name, text in found.items()
        if text
    }


def _from_file(path: Path, fields: dict[str, FieldInfo]) -> dict[str, Any]:
    """One file serves every command, so only a key that no command knows is a mistake."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"--config: cannot read {path} as TOML in UTF-8: {error}") from error
    values = {key.replace("-", "_"): value for key, value in table.items()}
    if others := values.keys() - fields.keys():
        known = {name for command in COMMANDS for name in settings_class(command).model_fields}
        if unknown := sorted(others - known):
            raise UsageError(f"--config: {path} has settings that no command knows: {', '.join(unknown)}.")
    return {name: _shaped(values[name], fields[name]) for name in values.keys() & fields.keys()}


def _shaped(value: Any, field: FieldInfo) -> Any:
    if isinstance(value, dict):
        return _flattened(value)
    return [value] if _takes_many(field) and isinstance(value, str) else value


def _flattened(table: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """TOML reads an unquoted `spark.driver.memory` as nested tables."""
    flat: dict[str, str] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = str(value).lower() if isinstance(value, bool) else str(value)
    return flat


def _pairs(name: str, texts: list[str]) -> dict[str, str]:
    if not all("=" in text for text in texts):
        raise UsageError(f"--{name} takes KEY=VALUE.")
    return dict(text.split("=", 1) for text in texts)


def _explain(problem: Any, fields: dict[str, FieldInfo]) -> str:
    message = str(problem["msg"]).removeprefix("Value error, ").rstrip(".")
    if not problem["loc"]:
        return message
    option = _option(problem["loc"][0], fields[problem["loc"][0]])
    return f"{option} is required" if problem["type"] == "missing" else f"{option}: {message}"
