from typing import Any

import click


@click.command("correct")
@click.argument("source", required=False)
def command(source: str | None, **settings: Any) -> None:
    """Record that a tag is, or is not, on screen in a time range."""
