"""Errors that are the user's to mend. The command line prints them with no traceback."""

import os
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from traceback import extract_tb, format_exception


class GaitbenchError(Exception):
    """A mistake in the input. The message names the cause and the cure."""


class Unsuitable(GaitbenchError):
    """The data lacks something that a method or protocol needs."""


def sentences(given: Iterable[object]) -> tuple[str, ...]:
    """A plugin's notes. One string is one sentence, and not a sentence for each letter."""
    return tuple(filter(None, [given] if isinstance(given, str) else map(str, given)))


def some(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return "; ".join(names[:most]) + more


def nearest_hint(name: str, known: Iterable[str]) -> str:
    """The sentence to put after "no such name": the nearest match, or else the choices."""
    choices = sorted(known)
    if close := get_close_matches(name, choices, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"The choices are: {', '.join(choices)}." if choices else "There are none."


def describe(error: BaseException) -> str:
    """A plugin's exception in one line, with the place in its own code where it arose."""
    harness = Path(__file__).parent
    frames = [(Path(frame.filename), frame.lineno) for frame in extract_tb(error.__traceback__)]
    outside = [(path, line) for path, line in frames if harness not in path.parents]
    place = f" ({outside[0][0].name}, line {outside[0][1]})" if outside else ""
    if os.environ.get("GAITBENCH_TRACEBACK"):
        place = "\n" + "".join(format_exception(error))
    return f"{type(error).__name__}: {error}{place}"
