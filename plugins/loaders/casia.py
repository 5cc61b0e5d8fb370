"""CASIA's sets A, B and C."""

from pydantic import PositiveFloat

from .layout import Layout
from .patterns import Fields

_REVERSED = {"nhz": ("00", "45"), "wl": ("90",), "yjf": ("00_1", "00_2", "45", "90")}
"""The walks of CASIA-A whose silhouettes move against the rule of odd and even takes."""


class CasiaA(Layout):
    """Each angle is a separate walk, and a view is an angle with a direction."""

    pattern: str = "{subject}/{angle}_{take}/*"
    """Where the frames are."""
    fps: PositiveFloat | None = 25
    """Frames per second."""

    required = ("subject", "angle", "take")
    values = {"angle": "00|45|90", "take": "[1-4]"}

    def label(self, fields: Fields) -> Fields:
        angle, walk = fields["angle"], f"{fields['angle']}_{fields['take']}"
        odd = int(fields["take"]) % 2 == 1
        outward = odd != walk.startswith(_REVERSED.get(fields["subject"], ()))
        direction = (("away", "towards") if angle == "90" else ("right", "left"))[outward]
        view = f"{angle}-{direction}"
        return fields | {"walk": walk, "camera": angle, "direction": direction, "view": view}


class CasiaB(Layout):
    """Ten walks a person, each filmed from 11 views. Its OpenGait tree is read too."""

    pattern: str = "{subject}/{walk}/{view}/*"
    """Where the frames are."""
    fps: PositiveFloat | None = 25
    """Frames per second."""

    required = ("subject", "walk", "view")
    values = {"walk": "(nm|bg|cl)-[0-9]{2}", "view": "[0-9]{3}"}

    def label(self, fields: Fields) -> Fields:
        walk = fields["walk"].lower()
        return fields | {"walk": walk, "condition": walk[:2]}


class CasiaC(Layout):
    """Ten walks a person, filmed from the side at night."""

    pattern: str = "{subject}/{walk}/*"
    """Where the frames are."""
    fps: PositiveFloat | None = 25
    """Frames per second."""

    values = {"walk": "f[nsqb][0-9]{2}"}
    pickles = "{subject}/{walk}/*/*.pkl"

    def label(self, fields: Fields) -> Fields:
        walk = fields["walk"].lower()
        return fields | {"walk": walk, "condition": walk[:2], "view": "side"}
