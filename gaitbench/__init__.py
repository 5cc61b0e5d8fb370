"""A plugin-based benchmark for recognising people by their gait.

The names below and the modules of `gaitbench.vision` are public. All else is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# At once, so that no plugin opens or looks for a file before that is recorded.
from . import existence as _existence  # noqa: F401
from .folders import find_room_for_kernels as _find_room_for_kernels
from .opened import depends_on as depends_on

if TYPE_CHECKING:
    from .api import run as run
    from .cache import cached as cached
    from .cache import scratch_folder as scratch_folder
    from .cards import Card as Card
    from .dataset import Contents as Contents
    from .dataset import DataSet as DataSet
    from .dataset import Recording as Recording
    from .errors import GaitbenchError as GaitbenchError
    from .errors import Unsuitable as Unsuitable
    from .errors import nearest_hint as nearest_hint
    from .hookspecs import Listing as Listing
    from .hookspecs import hookimpl as hookimpl
    from .method import Case as Case
    from .method import Method as Method
    from .method import Sample as Sample
    from .method import StoredMethod as StoredMethod
    from .method import VolumeMethod as VolumeMethod
    from .method import euclidean as euclidean
    from .partition import Partition as Partition
    from .protocol import Protocol as Protocol
    from .protocol import Trial as Trial
    from .protocol import distinct as distinct
    from .protocol import portion as portion
    from .protocol import select as select
    from .results import Results as Results
    from .running.lending import cached_each as cached_each
    from .sequence import Sequence as Sequence
    from .sequence import Walk as Walk
    from .vision.errors import Unusable as Unusable

_find_room_for_kernels()

# Imported on first use, so that listing plugins loads neither NumPy nor Arrow.
_MODULES = {
    "api": ["run"],
    "cache": ["cached", "scratch_folder"],
    "cards": ["Card"],
    "dataset": ["Contents", "DataSet", "Recording"],
    "errors": ["GaitbenchError", "Unsuitable", "nearest_hint"],
    "hookspecs": ["Listing", "hookimpl"],
    "method": ["Case", "Method", "Sample", "StoredMethod", "VolumeMethod", "euclidean"],
    "opened": ["depends_on"],
    "partition": ["Partition"],
    "protocol": ["Protocol", "Trial", "distinct", "portion", "select"],
    "results": ["Results"],
    "running.lending": ["cached_each"],
    "sequence": ["Sequence", "Walk"],
    "vision.errors": ["Unusable"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'gaitbench' has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__():
        return __all__
