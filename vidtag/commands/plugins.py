import json
from pathlib import Path
from typing import Any

import click

from vidtag.commands import debug_option
from vidtag.commands.options import json_option, plugin_file_option
from vidtag.errors import PluginError
from vidtag.plugins.describe import describe
from vidtag.plugins.hookspecs import KINDS
from vidtag.plugins.registry import Registry


@click.command("plugins")
@click.option("--kind", type=click.Choice(list(KINDS)), help="List only this kind.")
@json_option
@plugin_file_option
@debug_option
def command(kind: str | None, as_json: bool, plugins: tuple[Path, ...]) -> None:
    """List the plugins and their options."""
    registry = Registry(plugins)
    rows, problems = [], list(registry.problems)
    for entry in registry:
        if kind in (None, entry.kind):
            try:
                facts = {name: getattr(entry, name) for name in ("kind", "name", "package", "version")}
                rows.append(facts | vars(describe(entry)))
            except PluginError as error:
                problems.append(str(error))
    click.echo(json.dumps(rows, indent=2) if as_json else _listing(rows))
    for problem in problems:
        click.echo(f"Warning: {problem}", err=True)


def _listing(rows: list[dict[str, Any]]) -> str:
    width = max((len(row["name"]) for row in rows), default=0)
    lines, heading = [], None
    for row in rows:
        if heading != (heading := f"{row['kind']} ({row['package']} {row['version']})"):
            lines += ["", click.style(heading, bold=True)]
        lines.append(f"  {click.style(row['name'].ljust(width), fg='cyan')}  {row['summary']}")
        if options := [
            name if default is None else f"{name}={default}" for name, default in row["options"].items()
        ]:
            lines.append(f"  {'':{width}}  {click.style(', '.join(options), dim=True)}")
    return "\n".join(lines[1:])
