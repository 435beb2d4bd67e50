"""Which plugins exist. A broken one is noted and skipped, and fails only the run that asks for it."""

import hashlib
import os
import pkgutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import EntryPoint, distributions
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from vidtag.plugins.hookspecs import KINDS, Hooks
from vidtag.support.errors import PluginError, VidtagError, one_line, unknown

HOST_PACKAGE = "vidtag"
FAULTS = (Exception, SystemExit)
"""What a stranger's code may raise. Ctrl-C is not among them."""


@dataclass(frozen=True)
class PluginInfo:
    """A plugin that is on offer, before it is imported or built."""

    kind: str
    name: str
    package: str
    version: str
    target: Callable[..., Any] | str

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r} from {self.package}"

    @property
    def built_in(self) -> bool:
        return self.package == HOST_PACKAGE

    def load(self) -> Callable[..., Any]:
        if not isinstance(self.target, str):
            return self.target
        try:
            return pkgutil.resolve_name(self.target)
        except FAULTS as error:
            raise PluginError(
                f"The {self} cannot be imported ({one_line(error)}). Fix it, or install what it lacks."
            ) from error


class Registry:
    """The installed plugins, and those in the Python `files` that the user named."""

    def __init__(self, files: Sequence[str | Path] = ()) -> None:
        self.problems: list[str] = []
        self._entries: dict[tuple[str, str], PluginInfo] = {}
        self._contested: dict[tuple[str, str], str] = {}
        for package, version, point in _installed():
            try:
                self._add(_offers(point.load(), package, version))
            except FAULTS as error:
                skipped = f"Skipped the plugin {point.name!r} from {package}"
                self.problems.append(f"{skipped} ({_cause(error)}). Fix or uninstall it.")
        for path in {Path(file).resolve(): Path(file) for file in files}.values():
            try:
                version = _digest(path)
                self._add(_offers(_import_file(path, version), path.name, version), asked_for=True)
            except FAULTS as error:
                raise PluginError(f"The plugin {path} cannot be loaded ({_cause(error)}). Fix it.") from error

    def __iter__(self) -> Iterator[PluginInfo]:
        return (entry for kind in KINDS for entry in self._entries.values() if entry.kind == kind)

    def names(self, kind: str) -> list[str]:
        return [entry.name for entry in self if entry.kind == kind]

    def find(self, kind: str, name: str) -> PluginInfo:
        if problem := self._contested.get((kind, name)):
            raise PluginError(problem)
        if (kind, name) not in self._entries:
            raise unknown(kind, name, self.names(kind))
        return self._entries[kind, name]

    def named(self, name: str) -> list[PluginInfo]:
        """Plugins of different kinds may share a name."""
        if namesakes := [entry for entry in self if entry.name == name]:
            return namesakes
        raise unknown("plugin", name, {entry.name for entry in self})

    def _add(self, entries: Sequence[PluginInfo], asked_for: bool = False) -> None:
        for entry in entries:
            holder = self._entries.setdefault((entry.kind, entry.name), entry)
            if holder is not entry:
                problem = f"The {entry} is not used: {holder.package} has that name. Rename it."
                self.problems.append(problem)
                if asked_for or not holder.built_in:  # installing a package never breaks a default run
                    self._contested[entry.kind, entry.name] = problem


def source_digest(entry: PluginInfo) -> str:
    """Changes when the module of an outside plugin is edited, whether or not its version does."""
    file = getattr(sys.modules.get(getattr(entry.load(), "__module__", "")), "__file__", None)
    return _digest(Path(file)) if file and not entry.built_in and Path(file).is_file() else ""


def _installed() -> list[tuple[str, str, EntryPoint]]:
    """Each entry point with its package and version, the built-in ones first."""
    packages: dict[str, list[tuple[str, str, EntryPoint]]] = {}
    for package in distributions(path=_package_folders()):
        if points := package.entry_points.select(group="vidtag"):
            facts = package.metadata
            packages.setdefault(facts["Name"], [(facts["Name"], facts["Version"], point) for point in points])
    order = sorted(packages, key=lambda name: (name != HOST_PACKAGE, name))
    return [point for name in order for point in packages[name]]


def _package_folders() -> list[str]:
    """The import path, less the current folder where Python adds it unasked: as "", or in first place."""
    folders = [folder for folder in sys.path if folder]
    asked_for = map(os.path.abspath, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    is_here = False
    with suppress(OSError):  # either folder may not exist
        is_here = Path(folders[0]).samefile(".")
    return folders[1:] if is_here and folders[0] not in asked_for else folders


def _offers(module: object, package: str, version: str) -> list[PluginInfo]:
    # A manager for each module tells whose plugins are whose, and keeps a fault with its owner.
    manager = pluggy.PluginManager("vidtag")
    manager.add_hookspecs(Hooks)
    manager.register(module)
    hooks = [kind.hook for kind in KINDS.values()]
    marked = [caller.name for caller in manager.get_hookcallers(module) or ()]
    if misspelt := [name for name in marked if name not in hooks]:
        raise unknown("hook", misspelt[0], hooks)
    if unmarked := [hook for hook in hooks if hasattr(module, hook) and hook not in marked]:
        raise PluginError(f"{unmarked[0]} is not marked @vidtag.hookimpl")
    if not marked:
        raise PluginError("it has no function marked @vidtag.hookimpl")
    entries = []
    for kind, spec in KINDS.items():
        for offer in getattr(manager.hook, spec.hook)():
            if not isinstance(offer, Mapping) or not all(
                isinstance(name, str) and (callable(target) or isinstance(target, str))
                for name, target in offer.items()
            ):
                raise PluginError(f'{spec.hook} must return classes by name, such as {{"mine": Mine}}')
            entries += [PluginInfo(kind, name, package, version, target) for name, target in offer.items()]
    return entries


def _import_file(path: Path, version: str) -> ModuleType:
    name = f"vidtag_plugin_{version}"
    sys.modules[name] = module = ModuleType(name)
    module.__file__ = str(path.absolute())
    # Compiled afresh: bytecode would litter the user's folder, and miss an edit made within a second.
    exec(compile(path.read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module))
    return module


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]


def _cause(error: BaseException) -> str:
    return str(error).rstrip(".") if isinstance(error, VidtagError) else one_line(error)
