"""One run of `straight-curved` in the hall, through the command line or the Python API."""

import json
import shlex

from timing import command, python

from . import hall
from .embeddings import write_embeddings

USUAL_PEOPLE = 42
DATASET = f"{hall.__file__}:Hall"
EXPERIMENT = f"--protocol straight-curved --dataset {shlex.quote(DATASET)}"


def by_command(method, settings, folder, jobs=2, **more):
    text = f"run --method {method} {EXPERIMENT} --jobs {jobs} --format json"
    return command(text, folder, settings, **more)


def by_api(method, settings, folder, jobs=2):
    call = f"run({method!r}, 'straight-curved', {DATASET!r}, set={settings}, jobs={jobs})"
    return python(["-c", f"import gaitbench; gaitbench.{call}.show('json')"], folder)


def rank1(cost):
    return f"{100 * json.loads(cost.printed)[-1]['rank1']:.1f}"


def embeddings_of(people, path, **options):
    """Generated, for the sequences that the run uses."""
    subjects = [f"{number:03}" for number in range(1, people + 1)]
    return str(write_embeddings(path, subjects, hall.WALKS, ["front"], **options))
