"""A plugin's summary and options, for listing. A plugin that is named by a string is not imported."""

import ast
import inspect
import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from vidtag.plugins.options import parameters
from vidtag.plugins.registry import Entry


@dataclass(frozen=True)
class Description:
    summary: str
    options: dict[str, str | None]
    """Each option's default as Python would write it, or None if it has none."""


def describe(entry: Entry) -> Description:
    return (isinstance(entry.target, str) and _from_source(entry.target)) or from_import(entry)


def from_import(entry: Entry) -> Description:
    options = {
        name: None if parameter.default is parameter.empty else repr(parameter.default)
        for name, parameter in parameters(entry).items()
    }
    return Description(_first_line(inspect.getdoc(entry.load())), options)


def _from_source(target: str) -> Description | None:
    """None unless the class's own source says it all: it has no base and no hand-written constructor."""
    module, _, name = target.partition(":")
    try:
        spec = find_spec(module)
        source = Path(spec.origin).read_text(encoding="utf-8") if spec and spec.origin else ""
        # Only the head of the class is parsed, which is ten times quicker than the module.
        head = re.search(rf"^class {re.escape(name)}:.*?(?=^    (?:def |@)|^\S|\Z)", source, re.M | re.S)
        if not head or "def __init__" in re.split(r"\n\S", source[head.end() :], maxsplit=1)[0]:
            return None
        (node,) = ast.parse(head[0]).body
    except (ImportError, OSError, SyntaxError, ValueError):
        return None
    assert isinstance(node, ast.ClassDef)
    options = {
        ast.unparse(line.target): _default(line.value) if line.value else None
        for line in node.body
        if isinstance(line, ast.AnnAssign) and not re.search(r"ClassVar|init=False", ast.unparse(line))
    }
    return Description(_first_line(ast.get_docstring(node)), options)


def _default(value: ast.expr) -> str:
    match value:
        case ast.Call(func=ast.Name("named"), args=[argument]):
            return ast.unparse(argument)
        case _:
            return ast.unparse(value)


def _first_line(docstring: str | None) -> str:
    return (docstring or "").partition("\n")[0]
