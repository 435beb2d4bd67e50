import json
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from vidtag.commands import debug_option
from vidtag.commands.options import json_option, plugin_file_option
from vidtag.plugins.hookspecs import KINDS
from vidtag.support.errors import PluginError
from vidtag.support.text import printable


@click.command("plugins")
@click.argument("names", nargs=-1)
@click.option("--kind", type=click.Choice(list(KINDS)), help="List only this kind.")
@click.option("--check", is_flag=True, help="Import each one, and exit with 1 if any is broken.")
@json_option
@plugin_file_option
@debug_option
def command(
    names: tuple[str, ...], kind: str | None, check: bool, as_json: bool, plugins: tuple[Path, ...]
) -> None:
    """List the plugins and their options.

    With NAMES, show those plugins in full.
    """
    from vidtag.plugins.describe import describe, from_import
    from vidtag.plugins.registry import Registry

    registry = Registry(plugins)
    rows, problems = [], list(registry.problems)
    for entry in [entry for name in names for entry in registry.named(name)] or registry:
        if kind in (None, entry.kind):
            try:
                description = from_import(entry) if check or names else describe(entry)
            except PluginError as error:
                problems.append(str(error))
                continue
            row = {name: getattr(entry, name) for name in ("kind", "name", "package", "version")}
            row |= {"summary": description.summary, "options": description.options}
            rows.append(row | ({"docstring": description.docstring} if names else {}))
    click.echo(json.dumps(rows, indent=2) if as_json else _listing(rows))
    for problem in problems:
        click.echo(f"Warning: {printable(problem)}", err=True)
    if check and problems:
        raise SystemExit(1)


def _listing(rows: list[dict[str, Any]]) -> str:
    width = max((len(row["name"]) for row in rows), default=0)
    margin = " " * (width + 4)
    lines = []
    heading = None
    for row in rows:
        row_heading = f"{row['kind']} ({row['package']} {row['version']})"
        if row_heading != heading:
            heading = row_heading
            lines += ["", click.style(heading, bold=True)]
        text = indent(row.get("docstring", row["summary"]), margin).lstrip()
        lines.append(f"  {click.style(row['name'].ljust(width), fg='cyan')}  {text}")
        options = [name if value is None else f"{name}={value}" for name, value in row["options"].items()]
        if options:
            lines.append(margin + click.style(", ".join(options), dim=True))
    return "\n".join(lines[1:])
