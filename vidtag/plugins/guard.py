"""Turns whatever a plugin raises into a one-line error that names the plugin."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, wraps
from inspect import isgenerator, isroutine
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast

import numpy as np

from vidtag.core.arrays import Floats
from vidtag.plugins.hookspecs import KINDS
from vidtag.plugins.options import is_secret
from vidtag.plugins.registry import PLUGIN_EXCEPTIONS, PluginInfo, source_digest
from vidtag.support.cache import cache_key
from vidtag.support.errors import PluginError, VidtagError, one_line

T = TypeVar("T")
ProtocolClass = Callable[..., T]
"""A protocol passed as an argument. mypy refuses one where `type[T]` is expected."""


class Guarded:
    """The base of the wrappers in `checked`, which are the only way that the host calls a plugin.

    A subclass declares the members of its kind, checks what they return, and supplies the defaults of
    the optional ones. Any other member is forwarded at run time, for plugins that wrap another plugin.
    The attributes here start with `plugin_`, so that they hide none of the plugin's.
    """

    def __init__(self, plugin: object, info: PluginInfo, options: Mapping[str, Any], fresh: bool) -> None:
        self.plugin_object = plugin
        self.plugin_info = info
        self.plugin_options = options
        """Every option's value, except those left at a default of None or False."""
        self.plugin_source = source_digest(info)
        self._fresh = fresh
        self._require_members(KINDS[info.kind].protocol)

    if not TYPE_CHECKING:  # or mypy would accept any call on any plugin

        def __getattr__(self, name):
            if name.startswith("plugin_"):  # `copy` asks before there is any attribute
                raise AttributeError(name)
            return _guarded_member(self.plugin_object, self.plugin_info, name)

    def __repr__(self) -> str:
        """Changes with anything that could change the plugin's answers, so it serves in cache keys."""
        info = self.plugin_info
        options = [
            (name, cache_key(value) if is_secret(name) else value)
            for name, value in sorted(self.plugin_options.items())
        ]
        code_version = "+".join(dict.fromkeys(filter(None, [info.version, self.plugin_source])))
        return f"{info.name}({info.package} {code_version} {self.plugin_version} {options})"

    @property
    def plugin_version(self) -> object:
        """The plugin's own `version` attribute, or None."""
        return self._optional("version", None)

    def plugin_has(self, protocol: ProtocolClass[object]) -> bool:
        """Whether the plugin has every member of the protocol."""
        return all(self._optional(name, None) is not None for name in member_names(protocol))

    def plugin_as(self, protocol: ProtocolClass[T]) -> T:
        """The plugin, typed as the protocol. Its exceptions are reported, but its answers are unchecked."""
        return cast(T, _Proxy(self.plugin_object, self.plugin_info))

    def misbehaved(self, how: str) -> PluginError:
        """The error for a plugin that breaks its protocol. `how` continues "The plugin ..."."""
        return PluginError(f"The {self.plugin_info} {how}. See docs/plugins/hooks.md.")

    def _optional(self, name: str, default: T) -> T:
        """The plugin's attribute, or the default if it has none."""
        try:
            return _guarded_member(self.plugin_object, self.plugin_info, name)
        except AttributeError:
            return default

    def _require_members(self, protocol: ProtocolClass[object]) -> None:
        for name in member_names(protocol):
            if self._optional(name, None) is None:
                raise self.misbehaved(f"has no `{name}`")

    def _finite_array(self, answer: object, method: str) -> Floats:
        """What the plugin returned from `method`, as finite float32 numbers."""
        try:
            numbers = np.asarray(answer, dtype=np.float32)
        except (TypeError, ValueError, RuntimeError) as error:  # the last is a tensor's
            raise self.misbehaved(f"returned no array of numbers from {method} ({one_line(error)})") from None
        if not np.isfinite(numbers).all():
            raise self.misbehaved(f"returned NaN or infinity from {method}")
        return numbers


@contextmanager
def as_plugin_error(info: PluginInfo, except_for: type[Exception] = VidtagError) -> Iterator[None]:
    """Re-raise an exception as a `PluginError` that names the plugin. A `VidtagError` passes unchanged."""
    try:
        yield
    except (VidtagError, except_for):
        raise
    except PLUGIN_EXCEPTIONS as error:
        raise PluginError(f"The {info} failed ({one_line(error)}). Run with --debug to see where.") from error


@cache
def member_names(protocol: type) -> tuple[str, ...]:
    """The public members of a protocol, including those that it inherits."""
    classes = [base for base in reversed(protocol.__mro__) if base not in (object, Generic, Protocol)]
    return tuple(name for base in classes for name in vars(base) if not name.startswith("_"))


class _Proxy:
    """Forwards every member to the plugin, under `as_plugin_error`."""

    def __init__(self, plugin: object, info: PluginInfo) -> None:
        self._plugin, self._info = plugin, info

    def __getattr__(self, name: str) -> object:
        return _guarded_member(self._plugin, self._info, name)


def _guarded_member(plugin: object, info: PluginInfo, name: str) -> Any:
    with as_plugin_error(info, except_for=AttributeError):
        member = getattr(plugin, name)
    if not isroutine(member):
        return member

    @wraps(member)
    def guarded(*args: object, **kwargs: object) -> object:
        with as_plugin_error(info):
            answer = member(*args, **kwargs)
        return _guarded_items(answer, info) if isgenerator(answer) else answer

    return guarded


def _guarded_items(items: Iterator[T], info: PluginInfo) -> Iterator[T]:
    """A generator runs the plugin's code as it is read, after the call has returned."""
    with as_plugin_error(info):
        yield from items
