"""Whatever a plugin raises comes out as one line that names the plugin."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from inspect import isgenerator, isroutine
from typing import Any

import numpy as np

from vidtag.core.arrays import Floats
from vidtag.plugins.hookspecs import KINDS
from vidtag.plugins.options import is_secret
from vidtag.plugins.registry import FAULTS, PluginInfo, source_digest
from vidtag.support.cache import cache_key
from vidtag.support.errors import PluginError, VidtagError, one_line


@contextmanager
def blaming(entry: PluginInfo, passed_on: type[Exception] = VidtagError) -> Iterator[None]:
    try:
        yield
    except (VidtagError, passed_on):
        raise
    except FAULTS as error:
        raise PluginError(
            f"The {entry} failed ({one_line(error)}). Run with --debug to see where."
        ) from error


class Guarded:
    """A plugin as the host holds it: the same members, with its faults blamed on it.

    Its own attributes start with `plugin_`, so that they hide none of the plugin's.
    """

    def __init__(self, plugin: object, entry: PluginInfo, options: Mapping[str, Any]) -> None:
        self.plugin_object = plugin
        self.plugin_info = entry
        self.plugin_options = options
        """Every option's value, but those left at a default of None or False."""
        self.plugin_source = source_digest(entry)
        self._require_members(*(name for name in vars(KINDS[entry.kind].protocol) if name[0] != "_"))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("plugin_"):  # a copy asks before it has any attribute
            raise AttributeError(name)
        with blaming(self.plugin_info, AttributeError):
            member = getattr(self.plugin_object, name)
        return self._guard(member) if isroutine(member) else member

    def __repr__(self) -> str:
        """Changes with anything that could change the plugin's answers, so it serves in cache keys."""
        entry, own_version = self.plugin_info, getattr(self, "version", None)
        options = [
            (name, cache_key(value) if is_secret(name) else value)
            for name, value in sorted(self.plugin_options.items())
        ]
        version = "+".join(dict.fromkeys(filter(None, [entry.version, self.plugin_source])))
        return f"{entry.name}({entry.package} {version} {own_version} {options})"

    def misbehaved(self, how: str) -> PluginError:
        return PluginError(f"The {self.plugin_info} {how}. See docs/plugins/hooks.md.")

    def _member(self, name: str) -> Any:
        """The plugin's member, where a subclass has one of the same name."""
        return Guarded.__getattr__(self, name)

    def _optional(self, name: str, default: Any = None) -> Any:
        try:
            return self._member(name)
        except AttributeError:
            return default

    def _require_members(self, *names: str) -> None:
        for name in names:
            if self._optional(name) is None:
                raise self.misbehaved(f"has no `{name}`")

    def _numbers(self, answer: Any, method: str) -> Floats:
        try:
            numbers = np.asarray(answer, dtype=np.float32)
        except (TypeError, ValueError, RuntimeError) as error:  # the last is a tensor's
            raise self.misbehaved(f"returned no array of numbers from {method} ({one_line(error)})") from None
        if not np.isfinite(numbers).all():
            raise self.misbehaved(f"returned NaN or infinity from {method}")
        return numbers

    def _guard(self, method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            with blaming(self.plugin_info):
                answer = method(*args, **kwargs)
            return self._guard_items(answer) if isgenerator(answer) else answer

        return guarded

    def _guard_items(self, items: Iterator[Any]) -> Iterator[Any]:
        with blaming(self.plugin_info):
            yield from items
