"""The help that a class's docstring and fields hold, for `show`, the schema and the reference."""

import inspect
import json
import re
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import attrs
import pandas as pd

from lncsig_core.spec.convert import UNIONS, parameters
from lncsig_core.steps.step import Step, plain

WORDS = {bool: "true or false", int: "whole number", float: "number", str: "text", Path: "path"}


@attrs.frozen
class Parameter:
    name: str
    type: str
    default: str
    help: str


@attrs.frozen
class Help:
    summary: str
    details: str
    parameters: tuple[Parameter, ...]


def help_of(cls: type[Any]) -> Help:
    fields = parameters(cls)
    # A parameter's line, with its indented continuation lines.
    entry = re.compile(rf"^({'|'.join(fields) or '(?!)'}): (.*(?:\n +\S.*)*)\n?", re.MULTILINE)
    inherited = "\n".join(inspect.cleandoc(base.__doc__ or "") for base in reversed(cls.__mro__))
    helps = {name: " ".join(text.split()) for name, text in entry.findall(inherited)}
    summary, _, details = entry.sub("", inspect.cleandoc(cls.__doc__ or "")).partition("\n")
    return Help(
        summary,
        details.strip(),
        tuple(
            Parameter(name, _type_name(field.type), _default(field), helps.get(name, ""))
            for name, field in fields.items()
        ),
    )


def _default(field: "attrs.Attribute[Any]") -> str:
    default: Any = field.default
    if default is attrs.NOTHING:
        return "required"
    if isinstance(default, attrs.Factory):  # type: ignore[arg-type]
        default = None if default.takes_self else default.factory()
    return (
        default.name if isinstance(default, Step) else json.dumps(plain(default)).replace('"', "")
    )


def _type_name(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in UNIONS:
        written = (option for option in arguments if option not in (type(None), pd.DataFrame))
        return " or ".join(map(_type_name, written))
    if origin is Literal:
        return " or ".join(map(str, arguments))
    if origin is tuple:
        return f"list of {_type_name(arguments[0])}"
    if origin is dict:
        return f"name: {_type_name(arguments[1])}"
    if isinstance(hint, type) and issubclass(hint, Step):
        return f"{hint.kind} step"
    return WORDS.get(hint, "keys and values")
