from typing import Annotated

import typer


def command(
    kind: Annotated[
        str | None, typer.Argument(help="Only `methods`, `datasets` or `protocols`; or a NAME.")
    ] = None,
    name: Annotated[str | None, typer.Argument(help="Show this one's parameters.")] = None,
) -> None:
    """Show the installed methods, data sets and protocols."""
    from ..overview import show_listing

    show_listing(kind, name)
