"""A data set whose cameras may be calibrated, and which may supply its own volumes."""

from dataclasses import replace
from typing import ClassVar

from natsort import natsorted

from gaitbench import GaitbenchError, nearest_hint
from gaitbench.vision.camera import Camera

from . import camera_files, survey
from .calibrations import Lens
from .entries import Entry
from .finding import Finding
from .frame_rates import share_rates
from .layout import Layout, Place
from .lenses import choose_lenses
from .loading import picture_size
from .locating import companions, named_companions
from .supplied import supply_volumes
from .views import stated_views, views_by_geometry
from .world import Pose, World


class Rig(Layout):
    """Reads the calibration, checks it, and names views and volumes by it."""

    calibration: Place | None = None
    """One file for all cameras, or a pattern with {camera}. By default, cameras.json."""
    units: str | None = None
    """Of the calibration and the volumes: m (the default), cm, mm, or a length in metres."""
    up: str | None = None
    """The axis that points up: z (the default), y, x, -z, -y, -x, or three numbers."""
    pose: Pose | None = None
    """What R and t map. By default world-to-camera, as in OpenCV."""
    floor: float | None = None
    """The floor's height along the up axis, in the calibration's units. By default 0."""
    lens: Lens | None = None
    """The model of every camera's distortion terms. By default, as the files say or as fits."""
    trust_calibration: bool = False
    """Skip the check of the calibration against the silhouettes."""
    views: str = ""
    """Pairs such as `front=c01 side=c05`, or `geometry` to work out front, oblique and side."""
    volumes: Place | None = None
    """Use the set's own volumes rather than carve: a pattern with {subject}, {walk} and {frame}."""

    usual_calibrations: ClassVar[tuple[str, ...]] = (camera_files.NAME,)
    only_views_probe: ClassVar[bool] = True
    """Whether the cameras named in `views` are the only ones that supply probes."""

    def complete(self, entries: list[Entry], finding: Finding) -> list[str]:
        stated = self._stated(entries, finding)
        given = {name: getattr(self, name) for name in vars(stated.world)}
        world = replace(stated.world, **{k: v for k, v in given.items() if v is not None})
        _apply_flags(entries, stated.flags)
        if self.views != "geometry":
            self._name_views(entries, stated_views(self.views))
        cameras = _sized(stated.cameras, entries)
        _calibrate(entries, cameras, world)
        notes = share_rates(entries)
        cameras, on_lenses = choose_lenses(cameras, self.lens, entries)
        calibrated = _calibrate(entries, cameras, world)
        notes += on_lenses
        if cameras and not self.trust_calibration:
            walks = survey.check(cameras, world, survey.sample(entries), not self.as_recorded)
            if not any(len(sighting.landmarks) for walk in walks for sighting in walk):
                notes.append("The calibration is unchecked: no camera saw a whole walker.")
        lacking = {entry.labels["camera"] for entry in entries if entry.calibration is None}
        if cameras and lacking:
            notes.append(f"Cameras with no calibration: {', '.join(natsorted(lacking))}.")
        if self.views == "geometry":
            views = views_by_geometry(entries, calibrated)
            self._name_views(entries, views)
            named = " ".join(f"{view}={camera}" for view, camera in views.items())
            notes.append(f"Views were worked out from the geometry: {named}.")
        return notes + supply_volumes(entries, finding, self.volumes, world)

    def _stated(self, entries: list[Entry], finding: Finding) -> camera_files.Stated:
        if self.calibration:
            files = named_companions(
                finding, "calibration", self.calibration, camera_files.SUFFIXES
            )
        else:
            usual = (
                companions(finding, text, camera_files.SUFFIXES) for text in self.usual_calibrations
            )
            files = next(filter(None, usual), [])
        if not files:
            for name in ("units", "up", "pose", "floor", "lens"):
                if getattr(self, name) is not None and not self.volumes:
                    raise GaitbenchError(
                        f"dataset.{name} is set, but no calibration was found. "
                        "Say where it is with dataset.calibration."
                    )
            return camera_files.Stated()
        names = {entry.calibration_name for entry in entries}
        stated = camera_files.read_files(files, names)
        if not names & {*stated.cameras, *stated.flags}:
            raise GaitbenchError(
                f"{files[0][1].path} describes cameras {', '.join(stated.flags)}, but the "
                f"sequences are from {', '.join(natsorted(names))}. Give them the same names."
            )
        return stated

    def _name_views(self, entries: list[Entry], views: dict[str, str]) -> None:
        present = {entry.labels["camera"] for entry in entries}
        for camera in views.values():
            if camera not in present and self.changed("views"):
                raise GaitbenchError(
                    f"dataset.views names the camera '{camera}', which filmed nothing. "
                    f"{nearest_hint(camera, present)}"
                )
        by_camera = {camera: view for view, camera in views.items()}
        for labels in (entry.labels for entry in entries) if views else ():
            labels["view"] = by_camera.get(labels["camera"], labels.get("view", labels["camera"]))
            if self.only_views_probe:
                labels["probe"] = str(labels["camera"] in by_camera)


def _calibrate(entries: list[Entry], stated: dict[str, Camera], world: World) -> dict[str, Camera]:
    cameras = {name: world.camera(camera) for name, camera in stated.items()}
    for entry in entries:
        entry.calibration = cameras.get(entry.calibration_name)
    return cameras


def _apply_flags(entries: list[Entry], flags: dict[str, dict[str, bool]]) -> None:
    marked = any(flag.get("probe") for flag in flags.values())
    marked |= any(entry.flag("probe", False) for entry in entries)
    for entry in entries if flags or marked else ():
        own = flags.get(entry.calibration_name, {})
        entry.labels.setdefault("probe", str(own.get("probe", not marked)))
        entry.labels.setdefault("synchronised", str(own.get("synchronised", True)))


def _sized(stated: dict[str, Camera], entries: list[Entry]) -> dict[str, Camera]:
    """The cameras that filmed something, each with the size of its pictures."""
    cameras: dict[str, Camera] = {}
    for entry in entries if stated else ():
        name = entry.calibration_name
        if name in stated and name not in cameras and (size := picture_size(entry.source)):
            camera = stated[name]
            off_centre = (abs(camera.K[:2, 2] / size - 0.5) > 0.24).all()
            if camera.size not in ((0, 0), size) or (camera.size == (0, 0) and off_centre):
                width, height = camera.size if camera.size[0] else 2 * camera.K[:2, 2]
                raise GaitbenchError(
                    f"Camera {name} was calibrated for about {width:.0f} x {height:.0f} pixels, "
                    f"but {entry.source.path} is {size[0]} x {size[1]}. Use the frames as they "
                    "were filmed, or scale K and the size to match."
                )
            cameras[name] = replace(camera, size=size)
    return cameras
