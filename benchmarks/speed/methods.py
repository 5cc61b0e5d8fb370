"""Each method's whole run: cold and warm, through both interfaces, at two sizes."""

import shutil

from table import GROWTH, Table, duration, ratio, size
from timing import Failed, two_sizes

import networks

from .runs import USUAL_PEOPLE, by_api, by_command, embeddings_of, rank1

METHODS = (
    *("gei", "gei-lda", "gfd", "usf-baseline", "hosvd"),
    *("embeddings", "onnx", "alignment3d", "hullmatch"),
)
ABOUT = (
    "`straight-curved` in the simulated hall, in wall time on two cores, with start-up and "
    "simulation included and the kernels compiled. Cold is an empty cache. Ten times the people "
    "make a hundred times the pairs."
)
HEADINGS = ("people", "rank-1", "cold", "warm", "API cold", "API warm", "cold / gei", "memory")


def settings_of(method, people, scratch):
    settings = {"dataset.people": people}
    if method == "embeddings":
        settings["file"] = embeddings_of(people, scratch / "embeddings.npz")
    if method == "onnx":  # One matrix product, so that it is gaitbench's share that is timed.
        settings["model"] = str(networks.export(scratch / "network.onnx"))
    return settings


def four_ways(method, settings, folder):
    """The command cold and warm, then the API cold and warm."""
    costs = []
    for run in (by_command, by_api):
        costs += [run(method, settings, folder) for _ in range(2)]
        shutil.rmtree(folder)
    return costs


def measure(options, scratch):
    table = Table(ABOUT, "method", *HEADINGS, *GROWTH, width=12)
    sizes, gei, failed = two_sizes(USUAL_PEOPLE, options.scale), {}, []
    for method in options.method or METHODS:
        try:
            by_command(method, settings_of(method, 2, scratch), scratch / "compiling")
            for people in sizes:
                settings, folder = settings_of(method, people, scratch), scratch / method
                cold, *_ = costs = four_ways(method, settings, folder)
                if method == "gei":
                    gei[people] = cold.seconds
                table.row(
                    method,
                    people,
                    rank1(cold),
                    *(duration(cost.seconds) for cost in costs),
                    ratio(cold.seconds, gei[people]) if people in gei else "",
                    size(cold.memory),
                    *table.growth(method, people, cold.seconds, cold.memory),
                )
        except Failed as failure:
            table.row(method, "failed")
            failed.append(str(failure))
    if failed:
        raise Failed(*failed)
