"""A command's settings, from options, then `STACKCORPUS_*` variables, then a TOML file.

Click reads and ranks the three. The command's `Settings` class names the values, and checks them.
"""

import os
import re
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

import click
from click.core import ParameterSource
from pydantic.fields import FieldInfo

from stackcorpus.cli.commands import COMMANDS, settings_class
from stackcorpus.cli.mistakes import one_line_mistakes
from stackcorpus.cli.settings_file import use_settings_file
from stackcorpus.settings import COMMAND_LINE_ONLY, POSITIONAL, Settings, is_uri, volume_as_path

HELP = {"help_option_names": ["-h", "--help"], "max_content_width": 120}
_CONFIG = click.Option(
    ["--config"],
    type=volume_as_path,
    metavar="FILE.toml",
    envvar="STACKCORPUS_CONFIG",
    is_eager=True,
    callback=use_settings_file,
    help="settings, under the options' names",
)


class _Text(click.types.UnprocessedParamType):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if str(value).startswith("--"):  # As in `--out --overwrite`.
            self.fail("it is missing")
        return volume_as_path(value.strip()) if isinstance(value, str) else value

    def split_envvar_value(self, rv: str) -> list[str]:
        return re.split(r"\s+|,\s*(?!\S*=)", rv.strip())


def read_settings(name: str, arguments: list[str]) -> Settings:
    fields = settings_class(name).model_fields
    order = sorted(fields, key=lambda key: (key in ("jars", "spark"), not fields[key].is_required()))
    parameters = {key: _parameter(key, fields[key]) for key in order}
    positional = [key for key in order if POSITIONAL in fields[key].metadata]
    about = [COMMANDS[name].summary, *(f"{key.upper()}: {fields[key].description}" for key in positional)]
    command = click.Command(name, HELP, params=[*parameters.values(), _CONFIG], help="\n\n".join(about))
    lists = {parameter.opts[0] for parameter in parameters.values() if parameter.multiple}
    with one_line_mistakes(f"stackcorpus {name}", positional):
        context = command.make_context(f"stackcorpus {name}", list(_repeating(lists, arguments)))
        return settings_class(name).model_validate(_values(context, parameters))


def _values(context: click.Context, parameters: dict[str, click.Parameter]) -> dict[str, Any]:
    source = context.get_parameter_source
    values = {key: context.params[key] for key in parameters if source(key) is not ParameterSource.DEFAULT}
    if "spark" in values:  # The properties from all three sources apply.
        from_variable = parameters["spark"].value_from_envvar(context) or ()
        values["spark"] = [*(context.default_map or {}).get("spark", ()), *from_variable, *values["spark"]]
    typed = [key for key in values if parameters[key].multiple and source(key) is ParameterSource.COMMANDLINE]
    for key, parameter in parameters.items():
        takers = [other for other in typed if other != "spark" and len(values[other]) > 1]
        if isinstance(parameter, click.Argument) and not values.get(key) and takers:
            # In `--tag python RELEASE`, the last word is no tag. Of several lists, one ends in a folder.
            taker = max(takers, key=lambda other: is_uri(last := values[other][-1]) or os.path.isdir(last))
            *values[taker], word = values[taker]
            values[key] = [word] if parameter.nargs < 0 else word
    return values


def _parameter(key: str, field: FieldInfo) -> click.Parameter:
    variable = None if COMMAND_LINE_ONLY in field.metadata else f"STACKCORPUS_{key.upper()}"
    many, option = get_origin(field.annotation) in (list, tuple, dict), key.replace("_", "-")
    if POSITIONAL in field.metadata:
        shown = key.upper() + "..." * many
        return click.Argument(
            [key], False, type=_Text(), nargs=-1 if many else 1, envvar=variable, metavar=shown
        )
    has_default = not (field.is_required() or field.default_factory or field.default in (None, (), ""))
    text = f"{field.description} (default: {field.default})" if has_default else field.description
    if field.annotation is bool:
        return click.Option([f"--{option}/--no-{option}"], envvar=variable, help=text)
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    shown = "|".join(choices) or "VALUE" + "..." * many
    return click.Option(
        [f"--{option}"], type=_Text(), multiple=many, envvar=variable, metavar=shown, help=text
    )


def _repeating(lists: set[str], arguments: list[str]) -> Iterator[str]:
    """Click takes one value at a time, so `--site a b` becomes `--site a --site b`."""
    option = ""
    for before, word in zip(["", *arguments], arguments, strict=False):
        if word.startswith("-") or (option == "--spark" and not re.match(r"[\w.-]+=", word)):
            option = word if word in lists else ""
        elif option and before != option:
            yield option
        yield word
