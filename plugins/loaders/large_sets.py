"""OU-MVLP, Gait3D, and any set that has been through OpenGait's pretreatment."""

import re

from .entries import Entry
from .layout import Layout, Place
from .patterns import Fields

_GAIT3D = re.compile(r"camid[0-9]+_videoid[0-9]+-seq[0-9]+")
_CONDITION = re.compile(r"f[nsqb](?=[0-9]{2}$)|[^-]*")
"""CASIA-C's, or else all before a hyphen."""


class _Published(Layout):
    as_recorded: bool = True
    """Published figures are of every frame. If false, standing is left out, as for other sets."""


class Oumvlp(_Published):
    """Two walks a person, each filmed from many views."""

    pattern: str = "Silhouette_{view}-{walk}/{subject}/*"
    """Where the frames are."""

    required = ("subject", "walk", "view")
    values = {"walk": "0[01]", "view": "[0-9]{3}"}
    pickles = "{subject}/{walk}/{view}/*.pkl"


class OpenGait(_Published):
    """Arrays of silhouettes in pickles. Nothing in a pickle is ever run."""

    pattern: str = "{subject}/{walk}/{view}/*.pkl"
    """Where the pickles are. {walk} is what OpenGait calls the type."""

    def label(self, fields: Fields) -> Fields:
        labels = {"condition": _CONDITION.findall(fields["walk"])[0], "fitted": "true"} | fields
        # Gait3D's type is a whole video, and its view is one walk in that.
        if _GAIT3D.fullmatch(walk := f"{fields['walk']}-{fields.get('view')}"):
            labels["walk"] = walk
        return labels

    def sequence_name(self, entry: Entry) -> str:
        walk = entry.labels["walk"]
        return walk if _GAIT3D.fullmatch(walk) else super().sequence_name(entry)


class Gait3d(_Published):
    """Each sequence is a walk, and the split file says which are probes."""

    pattern: str = "{subject}/camid{camera}_videoid{video}/seq{take}/*"
    """Where the frames are."""
    split: Place = "Gait3D.json"
    """The JSON file that lists TRAIN_SET, TEST_SET and PROBE_SET."""

    required = ("subject", "camera", "video", "take")

    def label(self, fields: Fields) -> Fields:
        walk = "camid{camera}_videoid{video}-seq{take}".format_map(fields)
        return fields | {"walk": walk, "fitted": "true"}

    def sequence_name(self, entry: Entry) -> str:
        return entry.labels["walk"]
