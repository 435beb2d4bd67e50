"""Writes docs/commands.md from each command's --help: `python scripts/make_commands_page.py`."""

from collections.abc import Iterator
from pathlib import Path

import click

from vidtag.commands import cli

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
HEAD = "# Commands\n\nEach command's `--help`. `python scripts/make_commands_page.py` writes this page.\n"


def page() -> str:
    root = click.Context(cli, info_name="vidtag", terminal_width=100, **cli.context_settings)
    return "\n".join([HEAD, *sections(root)])


def sections(context: click.Context) -> Iterator[str]:
    yield f"## {context.command_path}\n\n```text\n{context.get_help()}\n```\n"
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if command := group.get_command(context, name):
                yield from sections(click.Context(command, context, name))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
