"""Fills leaderboards/ with every built-in method under every protocol that it can run.

    python benchmarks/reference.py --casia-a casia-a.zip --cmu cmu-walks.zip

A pair that already has a result in the folder is skipped, so an interrupted run carries on.
`make leaderboards` removes the committed results first.
"""

import argparse
from itertools import product
from pathlib import Path

import gaitbench

IN_3D = ("alignment3d", "hullmatch")
METHODS = ("gei", "gei-lda", "gfd", "usf-baseline", "hosvd", *IN_3D)
NOT_IN_3D = ("casia-a", "sim-ellipse", "sim-treadmill")
"""Two have no calibrated rig, and on a treadmill nobody crosses the floor."""
PATHS = ("straight-curved", "straight-straight", "curved-curved")
VIEWS = ("same-view", "unknown-view", "cross-view", "open-set")
PROTOCOLS = {
    "sim-studio": PATHS + VIEWS,
    "mocap": PATHS + VIEWS,
    "casia-a": VIEWS,
    "sim-corridor": PATHS + VIEWS,
    "sim-treadmill": ("slow-fast", "one-view-enrolment", *VIEWS),
    "sim-ellipse": ("usf-challenge", *VIEWS),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--casia-a", type=Path, help="its folder or zip")
    parser.add_argument("--cmu", type=Path, help="the CMU walks' BVH files, for mocap")
    parser.add_argument("--method", nargs="+", default=METHODS)
    parser.add_argument("--dataset", nargs="+", default=list(PROTOCOLS), choices=PROTOCOLS)
    parser.add_argument("--protocol", nargs="+", help="only these")
    parser.add_argument("--leaderboards", type=Path, default=Path("leaderboards"))
    options = parser.parse_args()
    roots = {"casia-a": options.casia_a, "mocap": options.cmu}
    folder = options.leaderboards

    for dataset in options.dataset:
        if dataset in roots and not roots[dataset]:
            print(f"{dataset}: left out, as its files were not given")
            continue
        protocols = [each for each in PROTOCOLS[dataset] if each in (options.protocol or [each])]
        methods = [each for each in options.method if each not in IN_3D or dataset not in NOT_IN_3D]
        for protocol, method in product(protocols, methods):
            name = f"{dataset}.{protocol}.{method}"
            if not any(folder.glob(f"{name}.*.parquet")):
                gaitbench.run(
                    method, protocol, dataset, root=roots.get(dataset), leaderboards=folder
                )
                print(f"{name}: done", flush=True)


if __name__ == "__main__":
    main()
