"""A data set's counts, faults and calibration, and which protocols and methods can run on it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .. import cache
from ..choices import choose
from ..errors import GaitbenchError
from ..hashing import digest
from ..protocol import RESERVED_COLUMNS, Trial, distinct
from ..registry import installed
from ..running.catalogue import Catalogue
from ..running.survey import Survey, survey
from ..running.trials import check_needs, trials_of
from ..running.workers import Job, Workers
from ..sources import source_of
from ..vision import cycles, plausibility
from ..vision.errors import Unusable
from ..vision.silhouettes import Silhouettes
from . import contact_sheet


@dataclass(frozen=True)
class Count:
    what: str
    found: int
    expected: int | None
    values: list[str]


@dataclass(frozen=True)
class Inspection:
    dataset: str
    title: str
    simulated: bool
    counts: list[Count]
    faults: dict[str, list[str]] | None
    """Sequences or files, by what is wrong with them. None where frames are made on demand."""
    calibration: str
    protocols: dict[str, str | None]
    """Why each cannot run, or None if it can."""
    methods: dict[str, str | None]
    notes: list[str]
    sheet: str


def inspect(catalogue: Catalogue, sheet: Path | None, workers: Workers) -> Inspection:
    dataset, card = catalogue.dataset, catalogue.dataset.card
    sheet = sheet or Path(f"{dataset.name}-contact-sheet.png")
    if sheet.suffix.lower() != ".png" or not sheet.parent.is_dir():
        raise GaitbenchError(f"--sheet must be a .png file in a folder that exists, not {sheet}.")
    found = survey(catalogue, range(len(catalogue.recordings)), workers)
    was_read = any(each.frames for each in found.findings.values()) or not catalogue.simulated
    faults, faulty = _faults(found, workers) if was_read else (None, [])
    contact_sheet.draw(found, faulty, sheet)
    protocols, runnable = _protocols(catalogue)
    return Inspection(
        dataset.name,
        card.title if card else dataset.name,
        catalogue.simulated,
        _counts(found),
        faults,
        _calibration(found),
        protocols,
        {
            name: _obstacle(name, runnable, catalogue)
            for name in sorted(installed().offers["method"])
        },
        [
            *catalogue.notes,
            *found.notes,
            *(f"Unconfirmed: {text}" for text in (card.unconfirmed if card else ())),
        ],
        str(sheet),
    )


def _counts(found: Survey) -> list[Count]:
    index, card = found.catalogue.index, found.catalogue.dataset.card
    expected = card.expected if card else {}
    totals = {
        "sequences": len(index),
        "walks": len({(each.subject, each.walk) for each in found.catalogue.recordings}),
        "frames": sum(each.frames for each in found.findings.values()),
    }
    counts = [Count(what, count, expected.get(what), []) for what, count in totals.items() if count]
    for name in dict.fromkeys([*index.column_names, *expected]):
        if name not in (*RESERVED_COLUMNS, *totals):
            values = distinct(index, name) if name in index.column_names else []
            counts.append(Count(name, len(values), expected.get(name), values))
    return counts


def _faults(found: Survey, workers: Workers) -> tuple[dict[str, list[str]], list[int]]:
    """The faults by kind, and the rows that are worth a look."""
    catalogue, findings, code = found.catalogue, found.findings, source_of(cycles).key
    blank = [row for row, each in findings.items() if each.blank == each.frames]
    jobs = {
        row: Job(
            f"inspections/{digest(found.key(row), found.fps(row), code)}",
            catalogue.label(row),
            partial(_lack_of_a_cycle, found.loader(row), found.fps(row)),
        )
        for row, each in findings.items()
        if each.blank < each.frames
    }

    def lacks() -> dict[int, str]:
        workers.complete(f"{catalogue.dataset.name}: finding cycles", jobs.values())
        return {row: lack for row, job in jobs.items() if (lack := cache.load(job.key))}

    short = workers.recovering(lacks)
    faults = {
        "corrupt": [*dict.fromkeys(name for each in findings.values() for name in each.unreadable)],
        "blank": list(map(catalogue.label, blank)),
        "partly blank": [
            f"{catalogue.label(row)} ({each.blank} of {each.frames} frames)"
            for row, each in findings.items()
            if 0 < each.blank < each.frames
        ],
        "short": [f"{catalogue.label(row)} ({lack})" for row, lack in short.items()],
        "duplicate": [" = ".join(map(catalogue.label, rows)) for rows in found.duplicates()],
    }
    return faults, list(short)


def _lack_of_a_cycle(load: Callable[[], Silhouettes], fps: float | None) -> str | None:
    try:
        cycles.find_steps(load(), fps)
    except Unusable as reason:
        return str(reason)
    return None


def _calibration(found: Survey) -> str:
    catalogue, recordings = found.catalogue, found.catalogue.recordings
    names = {each.camera for each in recordings if each.calibration is not None}
    if not names:
        return "not given"
    unseen, looks = set(names), Counter[str]()
    for row, recording in enumerate(recordings):
        if (
            recording.calibration is None
            or recording.camera not in unseen
            or looks[recording.camera] == 3
        ):
            continue
        walk = {recordings[each].camera: each for each in catalogue.walk_of(row)}
        cameras = {name: own for name, each in walk.items() if (own := found.camera(each))}
        sightings = [
            plausibility.Sighting(
                name,
                recordings[walk[name]].synchronised,
                plausibility.landmarks(found.loader(walk[name])()),
            )
            for name in cameras
        ]
        if fault := plausibility.fault(cameras, [sightings]):
            return f"implausible: {fault}"
        looks.update(cameras.keys())
        unseen -= {each.camera for each in sightings if len(each.landmarks)}
    if unseen == names:
        return "not checked: no camera saw a whole walker"
    verdict = f"plausible for {len(names - unseen)} cameras"
    return verdict + f"; {', '.join(sorted(unseen))} never saw a whole walker" * bool(unseen)


def _protocols(catalogue: Catalogue) -> tuple[dict[str, str | None], list[list[Trial]]]:
    obstacles: dict[str, str | None] = {}
    runnable = []
    for name in sorted(installed().offers["protocol"]):
        try:
            runnable.append(trials_of(choose("protocol", name), catalogue))
            obstacles[name] = None
        except GaitbenchError as reason:
            obstacles[name] = _without_preamble(reason, name, catalogue)
    return obstacles, runnable


def _obstacle(name: str, runnable: list[list[Trial]], catalogue: Catalogue) -> str | None:
    """Why a method can run under none of the protocols that can."""
    obstacle = "No protocol can run."
    for trials in runnable:
        try:
            check_needs(choose("method", name), trials, catalogue)
        except GaitbenchError as reason:
            obstacle = _without_preamble(reason, name, catalogue)
        else:
            return None
    return obstacle


def _without_preamble(reason: Exception, name: str, catalogue: Catalogue) -> str:
    return str(reason).removeprefix(f"{name} cannot run on {catalogue.dataset.name}. ")
