"""A plugin's options are its constructor's keyword arguments, checked against their annotations."""

import inspect
from collections.abc import Callable
from typing import Any, get_args, get_origin

from vidtag.errors import PluginError, VidtagError, one_line, unknown
from vidtag.plugins.hookspecs import KINDS
from vidtag.plugins.registry import Entry


def named(name: str) -> Any:
    """The default for an option that is itself a plugin: `base: Refiner = named("default")`.

    The host builds the plugin of that name, of the kind that the annotation gives.
    """
    return name


def parameters(entry: Entry) -> dict[str, inspect.Parameter]:
    factory: Callable[..., Any] = entry.load()
    try:
        signature = inspect.signature(factory, eval_str=True)
    except (NameError, TypeError, ValueError) as error:
        raise PluginError(
            f"The options of the {entry} cannot be read ({one_line(error)}). Fix it."
        ) from error
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return {name: found for name, found in signature.parameters.items() if found.kind not in variadic}


def plugin_kind(parameter: inspect.Parameter) -> str | None:
    """The kind of plugin that the option holds, if it holds one."""
    return next((name for name, kind in KINDS.items() if parameter.annotation is kind.protocol), None)


def convert(entry: Entry, option: str, value: Any) -> Any:
    """The value in the option's own type. It may be text from the command line."""
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    known = parameters(entry)
    if option not in known:
        raise unknown(f"{entry.name} option", option, known)
    parameter = known[option]
    if plugin_kind(parameter):
        return value
    annotation = parameter.annotation
    if annotation is parameter.empty:
        annotation = Any if parameter.default in (None, parameter.empty) else type(parameter.default)
    if isinstance(value, str) and get_origin(annotation) in (tuple, list):
        value = [part.strip() for part in value.split(",") if part.strip()]
    elif isinstance(value, str) and value.lower() == "none" and type(None) in get_args(annotation):
        value = None
    try:
        return TypeAdapter(annotation, config=ConfigDict(arbitrary_types_allowed=True)).validate_python(value)
    except ValidationError as error:
        raise VidtagError(f"The option {entry.name}.{option} is wrong. {error.errors()[0]['msg']}.") from None
