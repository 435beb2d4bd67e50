"""Whatever a plugin raises comes out as one line that names the plugin."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from inspect import isgenerator, ismethod
from typing import Any

from vidtag.errors import PluginError, VidtagError, one_line
from vidtag.plugins.registry import Entry


@contextmanager
def blaming(entry: Entry) -> Iterator[None]:
    try:
        yield
    except VidtagError:
        raise
    except Exception as error:
        raise PluginError(
            f"The {entry} failed ({one_line(error)}). Run with --debug to see where."
        ) from error


class Guarded:
    """A plugin as the host holds it: the same members, with its faults blamed on it."""

    def __init__(self, plugin: object, entry: Entry, options: dict[str, Any]) -> None:
        self.plugin_object = plugin
        self.plugin_entry = entry
        self.plugin_options = options
        """Those that were set, and those that are plugins."""

    def __getattr__(self, name: str) -> Any:
        member = getattr(self.plugin_object, name)
        return self._guard(member) if ismethod(member) else member

    def __repr__(self) -> str:
        """Changes with anything that could change the plugin's answers, so it serves in cache keys."""
        entry = self.plugin_entry
        version = getattr(self.plugin_object, "version", None)
        return (
            f"{entry.name}({entry.package} {entry.version} {version} {sorted(self.plugin_options.items())})"
        )

    def misbehaved(self, how: str) -> PluginError:
        return PluginError(f"The {self.plugin_entry} {how}. Check it with vidtag.testing.")

    def _guard(self, method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            with blaming(self.plugin_entry):
                answer = method(*args, **kwargs)
            return self._guard_items(answer) if isgenerator(answer) else answer

        return guarded

    def _guard_items(self, items: Iterator[Any]) -> Iterator[Any]:
        with blaming(self.plugin_entry):
            yield from items
