"""Has a method draw why one probe matched or did not."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from .. import cache
from ..errors import GaitbenchError, Unsuitable, describe, nearest_hint
from ..method import Case
from ..vision.errors import Unusable
from ..writing import write_whole
from .evaluation import complete
from .handover import sequence_of
from .matching import SCORERS, Gallery, load_templates
from .plan import make_plan
from .request import Request
from .schedule import STAGES, Block, Schedule
from .stages import load_model
from .workers import Workers

PICTURE_TYPES = (".png", ".pdf", ".svg")


class Probe(NamedTuple):
    trial: str
    block: Block
    position: int

    @property
    def label(self) -> str:
        return "/".join(self.block.probes.ids[self.position])


def explain(
    request: Request, probe: str | None, trial: str | None, out: Path, workers: Workers
) -> str:
    """Save the picture and return its verdict. With no `probe` named, a miss is chosen."""
    if out.suffix.lower() not in PICTURE_TYPES:
        raise GaitbenchError(f"--out must end in one of {', '.join(PICTURE_TYPES)}.")
    (method,), (experiment,) = request.methods, request.experiments
    if not method.model.overrides("explain"):
        raise Unsuitable(f"{method.name} has no picture: it does not define `explain`.")

    plan = make_plan(experiment.protocol, experiment.trials, experiment.catalogue, workers)
    schedule = Schedule(method, plan, request.degradations[0])
    probes = _named(list(_probes(schedule)), probe, trial)
    figure = Figure(figsize=(12, 7), layout="constrained")

    def draw() -> str:
        complete(method.name, schedule, workers, STAGES[:-1] if probe else STAGES)
        return _draw(figure, schedule, probes[0] if probe else _first_miss(probes))

    verdict = workers.recovering(draw)
    data = experiment.catalogue.dataset.name + " (simulated)" * experiment.catalogue.simulated
    figure.suptitle(f"{method.name} on {data}\n{verdict}", parse_math=False)
    figure.savefig(picture := io.BytesIO(), format=out.suffix[1:].lower(), dpi=110)
    write_whole(out, picture.getvalue())
    return verdict


def _probes(schedule: Schedule) -> Iterator[Probe]:
    for planned, blocks in zip(schedule.plan.trials, schedule.blocks, strict=True):
        probes = [
            Probe(planned.trial.name, block, i)
            for block in blocks
            if block.enrolled
            for i in range(len(block.clips))
        ]
        yield from sorted(probes, key=lambda probe: probe.block.clips[probe.position])


def _named(probes: list[Probe], label: str | None, trial: str | None) -> list[Probe]:
    if trial is not None:
        hint = nearest_hint(trial, {probe.trial for probe in probes})
        if not (probes := [probe for probe in probes if probe.trial == trial]):
            raise GaitbenchError(f"There is no trial '{trial}'. {hint}")
    if label is not None:
        example = probes[0].label
        if not (probes := [each for each in probes if f"{each.label}/".startswith(f"{label}/")]):
            raise GaitbenchError(f"There is no probe '{label}'. Name one as in {example}.")
    return probes


def _first_miss(probes: list[Probe]) -> Probe:
    keys = {probe.block.key for probe in probes}
    ranks = {key: cache.load(key).scores["rank"].to_numpy() for key in keys}
    scored = [probe for probe in probes if ranks[probe.block.key][probe.position] < np.inf]
    misses = [probe for probe in scored if ranks[probe.block.key][probe.position] > 1]
    return (misses or scored or probes)[0]


def _draw(figure: Figure, schedule: Schedule, probe: Probe) -> str:
    method, block = schedule.method, probe.block
    side, entries = block.probes[probe.position : probe.position + 1], block.gallery
    templates, gallery = load_templates(method, side), Gallery(method, entries)
    if isinstance(templates[0], Unusable):
        raise GaitbenchError(
            f"Probe {probe.label} counts as a miss, being unusable: {templates[0]}."
        )
    model = load_model(block.model_key)
    measured = gallery.measure(templates, side.ids, model)
    distances = measured[0]
    is_mate = entries.people == side.people[0]

    candidates = {}
    for role, among in (("True person", is_mate), ("Closest other", ~is_mate)):
        entry = int(np.where(among, distances, np.inf).argmin())
        if among[entry] and distances[entry] < np.inf:
            subject, walk, _ = entries.ids[entry]
            caption = f"{role}: {subject}/{walk}, distance {distances[entry]:.3g}"
            candidates[caption.replace("$", r"\$")] = gallery.sample(entry)
    if not candidates:
        raise GaitbenchError(f"Probe {probe.label} could not be compared with any gallery entry.")

    footage = schedule.library.footage(block.clips[probe.position], is_probe=True)
    with sequence_of(footage) as sequence:
        try:
            method.explain(figure, Case(sequence, templates[0], candidates, model))
        except Exception as error:
            raise GaitbenchError(f"The picture failed: {describe(error)}") from error

    rank = SCORERS[block.ranks](measured, side.people, entries.people)["rank"][0].as_py()
    outcomes = {1: "is recognised", np.inf: "has no mate in the gallery"}
    missed = f"is missed: its true person comes at rank {rank:.0f}"
    return f"Probe {probe.label} {outcomes.get(rank, missed)}."
