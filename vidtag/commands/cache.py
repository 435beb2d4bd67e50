import json
from collections import Counter

import click

from vidtag.commands.options import json_option


@click.command("cache")
@click.option("--clear", is_flag=True, help="Empty it. The library and the model stay.")
@json_option
def command(clear: bool, as_json: bool) -> None:
    """Show or clear the cache."""
    from vidtag.support import cache
    from vidtag.support.files import home

    if clear:
        cache.clear()
    sizes: Counter[str] = Counter()
    for kind, size in cache.usage().items():
        sizes[kind.partition(":")[0]] += size
    if as_json:
        click.echo(json.dumps({"folder": str(home("cache")), "limit": cache.size_limit(), "bytes": sizes}))
        return
    click.echo(
        f"{home('cache')}: {sizes.total() / 1e6:,.1f} MB of at most {cache.size_limit() / 1e6:,.0f} MB"
    )
    for kind, size in sizes.most_common():
        click.echo(f"{size / 1e6:>10,.1f} MB  {kind}")
