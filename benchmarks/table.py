"""Markdown tables that are printed a row at a time, and the figures in them."""

import textwrap
from itertools import zip_longest

GROWTH = ("job grew", "time grew", "memory grew")


class Table:
    def __init__(self, about, *headings, width=28):
        """`about` says what is measured. `width` is that of the first column."""
        self._widths = [width, *(max(len(heading), 7) for heading in headings[1:])]
        self._last = {}
        print(f"\n{textwrap.fill(about, 100)}\n")
        self.row(*headings)
        self.row("-" * width, *("-" * (each - 1) + ":" for each in self._widths[1:]))

    def row(self, name, *cells):
        pairs = zip_longest(cells, self._widths[1:], fillvalue="")
        rest = "".join(f" {cell:>{width}} |" for cell, width in pairs)
        print(f"| {name:{self._widths[0]}} |{rest}", flush=True)

    def growth(self, name, job, seconds, memory):
        """The cells under GROWTH: against the last figures that were given with this name."""
        before, self._last[name] = self._last.get(name, ()), (job, seconds, memory)
        return map(ratio, self._last[name], before)


def duration(seconds):
    if seconds >= 0.5:
        return f"{_rounded(seconds)} s"
    return f"{_rounded(seconds * 1e3)} ms" if seconds >= 1e-3 else f"{_rounded(seconds * 1e6)} µs"


def size(count):
    if count >= 1e9:
        return f"{_rounded(count / 1e9)} GB"
    return f"{_rounded(count / 1e6)} MB" if count >= 1e6 else f"{_rounded(count / 1e3)} kB"


def ratio(one, other):
    return f"{_rounded(one / other)}x"


def _rounded(number):
    return f"{number:,.{0 if number >= 20 else 1 if number >= 2 else 2}f}"
