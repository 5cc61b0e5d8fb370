"""Two cores against one."""

from table import Table, duration, ratio
from timing import two_sizes

from .runs import by_command

PEOPLE = {"gei": 420, "alignment3d": 84}
"""For alignment3d, as many walks as in sim-studio."""
ABOUT = "Cold runs in the simulated hall with `--jobs 1` and `--jobs 2`, start-up included."


def measure(options, scratch):
    table = Table(ABOUT, "method", "people", "one core", "two cores", "ratio", width=12)
    for method, usual in PEOPLE.items():
        people, _ = two_sizes(usual, options.scale)
        by_command(method, {"dataset.people": 2}, scratch / "compiling")
        one, two = (
            by_command(
                method, {"dataset.people": people}, scratch / f"{method}-{jobs}", jobs
            ).seconds
            for jobs in (1, 2)
        )
        table.row(method, people, duration(one), duration(two), ratio(one, two))
