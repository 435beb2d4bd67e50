import click


@click.group("images")
def command() -> None:
    """Refine, recommend and evaluate the tags of photos."""
