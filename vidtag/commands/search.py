from typing import Any

import click


@click.command("search")
@click.argument("query", required=False)
def command(query: str | None, **settings: Any) -> None:
    """Find time ranges in the library that show some text, or look like a picture."""
