"""A plugin's summary and options, for listing. A plugin that is named by a string is not imported."""

import ast
import inspect
import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from vidtag.plugins.options import FROM_THE_RUN, parameters
from vidtag.plugins.registry import FAULTS, Entry


@dataclass(frozen=True)
class Description:
    docstring: str
    options: dict[str, str | None]
    """Each option's default as Python would write it, or None if it has none."""

    @classmethod
    def of(cls, docstring: str | None, options: dict[str, str | None]) -> "Description":
        return cls(
            docstring or "", {name: text for name, text in options.items() if name not in FROM_THE_RUN}
        )

    @property
    def summary(self) -> str:
        return self.docstring.partition("\n")[0]


def describe(entry: Entry) -> Description:
    return (isinstance(entry.target, str) and from_source(entry.target)) or from_import(entry)


def from_import(entry: Entry) -> Description:
    options = {
        name: None if parameter.default is parameter.empty else repr(parameter.default)
        for name, parameter in parameters(entry).items()
    }
    return Description.of(inspect.getdoc(entry.load()), options)


def from_source(target: str) -> Description | None:
    """None unless the class's own source says it all: it has no base and no hand-written constructor."""
    module, _, name = target.partition(":")
    try:
        spec = find_spec(module)
        source = Path(spec.origin).read_text(encoding="utf-8") if spec and spec.origin else ""
        # Only the head of the class is parsed, which is ten times quicker than the module.
        pattern = rf"^(@dataclass[^\n]*\n)?class {re.escape(name)}:.*?(?=^    (?:def |@)|^\S|\Z)"
        head = re.search(pattern, source, re.M | re.S)
        if not head or "def __init__" in re.split(r"\n\S", source[head.end() :], maxsplit=1)[0]:
            return None
        (node,) = ast.parse(head[0]).body
    except FAULTS:  # the import says what is wrong
        return None
    assert isinstance(node, ast.ClassDef)
    options = {
        ast.unparse(line.target): _default(line.value) if line.value else None
        for line in (node.body if node.decorator_list else ())
        if isinstance(line, ast.AnnAssign) and not re.search(r"ClassVar|init=False", ast.unparse(line))
    }
    return Description.of(ast.get_docstring(node), options)


def _default(value: ast.expr) -> str:
    match value:
        case ast.Call(func=ast.Name("named"), args=[argument]):
            return ast.unparse(argument)
        case _:
            return ast.unparse(value)
