"""What is kept of one method's run with one set of parameters: its provenance and its rows."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

import pyarrow as pa
from pydantic import BaseModel, JsonValue


class Part(BaseModel):
    """The method, data set or protocol of a run."""

    name: str
    params: dict[str, JsonValue]
    """Every parameter, defaults included. A file is recorded by its name and content hash."""
    changed: tuple[str, ...] = ()
    """The parameters that are not at their defaults."""
    package: str
    version: str
    source_hash: str
    files: tuple[str, ...] = ()
    """The others that it read, such as weights, each by its name and content hash."""


class TrialInfo(BaseModel):
    name: str
    labels: dict[str, str]
    gallery: int
    training: int
    unenrolled: Literal["miss", "skip", "impostor"]
    ranks: Literal["people", "entries"] = "entries"
    """Results that do not say ranked entries."""
    in_overall: bool
    shares_recording: bool
    """Whether probes met other stretches of their own walk."""
    score_seconds: float


class Provenance(BaseModel):
    created: datetime
    method: Part
    dataset: Part
    protocol: Part
    gaitbench: Part
    degradation: dict[str, JsonValue] = {}
    """What was done to the probes, if anything."""
    simulated: bool
    seed: int | None
    """The simulator's."""
    data_version: int | None = None
    """The simulator's, if it declares one."""
    data_fingerprint: str
    """Of the content of every sequence that the protocol uses, and its calibration."""
    plan_fingerprint: str
    """Of the trials: who is trained on, enrolled and probed, and by what rules."""
    average: Literal["probes", "trials"]
    nonstandard: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    unreadable_frames: int = 0
    seconds: dict[str, float]
    """Workers' time by stage, as it was when the work was done, even if it is now cached."""
    wall_seconds: float
    peak_memory_bytes: int
    machine: dict[str, JsonValue]
    command: str


class RunInfo(Provenance):
    trials: tuple[TrialInfo, ...]


@dataclass(frozen=True, eq=False)
class Run:
    """`rows` has a row per trial and probe, with these columns and those of `score_probes`:

    trial, subject, walk, camera    text
    start, stop                     the stretch of the sequence used, as fractions of 1
    attributes, guesses             maps from text to text
    problem                         why the probe was unusable, or null
    best_subject                    the person of the closest gallery entry, or null
    """

    info: RunInfo
    rows: pa.Table
