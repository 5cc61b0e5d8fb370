"""Times all of gaitbench, and prints each figure as soon as it is measured.

    python benchmarks/everything.py                   # about 45 minutes on two cores
    python benchmarks/everything.py loaders metrics   # some parts
    python benchmarks/everything.py --scale 0.05      # tiny sizes, to see that it runs

Peers and real data are timed where they are given. docs/speed.md describes the parts.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib import import_module
from pathlib import Path

from table import duration
from timing import Failed, forked, two_sizes

HERE = Path(__file__).resolve().parent
PARTS = (
    *("headline", "methods", "cores", "commands", "loaders", "indexing", "metrics"),
    *("kernels2d", "kernels3d", "simulator", "hosvd", "hullmatch", "oumvlp"),
)
SCRIPTS = {"kernels3d": 42, "hullmatch": 500}
"""The parts that are scripts of their own, with their people. The others are in speed/."""


def run_part(name, options):
    if name in SCRIPTS:
        people, _ = two_sizes(SCRIPTS[name], options.scale)
        print(flush=True)
        subprocess.run([sys.executable, HERE / f"{name}.py", f"--people={people}"], check=True)
        return
    sys.path.append(str(HERE.parent / "tests"))  # For the plain versions, and the writers of files.
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GAITBENCH_CACHE"] = f"{scratch}/cache"
        import_module(f"speed.{name}").measure(options, Path(scratch))


def parse_options():
    def path(text):
        return Path(text).resolve(strict=True)

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the sizes")
    parser.add_argument("--method", action="append", help="under `methods`, only this one")
    parser.add_argument("--loader", action="append", help="under `loaders`, only this one")
    parser.add_argument("--opengait", type=path, help="a checkout; it needs PyTorch and tqdm")
    parser.add_argument("--casia-a", type=path, help="CASIA-A's silhouettes, as a zip")
    parser.add_argument("--cmu", type=path, help="the CMU walks' BVH files, as a zip")
    parser.add_argument("--kth", type=path, help="KTH's walking videos, as a zip")
    try:
        options = parser.parse_args()
    except FileNotFoundError as error:
        parser.error(f"there is no {error.filename}")
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}': choose from {', '.join(PARTS)}")
    return options


def main():
    options, failed = parse_options(), []
    for name in options.parts or PARTS:
        print(f"\n## {name}", flush=True)
        started = time.perf_counter()
        try:
            # No part's imports, threads or peak memory then reach the next.
            forked(partial(run_part, name, options))
        except Failed:
            failed.append(name)
        print(f"\nThis part took {duration(time.perf_counter() - started)}.", flush=True)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
