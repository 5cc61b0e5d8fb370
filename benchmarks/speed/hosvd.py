"""hosvd: the cost of a large model, and estimation against the paper's form.

A few simulated walks are reused with noise, since what a fit costs does not depend on who is in it.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from cycle_lengths import METHOD, VIEWS, treadmill_walks
from table import Table, duration, ratio, size
from threadpoolctl import threadpool_limits
from timing import fastest, peak_bytes, two_sizes

from gaitbench import Sample
from gaitbench_plugins.hosvd.estimation import Estimator
from gaitbench_plugins.simulator.treadmill import Treadmill
from oracles import styles as literal


def crowd(walks, people):
    """Three and a half slow cycles of each of so many people, in four views."""
    random = np.random.default_rng(0)
    subjects = sorted({subject for subject, _, _ in walks})
    for person in range(people):
        for view in VIEWS:
            shapes = walks[subjects[person % len(subjects)], "slow", view]
            noise = 0.3 * random.standard_normal(shapes.distances.shape[1], np.float32)
            distances = (shapes.distances[:140] + noise).astype(np.float16)
            start = (shapes.frames[0], shapes.rough_cycle[1])
            cut = replace(
                shapes, distances=distances, frames=shapes.frames[:140], rough_cycle=start
            )
            yield Sample(cut, str(person), {"view": view})


def large_model(walks, people):
    about = f"A model of {people} people x 3 cycles x 4 views. Processor time on one core."
    table = Table(about, "", "time", "memory", width=36)
    seconds, model = fastest(partial(METHOD.fit, list(crowd(walks, people))), 1)
    table.row("Fit", duration(seconds), size(peak_bytes()))
    probe = Sample(walks["001", "fast", "front"])
    seconds, template = fastest(partial(METHOD.embed, probe, model), 1)
    table.row("Embed a probe's cycle, view unknown", duration(seconds / len(template.styles)))


def estimation(walks):
    about = "Estimating a cycle's style and view, against the paper's literal `pinv`."
    headings = ("styles x views", "iterations", "ours", "literal", "ratio", "largest difference")
    table = Table(about, *headings, width=14)
    for people in (8, 18):
        model = METHOD.fit(list(crowd(walks, people)))
        found = model.estimator.decomposition
        cycle = METHOD.analyse(walks["001", "fast", "front"], model)[0][0]
        fast, (ours,) = fastest(partial(Estimator(found).estimate, cycle[None], METHOD.iterations))
        core, count = found.core.astype(np.float64), len(ours.views)
        alternate = partial(literal.alternate, core, found.styles, found.views, cycle, count)
        slow, (style, view) = fastest(alternate, 1)
        difference = max(np.abs(style - ours.style).max(), np.abs(view - ours.views[-1]).max())
        times = duration(fast), duration(slow), ratio(slow, fast)
        table.row(f"{len(style)} x {len(view)}", count, *times, f"{difference:.0e}")


def measure(options, scratch):
    threadpool_limits(1)
    walks = treadmill_walks(Treadmill(people=4, seed=31))
    large_model(walks, two_sizes(122, options.scale)[0])
    estimation(walks)
