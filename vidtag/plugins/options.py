"""A plugin's options are its constructor's keyword arguments, checked against their annotations."""

import inspect
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Protocol, Union, get_args, get_origin

from vidtag.plugins.hookspecs import KINDS
from vidtag.plugins.registry import PLUGIN_EXCEPTIONS, PluginInfo
from vidtag.support.errors import PluginError, VidtagError, one_line, unknown

FROM_THE_RUN = ("fresh", "device")
"""Parameters that the host fills in from the settings of those names. They stay out of cache keys."""

_SECRET_WORDS = {"key", "secret", "token", "password", "cookie", "cookies"}


def named(name: str) -> Any:
    """The default for an option that is itself a plugin: `base: Refiner = named("default")`.

    The host builds the plugin of that name, of the kind that the annotation gives.
    """
    return name


def parameters(info: PluginInfo) -> dict[str, inspect.Parameter]:
    """The named parameters of the plugin's constructor."""
    factory = info.load()
    try:
        signature = inspect.signature(factory, eval_str=True)
    except PLUGIN_EXCEPTIONS as error:
        raise PluginError(
            f"The options of the {info} cannot be read ({one_line(error)}). Import the types that they name."
        ) from error
    variadic = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
    return {name: found for name, found in signature.parameters.items() if found.kind not in variadic}


def plugin_kind(parameter: inspect.Parameter) -> str | None:
    """The kind of plugin that the option holds, if its type is a kind's protocol or one that extends it."""
    annotation = parameter.annotation
    bases: tuple[object, ...] = annotation.__bases__ if inspect.isclass(annotation) else ()
    if Protocol not in bases:
        return None
    return next((name for name, kind in KINDS.items() if kind.protocol in annotation.__mro__), None)


def in_effect(known: Mapping[str, inspect.Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Each option's value, for cache keys. One that is off by default counts only once it is changed."""
    values = {name: given.get(name, parameter.default) for name, parameter in known.items()}
    return {
        name: value
        for name, value in values.items()
        if not (value is known[name].default and (value is None or value is False))
    }


def is_secret(option: str) -> bool:
    return not _SECRET_WORDS.isdisjoint(option.lower().split("_"))


def split_list(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def convert(info: PluginInfo, option: str, value: Any) -> Any:
    """The value in the option's own type. It may be text from the command line."""
    from pydantic import ConfigDict, TypeAdapter, ValidationError

    known = parameters(info)
    if option not in known:
        raise unknown(f"{info.name} option", option, known)
    annotation = _type_of(known[option])
    adapter = TypeAdapter(annotation, config=ConfigDict(arbitrary_types_allowed=True))
    if isinstance(value, str):
        value = _from_text(value, annotation)
    try:
        value = adapter.validate_python(value)
    except ValidationError as error:
        raise VidtagError(f"The option {info.name}.{option} is wrong. {error.errors()[0]['msg']}.") from None
    return value.expanduser() if isinstance(value, Path) else value


def _type_of(parameter: inspect.Parameter) -> Any:
    if plugin_kind(parameter):
        return str
    if parameter.annotation is not parameter.empty:
        return parameter.annotation
    if parameter.default is None or parameter.default is parameter.empty:
        return Any
    return type(parameter.default)


def _from_text(text: str, annotation: Any) -> Any:
    """Pydantic reads numbers, truth values and paths from text. This adds lists and None."""
    types = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)
    if NoneType in types and text.lower() == "none":
        return None
    is_list = any((get_origin(each) or each) in (tuple, list, Sequence) for each in types)
    return split_list(text) if is_list else text
