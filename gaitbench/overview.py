"""Tables of what is installed and what is cached."""

import inspect

from rich.console import Console
from rich.filesize import decimal
from rich.table import Column, Table

from .errors import GaitbenchError, nearest_hint
from .folders import cache_location
from .registry import Kind, cards, installed

KINDS: dict[str, Kind] = {"methods": "method", "datasets": "dataset", "protocols": "protocol"}
_HEADINGS = {"methods": "Methods", "datasets": "Data sets", "protocols": "Protocols"}


def show_listing(word: str | None, name: str | None) -> None:
    """`word` is a kind, as in `methods`, or else a name of any kind."""
    if word is None or (word in KINDS and name is None):
        _show_offers([word] if word else list(KINDS))
    elif name is not None:
        if word not in KINDS:
            raise GaitbenchError(f"There is no kind '{word}'. {nearest_hint(word, KINDS)}")
        _show_parameters(KINDS[word], name)
    else:
        offers = installed().offers
        if not (kinds := [kind for kind in KINDS.values() if word in offers[kind]]):
            known = {*KINDS, *(each for names in offers.values() for each in names)}
            raise GaitbenchError(f"Nothing is named '{word}'. {nearest_hint(word, known)}")
        for position, kind in enumerate(kinds):
            if position:
                print()
            _show_parameters(kind, word)


def _show_offers(kinds: list[str]) -> None:
    registry, table = installed(), _table(Column(style="cyan", no_wrap=True), Column())
    table.show_header = False
    for kind in kinds:
        if table.rows:
            table.add_row()
        table.add_row(_HEADINGS[kind], style="bold default")
        for name, offer in sorted(registry.offers[KINDS[kind]].items()):
            origin = "" if offer.package == "gaitbench" else f" (from {offer.package})"
            table.add_row(f"  {name}", offer.listing.summary + origin)
    console = _console()
    console.print(table)
    if faults := registry.faults + registry.unloadable():
        console.print("\nPlugins that did not load", style="bold red")
        for fault in faults:
            console.print(f"  {fault.package}: {fault.cause}", soft_wrap=True)


def _show_parameters(kind: Kind, name: str) -> None:
    from .choices import choose

    model, console = choose(kind, name).model, _console()
    console.print(f"{name} ({kind})", style="bold cyan")
    paragraphs = inspect.cleandoc(model.__doc__ or "").split("\n\n")
    console.print("\n\n".join(each.replace("\n", " ") for each in paragraphs))
    if kind == "dataset" and (card := cards().get(name)):
        console.print(f"\nSource: {card.source}\nTerms: {card.terms}")
        if card.citation:
            console.print(f"Cite: {card.citation}")
    table = _table(
        Column("--set", style="cyan", no_wrap=True), Column("default"), Column("meaning")
    )
    prefix = "" if kind == "method" else f"{kind}."
    for parameter, field in model.model_fields.items():
        text = (
            "required"
            if field.is_required()
            else _typed(field.get_default(call_default_factory=True))
        )
        table.add_row(prefix + parameter, text, " ".join((field.description or "").split()))
    console.print()
    console.print(table if table.rows else "It has no parameters.")


def show_cache() -> None:
    from . import cache

    table = _table(Column("kind"), *(Column(name, justify="right") for name in ("entries", "size")))
    total = 0
    for kind, entries in cache.contents().items():
        size = sum(entry.size for entry in entries)
        table.add_row(kind, f"{len(entries):,}", decimal(size))
        total += size
    console = _console()
    console.print(
        f"{cache_location()}: {decimal(total)} of at most {decimal(cache.limit())}", soft_wrap=True
    )
    if table.rows:
        console.print(table)


def _typed(default: object) -> str:
    if isinstance(default, tuple | list):
        return ",".join(map(_typed, default))
    return str(default).lower() if default is None or isinstance(default, bool) else str(default)


def _table(*columns: Column) -> Table:
    return Table(*columns, box=None, pad_edge=False)


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)
