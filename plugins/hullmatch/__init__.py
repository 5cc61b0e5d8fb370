"""This project's own method for curved paths."""

from gaitbench import Listing, hookimpl


@hookimpl
def gaitbench_methods() -> list[Listing]:
    summary = "Enrols from several cameras, then measures a probe along any path"
    return [Listing("hullmatch", f"{__name__}.method:Hullmatch", summary)]
