"""Finding stored runs by the names that a user gives."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from natsort import natsorted

from ..errors import GaitbenchError, nearest_hint
from ..scoring.figures import METRICS, check_metric
from . import store
from .boards import Board, boards, described, spelt, tags, without_repeats
from .grid import printable
from .record import Run
from .summary import Summary


@dataclass(frozen=True)
class Selection:
    """A filter that is empty lets everything through."""

    folder: Path
    methods: Sequence[str] = ()
    datasets: Sequence[str] = ()
    protocols: Sequence[str] = ()
    board_ids: Sequence[str] = ()

    def boards(self, metric: str = "rank1") -> list[Board]:
        check_metric(metric)
        runs = self._runs()
        if not any(metric in run.overall for run in runs):
            raise GaitbenchError(
                f"None of these runs has a figure for {METRICS[metric].label}. "
                "Choose another --metric, or other runs."
            )
        found = boards(without_repeats(runs), metric)
        return natsorted(found, key=lambda board: (board.info.dataset.name, board.title))

    def with_rows(self, metric: str = "rank1") -> list[Board]:
        """The boards, less any run whose rows prove to be damaged."""
        found = [
            replace(board, runs=runs)
            for board in self.boards(metric)
            if (runs := list(filter(_sound, board.runs)))
        ]
        if not found:
            raise GaitbenchError(f"None of the chosen results in {self.folder} can be read.")
        return found

    def _runs(self) -> list[Summary]:
        runs, skipped = store.scan(self.folder)
        for message in skipped:
            warn(message)
        if not runs:
            raise GaitbenchError(
                f"There are no results in {self.folder}. Make some with `gaitbench run`, "
                "or name their folder with --leaderboards."
            )
        runs = _keep(runs, "data set", self.datasets, lambda run: run.info.dataset.name)
        runs = _keep(runs, "protocol", self.protocols, lambda run: run.info.protocol.name)
        runs = _keep(runs, "board", self.board_ids, lambda run: run.board)
        for wanted in self.methods:
            if not any(is_named(run, wanted) for run in runs):
                raise GaitbenchError(_no_such_method(wanted, runs))
        if self.methods:
            runs = [run for run in runs if any(is_named(run, wanted) for wanted in self.methods)]
        return runs


def is_named(run: Summary, wanted: str) -> bool:
    """By its method's name, which may be followed by `NAME=VALUE` parameters and `@source`."""
    method = run.info.method
    if not f"{wanted} ".startswith(f"{method.name} "):
        return False
    rest = f"{wanted.removeprefix(method.name)} "
    terms = [f"{name}={spelt(value)}" for name, value in method.params.items()]
    for term in (*terms, *tags(run)):
        rest = rest.replace(f" {term} ", " ")
    return not rest.strip()


def rows_of(run: Summary) -> Run:
    assert run.path is not None
    return store.load(run.path)


def warn(message: str) -> None:
    print(f"Warning: {printable(message)}", file=sys.stderr)


def _sound(run: Summary) -> bool:
    try:
        rows_of(run)
    except store.Unreadable as error:
        warn(str(error))
        return False
    return True


def _keep(
    runs: list[Summary], kind: str, wanted: Sequence[str], name: Callable[[Summary], str]
) -> list[Summary]:
    if not wanted:
        return runs
    known = set(map(name, runs))
    for missing in (item for item in wanted if item not in known):
        raise GaitbenchError(
            f"No result is of the {kind} '{missing}'. {nearest_hint(missing, known)}"
        )
    return [run for run in runs if name(run) in wanted]


def _no_such_method(wanted: str, runs: list[Summary]) -> str:
    known = {run.info.method.name for run in runs}
    if wanted.split(" ")[0] in known:
        known = {described(run.info.method) for run in runs}
    return f"No result is of the method '{wanted}'. {nearest_hint(wanted, known)}"
