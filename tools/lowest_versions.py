"""Prints pip constraints that hold each dependency to the lowest version that we declare."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path(__file__).parents[1].joinpath("pyproject.toml").read_text())["project"]
extras = [
    each for name, each in project["optional-dependencies"].items() if name not in ("test", "dev")
]
for requirements in (project["dependencies"], *extras):
    for requirement in requirements:
        print(requirement.replace(">=", "=="))
