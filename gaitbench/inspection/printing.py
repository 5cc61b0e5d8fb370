"""An inspection as text for a terminal, or as JSON."""

import json
from collections import defaultdict
from dataclasses import asdict

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..errors import some
from .checks import Inspection


def show(inspection: Inspection, format: str) -> None:
    if format == "json":
        print(json.dumps(asdict(inspection), indent=2))
        return
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(inspection.title + " (simulated)" * inspection.simulated, style="bold")
    console.print(_counts(inspection))
    for heading, table in (
        ("Faults", _faults(inspection)),
        ("Protocols", _obstacles(inspection.protocols)),
        ("Methods", _obstacles(inspection.methods)),
    ):
        console.print(f"\n{heading}", style="bold")
        console.print(table)
    console.print()
    for note in inspection.notes:
        console.print(note, style="dim")
    console.print(f"Contact sheet: {inspection.sheet}", soft_wrap=True)


def _table(*columns: Column, headed: bool = False) -> Table:
    return Table(*columns, box=None, pad_edge=False, show_header=headed)


def _counts(inspection: Inspection) -> Table:
    numbers = (Column(name, justify="right") for name in ("found", "expected"))
    table = _table(Column(style="cyan"), *numbers, Column(style="dim"), headed=True)
    for count in inspection.counts:
        values = (
            count.values if len(count.values) <= 8 else [*count.values[:4], "...", count.values[-1]]
        )
        style = "bold yellow" if count.expected not in (None, count.found) else ""
        expected = "" if count.expected is None else f"{count.expected:,}"
        table.add_row(count.what, Text(f"{count.found:,}", style), expected, ", ".join(values))
    return table


def _faults(inspection: Inspection) -> Table:
    table = _table(Column(style="cyan", no_wrap=True), Column(overflow="fold"))
    if inspection.faults is None:
        table.add_row("frames", "not examined: they are made on demand")
    for kind, names in (inspection.faults or {}).items():
        table.add_row(
            kind, Text(f"{len(names):,}: {some(names, 3)}", "yellow") if names else "none"
        )
    wrong = inspection.calibration.startswith("implausible")
    table.add_row("calibration", Text(inspection.calibration, "bold red" if wrong else ""))
    return table


def _obstacles(obstacles: dict[str, str | None]) -> Table:
    alike = defaultdict(list)
    for name, obstacle in obstacles.items():
        alike[obstacle].append(name)
    table = _table(Column(no_wrap=True), Column())
    table.add_row(Text("can run", "green"), ", ".join(alike.pop(None, ["none"])))
    for obstacle, names in alike.items():
        table.add_row("cannot", f"{', '.join(names)}: {obstacle}", style="dim")
    return table
