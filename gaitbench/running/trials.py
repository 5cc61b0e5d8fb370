"""A protocol's trials, checked against the data and the method before any work starts."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from ..choices import Choice
from ..errors import GaitbenchError, Unsuitable, describe
from ..method import Method, StoredMethod, VolumeMethod
from ..protocol import Protocol, Trial, distinct
from .catalogue import Catalogue

FEWEST_CARVING_CAMERAS = 2


def trials_of(protocol: Choice[Protocol], catalogue: Catalogue) -> list[Trial]:
    """Raises `Unsuitable` if the protocol cannot run on this data."""
    declined = f"{protocol.name} cannot run on {catalogue.dataset.name}."
    try:
        trials = list(protocol.plugin.trials(catalogue.index))
        for trial in trials:
            _check(trial)
        for name in {name for trial in trials for name in trial.exclude_same}:
            distinct(catalogue.index, name)
    except Unsuitable as reason:
        raise Unsuitable(f"{declined} {reason}") from None
    except GaitbenchError:
        raise
    except Exception as error:
        raise GaitbenchError(f"{protocol.name} failed: {describe(error)}") from error
    if not any(len(trial.probes) and len(trial.gallery) and trial.in_overall for trial in trials):
        raise Unsuitable(f"{declined} It finds no trial that has both a gallery and probes.")
    names = [trial.name for trial in trials]
    if len(set(names)) < len(names):
        raise GaitbenchError(f"{protocol.name} must give each trial labels of its own.")
    return trials


def check_needs(method: Choice[Method], trials: list[Trial], catalogue: Catalogue) -> None:
    """Raises `Unsuitable` if the method needs something that these trials' data lacks."""
    if issubclass(method.model, StoredMethod) and (cut := next(filter(_cuts, trials), None)):
        raise Unsuitable(
            f"{method.name} has one template for each whole sequence, and the protocol cuts "
            f"sequences into stretches (in the trial: {cut.name}). Choose another protocol, or a "
            "method that reads silhouettes."
        )
    if not method.model.needs_calibration:
        return
    declined = f"{method.name} cannot run on {catalogue.dataset.name}."
    recordings, in_3d = catalogue.recordings, issubclass(method.model, VolumeMethod)
    for trial in filter(is_runnable, trials):
        learns = method.model.overrides("fit") and trial.training is not None
        probes = rows_in([trial.probes])
        entries = rows_in([trial.gallery, trial.training] if learns else [trial.gallery])
        for row in sorted(probes if in_3d else probes | entries):
            if recordings[row].calibration is None:
                camera = recordings[row].camera
                raise Unsuitable(
                    f"{declined} It needs a calibration, and camera {camera} has none."
                )
        for camera in sorted({recordings[row].camera for row in probes} if in_3d else ()):
            for row in sorted(entries):
                if (count := len(catalogue.rig_of(row, camera))) < FEWEST_CARVING_CAMERAS:
                    raise Unsuitable(
                        f"{declined} It enrols from {FEWEST_CARVING_CAMERAS}+ synchronised, "
                        f"calibrated cameras besides the probe's, and walk {recordings[row].walk} "
                        f"of {recordings[row].subject} has {count}."
                    )


def _cuts(trial: Trial) -> bool:
    return any(
        pc.any(pc.not_equal(side[name], whole)).as_py()
        for side in (trial.probes, trial.gallery)
        for name, whole in (("start", 0), ("stop", 1))
        if name in side.column_names
    )


def _check(trial: Trial) -> None:
    if not isinstance(trial, Trial):
        raise TypeError("`trials` must yield gaitbench.Trial objects")
    for side in (trial.probes, trial.gallery, trial.training):
        if side is not None and "row" not in side.column_names:
            raise ValueError("a selection must keep the index's column `row`")
    if not all(isinstance(text, str) for label in trial.labels.items() for text in label):
        raise TypeError(f"a trial's labels must be text, unlike {dict(trial.labels)}")
    if trial.unenrolled not in ("miss", "skip", "impostor"):
        raise ValueError(f"unenrolled is 'miss', 'skip' or 'impostor', not {trial.unenrolled!r}")
    if trial.ranks not in ("people", "entries"):
        raise ValueError(f"ranks is 'people' or 'entries', not {trial.ranks!r}")
    if any(
        isinstance(each, str)
        for each in (trial.shown, trial.shown_on_probes, trial.exclude_same, trial.notes)
    ):
        raise TypeError(
            "shown, shown_on_probes, exclude_same and notes are tuples, as in ('view',)"
        )


def is_runnable(trial: Trial) -> bool:
    """Even with no gallery, if its probes then count as misses."""
    return len(trial.probes) > 0 and (len(trial.gallery) > 0 or trial.unenrolled == "miss")


def rows_in(sides: Iterable[pa.Table | None]) -> set[int]:
    tables = {id(side): side for side in sides if side is not None}.values()
    return set(
        pa.concat_tables(side.select(["row"]) for side in tables)["row"].unique().to_pylist()
    )
