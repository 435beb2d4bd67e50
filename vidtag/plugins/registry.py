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

import pluggy

from vidtag.plugins.hookspecs import KINDS, Hooks
from vidtag.support.errors import PluginError, VidtagError, one_line, unknown

HOST_PACKAGE = "vidtag"
PLUGIN_EXCEPTIONS = (Exception, SystemExit)
"""What is caught from a plugin's code. Ctrl-C is not among them."""


@dataclass(frozen=True)
class PluginInfo:
    """A registered plugin, before it is imported or built."""

    kind: str
    name: str
    package: str
    version: str
    target: Callable[..., object] | str

    def __str__(self) -> str:
        return f"{self.kind} {self.name!r} from {self.package}"

    @property
    def built_in(self) -> bool:
        return self.package == HOST_PACKAGE

    def load(self) -> Callable[..., object]:
        """The plugin's class, imported now if it was registered as a string."""
        if not isinstance(self.target, str):
            return self.target
        try:
            return pkgutil.resolve_name(self.target)
        except PLUGIN_EXCEPTIONS as error:
            raise PluginError(
                f"The {self} cannot be imported ({one_line(error)}). Fix it, or install what it lacks."
            ) from error


class Registry:
    """The installed plugins, and those in the Python `files` that the user named."""

    def __init__(self, files: Sequence[str | Path] = ()) -> None:
        self.problems: list[str] = []
        self._plugins: dict[tuple[str, str], PluginInfo] = {}
        self._name_clashes: dict[tuple[str, str], str] = {}
        for package, version, point in _entry_points():
            try:
                self._add(_offered_plugins(point.load(), package, version))
            except PLUGIN_EXCEPTIONS as error:
                skipped = f"Skipped the plugin {point.name!r} from {package}"
                self.problems.append(f"{skipped} ({_cause(error)}). Fix or uninstall it.")
        for path in {Path(file).resolve(): Path(file) for file in files}.values():
            try:
                version = _file_digest(path)
                self._add(_offered_plugins(_import_file(path, version), path.name, version), from_file=True)
            except PLUGIN_EXCEPTIONS as error:
                raise PluginError(f"The plugin {path} cannot be loaded ({_cause(error)}). Fix it.") from error

    def __iter__(self) -> Iterator[PluginInfo]:
        return (info for kind in KINDS for info in self._plugins.values() if info.kind == kind)

    def names(self, kind: str) -> list[str]:
        return [info.name for info in self if info.kind == kind]

    def find(self, kind: str, name: str) -> PluginInfo:
        if problem := self._name_clashes.get((kind, name)):
            raise PluginError(problem)
        if (kind, name) not in self._plugins:
            raise unknown(kind, name, self.names(kind))
        return self._plugins[kind, name]

    def named(self, name: str) -> list[PluginInfo]:
        """Every plugin of that name, as plugins of different kinds may share one."""
        if same_name := [info for info in self if info.name == name]:
            return same_name
        raise unknown("plugin", name, {info.name for info in self})

    def _add(self, infos: Sequence[PluginInfo], from_file: bool = False) -> None:
        for info in infos:
            first = self._plugins.setdefault((info.kind, info.name), info)
            if first is not info:
                problem = f"The {info} is not used: {first.package} has that name. Rename it."
                self.problems.append(problem)
                if from_file or not first.built_in:  # installing a package never breaks a default run
                    self._name_clashes[info.kind, info.name] = problem


def source_digest(info: PluginInfo) -> str:
    """Changes when the module of an outside plugin is edited, whether or not its version does."""
    module = sys.modules.get(getattr(info.load(), "__module__", ""))
    file = getattr(module, "__file__", None)
    return _file_digest(Path(file)) if file and not info.built_in and Path(file).is_file() else ""


def _entry_points() -> list[tuple[str, str, EntryPoint]]:
    """Each entry point with its package and version, the built-in ones first."""
    packages: dict[str, list[tuple[str, str, EntryPoint]]] = {}
    for package in distributions(path=_package_folders()):
        if points := package.entry_points.select(group="vidtag"):
            metadata = package.metadata
            name, version = metadata["Name"], metadata["Version"]
            packages.setdefault(name, [(name, version, point) for point in points])
    order = sorted(packages, key=lambda name: (name != HOST_PACKAGE, name))
    return [point for name in order for point in packages[name]]


def _package_folders() -> list[str]:
    """The import path, less the current folder where Python adds it unasked: as "", or in first place."""
    folders = [folder for folder in sys.path if folder]
    python_path = map(os.path.abspath, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    is_here = False
    with suppress(OSError):  # either folder may not exist
        is_here = Path(folders[0]).samefile(".")
    return folders[1:] if is_here and folders[0] not in python_path else folders


def _offered_plugins(module: object, package: str, version: str) -> list[PluginInfo]:
    """Call the module's hooks, and list the plugins that they return."""
    # With a manager for each module, every plugin and every error can be traced to its package.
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
    infos = []
    for kind, spec in KINDS.items():
        for offer in getattr(manager.hook, spec.hook)():
            if not _is_classes_by_name(offer):
                raise PluginError(f'{spec.hook} must return classes by name, such as {{"mine": Mine}}')
            infos += [PluginInfo(kind, name, package, version, target) for name, target in offer.items()]
    return infos


def _is_classes_by_name(offer: object) -> bool:
    if not isinstance(offer, Mapping):
        return False
    has_names = all(isinstance(name, str) for name in offer)
    return has_names and all(callable(target) or isinstance(target, str) for target in offer.values())


def _import_file(path: Path, version: str) -> ModuleType:
    name = f"vidtag_plugin_{version}"
    sys.modules[name] = module = ModuleType(name)
    module.__file__ = str(path.absolute())
    # Compiled afresh: bytecode would litter the user's folder, and miss an edit made within a second.
    exec(compile(path.read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module))
    return module


def _file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]


def _cause(error: BaseException) -> str:
    return str(error).rstrip(".") if isinstance(error, VidtagError) else one_line(error)
