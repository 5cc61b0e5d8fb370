"""Fills leaderboards/ with every built-in method, under the protocols that each data set is for.

    python benchmarks/reference.py --casia-a casia-a.zip --cmu cmu-walks.zip

A pair that already has a result in the folder is skipped, so an interrupted run carries on.
`make leaderboards` removes the committed results first.
"""

import argparse
from itertools import product
from pathlib import Path

import gaitbench

IN_2D = ("gei", "gei-lda", "gfd", "usf-baseline", "hosvd")
METHODS = (*IN_2D, "stature", "alignment3d", "hullmatch")
PATHS = ("straight-curved", "straight-straight", "curved-curved")
VIEWS = ("same-view", "unknown-view", "cross-view", "open-set")
# The last three methods need a calibrated rig, and people who cross its floor.
RUNS = {
    "casia-a": (VIEWS, IN_2D),
    "sim-studio": (PATHS + VIEWS, METHODS),
    "sim-room": (PATHS, METHODS),
    "sim-corridor": (PATHS, METHODS),
    "mocap": (PATHS, METHODS),
    "sim-treadmill": (("slow-fast", "one-view-enrolment"), IN_2D),
    "sim-ellipse": (("usf-challenge",), IN_2D),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--casia-a", type=Path, help="its folder or zip")
    parser.add_argument("--cmu", type=Path, help="the CMU walks' BVH files, for mocap")
    parser.add_argument("--method", nargs="+", default=METHODS)
    parser.add_argument("--dataset", nargs="+", default=list(RUNS), choices=RUNS)
    parser.add_argument("--protocol", nargs="+", help="only these")
    parser.add_argument("--leaderboards", type=Path, default=Path("leaderboards"))
    options = parser.parse_args()
    roots = {"casia-a": options.casia_a, "mocap": options.cmu}
    folder = options.leaderboards

    for dataset in options.dataset:
        if dataset in roots and not roots[dataset]:
            print(f"{dataset}: left out, as its files were not given")
            continue
        protocols, methods = RUNS[dataset]
        protocols = [each for each in protocols if each in (options.protocol or protocols)]
        methods = [each for each in methods if each in options.method]
        for protocol, method in product(protocols, methods):
            name = f"{dataset}.{protocol}.{method}"
            if not any(folder.glob(f"{name}.*.parquet")):
                gaitbench.run(
                    method, protocol, dataset, root=roots.get(dataset), leaderboards=folder
                )
                print(f"{name}: done", flush=True)


if __name__ == "__main__":
    main()
