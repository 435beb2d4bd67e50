"""A plugin's docstring and options, for listing. One that is named by a string is read, not imported."""

import ast
import inspect
import re
from dataclasses import dataclass
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from vidtag.plugins.options import FROM_THE_RUN, parameters
from vidtag.plugins.registry import PluginInfo


@dataclass(frozen=True)
class Description:
    docstring: str
    options: dict[str, str | None]
    """Each option's default as Python would write it, or None if it has none."""

    @property
    def summary(self) -> str:
        return self.docstring.partition("\n")[0]


def describe(info: PluginInfo) -> Description:
    """Describe the plugin from its source code where that is enough, and otherwise import it."""
    if isinstance(info.target, str):
        module, _, name = info.target.partition(":")
        if description := _from_source(module, name):
            return description
    return from_import(info)


def from_import(info: PluginInfo) -> Description:
    options = {
        name: None if parameter.default is parameter.empty else repr(parameter.default)
        for name, parameter in parameters(info).items()
        if name not in FROM_THE_RUN
    }
    return Description(inspect.getdoc(info.load()) or "", options)


def _from_source(module: str, name: str) -> Description | None:
    """Parse the class's source. None if that is not enough, as with a hand-written constructor."""
    try:
        source = _source(module)
        for origin, names in re.findall(r"^from (\w[\w.]*) import (\([^)]*\)|.*)", source, re.M):
            if name in (each.strip() for each in names.strip("()").split(",")):
                return _from_source(origin, name)
        found = re.search(rf"^(@dataclass.*\n)?class {re.escape(name)}\b.*\n(?:(?: .*)?\n)*", source, re.M)
        if not found or "def __init__" in found[0]:
            return None
        # Only the part before the methods is parsed, which is ten times quicker than the module.
        before_methods = re.split(r"\n    (?:def |@)", found[0], maxsplit=1)[0]
        (node,) = ast.parse(before_methods).body
        assert isinstance(node, ast.ClassDef)
        options: dict[str, str | None] = {}
        for base in reversed(node.bases):
            if not (inherited := _from_source(module, ast.unparse(base))):
                return None
            options |= inherited.options
    except (OSError, SyntaxError, ValueError, RecursionError):
        return None
    is_dataclass = bool(found[1])
    if is_dataclass:
        options |= _dataclass_options(node)
    return Description(ast.get_docstring(node) or "", options)


def _source(module: str) -> str:
    """The module's source, found without importing the packages above it, which `find_spec` would do."""
    top, *parts = module.split(".")
    spec = find_spec(top)
    for part in parts:
        spec = spec and PathFinder.find_spec(f"{spec.name}.{part}", spec.submodule_search_locations or [])
    return Path(spec.origin).read_text(encoding="utf-8") + "\n" if spec and spec.origin else ""


def _dataclass_options(node: ast.ClassDef) -> dict[str, str | None]:
    options = {}
    for line in node.body:
        if not isinstance(line, ast.AnnAssign) or re.search(r"ClassVar|init=False", ast.unparse(line)):
            continue
        if (name := ast.unparse(line.target)) not in FROM_THE_RUN:
            options[name] = _default(line.value) if line.value else None
    return options


def _default(value: ast.expr) -> str:
    match value:
        case ast.Call(func=function, args=[argument]) if ast.unparse(function) in ("named", "vidtag.named"):
            return ast.unparse(argument)
        case _:
            return ast.unparse(value)
