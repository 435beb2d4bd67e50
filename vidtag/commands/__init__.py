"""The command line. Each command has a module, which imports its heavy parts only when it runs."""

import errno
import io
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from vidtag.support.errors import PluginError, VidtagError, one_line
from vidtag.support.memory import tune_memory_management
from vidtag.support.progress import show_debug
from vidtag.support.text import printable

COMMANDS = (
    "localize",
    "export",
    "evaluate",
    "calibrate",
    "images",
    "index",
    "search",
    "correct",
    "plugins",
    "cache",
)


class _LazyGroup(click.Group):
    """Imports a command's module only when that command is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"vidtag.commands.{cmd_name}").command if cmd_name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _one_line_errors(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _one_line_errors(ctx):
            return super().invoke(ctx)


class _OneLineUsageError(click.ClickException):
    exit_code = 2


@contextmanager
def _one_line_errors(ctx: click.Context) -> Iterator[None]:
    """Turn expected errors into one line without a traceback, unless --debug is given."""
    try:
        yield
    except (BrokenPipeError, click.exceptions.NoArgsIsHelpError):
        raise
    except click.UsageError as error:
        path = (error.ctx or ctx).command_path
        sentence = re.sub(r"(?<![.?])$", ".", error.format_message())
        raise _OneLineUsageError(printable(f"{sentence} See `{path} --help`.")) from None
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        ctx.exit(130)
    except (VidtagError, OSError, MemoryError) as error:
        if ctx.meta.get("debug"):
            raise
        raise click.ClickException(printable(_explain(error))) from None


def _explain(error: Exception) -> str:
    from vidtag.support.files import is_in_home

    fault = error.__cause__ if isinstance(error, PluginError) else error
    if (
        isinstance(fault, OSError)
        and fault.errno in (errno.EACCES, errno.EROFS)
        and is_in_home(fault.filename)
    ):
        return f"Cannot write {fault.filename}: {fault.strerror}. Set VIDTAG_HOME to a folder of your own."
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        return f"{where}{error.strerror or error}. Check the path, its permissions and the free space."
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or give a smaller input."
    return str(error)


def _remember_debug(ctx: click.Context, _: click.Parameter, value: bool) -> None:
    if value and not ctx.meta.get("debug"):  # it may be given both before and after the command
        ctx.meta["debug"] = True
        ctx.find_root().with_resource(show_debug())


debug_option = click.option(
    "--debug",
    is_flag=True,
    expose_value=False,
    callback=_remember_debug,
    help="Show tracebacks and debug messages.",
)


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="vidtag")
@debug_option
def cli() -> None:
    """Find when each of a video's tags is seen, said or written, which are nowhere, and which are missing."""


def main() -> None:
    tune_memory_management()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a tag may be outside the locale's alphabet
    if "--debug" not in sys.argv:
        sys.excepthook = _report_bug
        if not sys.warnoptions:
            warnings.simplefilter("ignore")  # the libraries' warnings speak to programmers
    cli(prog_name="vidtag")


def _report_bug(_: object, error: BaseException, __: object) -> None:
    click.echo(printable(f"Error: {one_line(error)}. This is unexpected; --debug shows where."), err=True)
