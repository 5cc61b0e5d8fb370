"""Records where a result came from, with no user name, host name or absolute path."""

import json
import os
import platform
import re
import shlex
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pyarrow as pa
from pydantic import JsonValue

from ..choices import Choice
from ..degradation import Degradation
from ..dependencies import Dependencies
from ..hashing import digest, file_digest, is_file
from ..method import Method
from ..opened import ABSENT
from ..results.record import Part, Run, RunInfo
from .evaluation import Outcome
from .plan import Plan
from .workers import Workers

_START = r"(?<![^\s('\"=])"
"""Where a path may start."""


def record(
    method: Choice[Method],
    plan: Plan,
    degradation: Choice[Degradation],
    outcome: Outcome,
    workers: Workers,
    wall_seconds: float,
) -> Run:
    catalogue = plan.catalogue
    seed = catalogue.dataset.params.get("seed")
    reasons = [catalogue.shortfall, *(planned.trial.nonstandard for planned in plan.trials)]
    placeless = partial(_without_folders, known=[catalogue.root, *method.files])
    info = RunInfo(
        created=datetime.now(UTC),
        method=_part(method, outcome.dependencies),
        dataset=_part(catalogue.dataset),
        protocol=_part(plan.protocol),
        gaitbench=_harness(),
        degradation={name: degradation.params[name] for name in degradation.changed},
        simulated=catalogue.simulated,
        seed=seed if isinstance(seed, int) else None,
        data_version=catalogue.data_version,
        data_fingerprint=plan.data_fingerprint,
        plan_fingerprint=plan.fingerprint,
        average=plan.protocol.model.average,
        trials=outcome.trials,
        nonstandard=tuple(map(placeless, dict.fromkeys(filter(None, reasons)))),
        notes=tuple(map(placeless, plan.notes + outcome.notes)),
        unreadable_frames=sum(len(found.unreadable) for found in plan.survey.findings.values()),
        seconds={"read": plan.survey.seconds} | outcome.seconds,
        wall_seconds=wall_seconds,
        peak_memory_bytes=workers.peak_memory,
        machine={
            "system": platform.system(),
            "architecture": platform.machine(),
            "cores": os.cpu_count(),
            "workers": workers.count,
            "python": platform.python_version(),
        },
        command=_command(method, plan, degradation),
    )
    rows = outcome.rows
    if rows["problem"].null_count < len(rows):
        problems = [text and placeless(text) for text in rows["problem"].to_pylist()]
        rows = rows.set_column(rows.column_names.index("problem"), "problem", pa.array(problems))
    return Run(info, rows)


def _without_folders(text: str, known: list[Path | None]) -> str:
    """Known folders go first, since a space in one would hide the rest of its path."""
    folders = [
        *(path.parent for path in known if path),
        Path.cwd(),
        Path(os.environ.get("HOME", "")),
    ]
    for folder in sorted((f for f in folders if f.name), key=lambda f: -len(f.parts)):
        text = re.sub(_START + re.escape(f"{folder}{os.sep}"), "", text)
    return re.sub(_START + r"(?:/|[A-Za-z]:\\)(?:[^\s/\\]+[/\\])+", "", text)


def _part(choice: Choice[Any], dependencies: Dependencies | None = None) -> Part:
    files = sorted(
        f"{Path(path).name}#{content[:16]}"
        for path, (then, content) in (dependencies or {}).items()
        if then != ABSENT and is_file(path) and not path.endswith(".py")
    )
    return Part(
        name=choice.name,
        params=choice.params,
        changed=choice.changed,
        package=choice.package,
        version=choice.version,
        source_hash=digest(choice.source.own, files) if files else choice.source.own,
        files=tuple(files),
    )


@cache
def _harness() -> Part:
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return Part(
        name="gaitbench",
        params={},
        package="gaitbench",
        version=version("gaitbench"),
        source_hash=digest(list(map(file_digest, files))),
    )


def _command(method: Choice[Method], plan: Plan, degradation: Choice[Degradation]) -> str:
    """Files appear by name alone, as if they lay in the current folder."""
    dataset, root = plan.catalogue.dataset, plan.catalogue.root
    words = ["gaitbench", "run", "--method", method.typed_as]
    words += ["--protocol", plan.protocol.typed_as, "--dataset", dataset.typed_as]
    words += ["--root", root.name] if root else []
    owners: dict[str, Choice[Any]] = {
        "": method,
        "protocol.": plan.protocol,
        "dataset.": dataset,
        "probes.": degradation,
    }
    for prefix, choice in owners.items():
        for name in choice.changed:
            words += ["--set", f"{prefix}{name}={_as_typed(choice.typed_params[name])}"]
    return shlex.join(words)


def _as_typed(value: JsonValue) -> str:
    if isinstance(value, list):
        return ",".join(map(_as_typed, value))
    if isinstance(value, str):
        return f'"{value}"' if "," in value else value
    return "none" if value is None else json.dumps(value)
