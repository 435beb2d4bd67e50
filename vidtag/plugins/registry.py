"""Which plugins exist. A broken one is noted and skipped, and fails only the run that asks for it."""

import hashlib
import importlib.util
import pkgutil
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from vidtag.errors import PluginError, one_line, unknown
from vidtag.plugins.hookspecs import KINDS, Hooks

HOST_PACKAGE = "vidtag"


@dataclass(frozen=True)
class Entry:
    """A plugin that is on offer, before it is imported or built."""

    kind: str
    name: str
    package: str
    version: str
    target: Callable[..., Any] | str

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r} from {self.package}"

    def load(self) -> Callable[..., Any]:
        if not isinstance(self.target, str):
            return self.target
        try:
            return pkgutil.resolve_name(self.target)
        except Exception as error:
            raise PluginError(f"The {self} cannot be imported ({one_line(error)}). Reinstall it.") from error


class Registry:
    """The installed plugins, and those in the Python `files` that the user named."""

    def __init__(self, files: Sequence[Path] = ()) -> None:
        self.problems: list[str] = []
        self._entries: dict[tuple[str, str], Entry] = {}
        self._contested: dict[tuple[str, str], str] = {}
        points = list(entry_points(group="vidtag"))
        metadata = {dist: dist.metadata for dist in {point.dist for point in points} if dist}
        packages = {dist: (fields["Name"], fields["Version"]) for dist, fields in metadata.items()}
        offers = [(*packages[point.dist], point) for point in points if point.dist]
        for package, version, point in sorted(offers, key=lambda offer: (offer[0] != HOST_PACKAGE, offer[0])):
            try:
                self._add(point.load(), package, version)
            except (Exception, SystemExit) as error:  # noqa: BLE001 - a stranger's code may raise anything
                self.problems.append(
                    f"Skipped the plugin {point.name!r} from {package} ({one_line(error)}). "
                    "Fix or uninstall it."
                )
        for path in files:
            try:
                version = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
                self._add(_import_file(path, f"vidtag_plugin_{version}"), path.name, version)
            except (Exception, SystemExit) as error:
                raise PluginError(
                    f"The plugin {path} cannot be loaded ({one_line(error)}). Fix it."
                ) from error

    def __iter__(self) -> Iterator[Entry]:
        return (entry for kind in KINDS for entry in self._entries.values() if entry.kind == kind)

    def names(self, kind: str) -> list[str]:
        return [entry.name for entry in self if entry.kind == kind]

    def find(self, kind: str, name: str) -> Entry:
        if problem := self._contested.get((kind, name)):
            raise PluginError(problem)
        if (kind, name) not in self._entries:
            raise unknown(kind, name, self.names(kind))
        return self._entries[kind, name]

    def _add(self, module: object, package: str, version: str) -> None:
        # A manager for each module tells whose plugins are whose, and keeps a fault with its owner.
        manager = pluggy.PluginManager("vidtag")
        manager.add_hookspecs(Hooks)
        manager.register(module)
        hooks = [kind.hook for kind in KINDS.values()]
        implemented = [caller.name for caller in manager.get_hookcallers(module) or ()]
        if misspelt := [name for name in implemented if name not in hooks]:
            raise unknown("hook", misspelt[0], hooks)
        if not implemented:
            raise PluginError("it has no function marked @vidtag.hookimpl")
        entries = [
            Entry(kind, name, package, version, target)
            for kind, spec in KINDS.items()
            for offer in getattr(manager.hook, spec.hook)()
            for name, target in dict(offer).items()
        ]
        for entry in entries:
            holder = self._entries.setdefault((entry.kind, entry.name), entry)
            if holder is not entry:
                problem = f"The {entry} takes a name that {holder.package} uses. Rename one of them."
                self.problems.append(problem)
                if holder.package != HOST_PACKAGE:  # a built-in keeps its name, so default runs go on
                    self._contested[entry.kind, entry.name] = problem


def _import_file(path: Path, name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("it is not a .py file")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    # Compiled afresh: bytecode would litter the user's folder, and miss an edit made within a second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module
