import typer

app = typer.Typer()


@app.callback(invoke_without_command=True)
def show(context: typer.Context) -> None:
    """Show what the cache holds, or clear it."""
    if context.invoked_subcommand is None:
        from ..overview import show_cache

        show_cache()


@app.command()
def clear() -> None:
    """Empty the cache. Stored results are not touched."""
    from .. import cache
    from ..folders import cache_location

    cache.clear()
    print(f"Emptied the cache in {cache_location()}.")
