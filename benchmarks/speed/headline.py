"""The README's command, as a new user meets it."""

from table import Table, duration, size
from timing import command, two_sizes

HEADLINE = "run --method alignment3d --method gei --protocol straight-curved"


def measure(options, scratch):
    people, _ = two_sizes(42, options.scale)
    table = Table(f"`gaitbench {HEADLINE}`, with {people} people.", "", "time", "memory", width=36)
    for state in ("Empty cache, compilation included", "The same again"):
        cost = command(
            HEADLINE, scratch, {"dataset.people": people}, NUMBA_CACHE_DIR=f"{scratch}/kernels"
        )
        table.row(state, duration(cost.seconds), size(cost.memory))
