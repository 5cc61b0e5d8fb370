"""The command line: a module per command, each importing what is heavy only when it runs."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from typing import Annotated

import typer

from ..errors import GaitbenchError
from . import cache, compare, explain, export, inspect, leaderboard, listing, plugin, report, run
from .options import StrictCommand

app = typer.Typer(
    name="gaitbench",
    help="Learn which gait recognition method is better, on your data.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name, module in {
    "run": run,
    "list": listing,
    "leaderboard": leaderboard,
    "compare": compare,
    "report": report,
    "explain": explain,
    "inspect": inspect,
    "export": export,
}.items():
    app.command(name, cls=StrictCommand)(module.command)
app.add_typer(plugin.app, name="plugin")
app.add_typer(cache.app, name="cache")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"gaitbench {version('gaitbench')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, help="Show the version and exit."),
    ] = False,
) -> None:
    # Most of what a command makes lives until the end. Searching it for garbage, often on the way
    # and once more on leaving, would take a quarter of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _reserve_stdout() -> None:
    """What native code and child processes print goes to stderr, and cannot spoil the results."""
    with suppress(OSError, AttributeError):  # One of the two is closed.
        own, encoding, errors = os.dup(1), sys.stdout.encoding, sys.stdout.errors
        os.dup2(2, 1)
        sys.stdout = os.fdopen(own, "w", encoding=encoding, errors=errors)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        _reserve_stdout()
    try:
        app(arguments, prog_name="gaitbench")
    except (GaitbenchError, OSError) as error:
        if os.environ.get("GAITBENCH_TRACEBACK"):
            raise
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
