"""`onnx`: runs a silhouette network that was trained elsewhere."""

import os
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import PrivateAttr

from gaitbench import (
    GaitbenchError,
    Method,
    Sample,
    Sequence,
    Unsuitable,
    nearest_hint,
    scratch_folder,
)

from .distance import Floats, Metric, by_part, part_distances
from .opengait_frames import opengait_frames

_USUAL_SIZE = (64, 44)
_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(double)": np.float64}


class Onnx(Method):
    """Your network, given aligned silhouettes from 0 to 1, as (batch, frames, 64, 44).

    It returns (batch, channels) or (batch, channels, parts).
    """

    model: Path
    """An .onnx file, or a folder that holds one with its separate weights."""
    output: str | None = None
    """The output that is the embedding. By default, the only one."""
    metric: Metric = "euclidean"
    """The distance within each part: euclidean or cosine."""
    preprocessing: Literal["opengait", "gaitbench"] = "opengait"
    """Frames exactly as OpenGait prepares them, or cleaned and centred as for the built-ins."""

    needs_shades = True
    late_parameters = frozenset({"metric"})
    caveats = ("The network was trained elsewhere, on data that gaitbench cannot see.",)

    _version: bytes = PrivateAttr()

    def model_post_init(self, context: Any) -> None:
        if find_spec("onnxruntime") is None:
            raise GaitbenchError("onnx needs ONNX Runtime: pip install onnxruntime")
        self._version = os.urandom(8)  # A notebook may have exported the model again.
        self._network()

    def extract(self, sequence: Sequence) -> Floats:
        network = self._network()
        if self.preprocessing == "opengait":
            frames = opengait_frames(sequence, *network.size)
        else:
            frames = sequence.normalised(*network.size).images
        images = np.divide(frames, 255, dtype=np.float32)
        clips = [network.embed(clip) for clip in _clips(images, network.frames)]
        return np.asarray(np.mean(clips, axis=0))

    def match(self, probes: list[Floats], gallery: list[Sample[Floats]], model: Any) -> Floats:
        return part_distances(probes, [entry.data for entry in gallery], self.metric)

    def _network(self) -> "Network":
        return _load(self.model.expanduser().absolute(), self.output, self._version)


class Network:
    """A session, and what the shape of its input says about how to feed it."""

    def __init__(self, path: Path, output: str | None) -> None:
        self._session = _session(path)
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        names = [each.name for each in outputs]
        if output not in names and (output or len(names) > 1):
            hint = nearest_hint(output or "", names)
            raise GaitbenchError(f"Set output to the embedding's name in {path.name}. {hint}")
        self._output, self._input = output or names[0], inputs[0]

        shape = [size if isinstance(size, int) else None for size in self._input.shape]
        self._batched = len(shape) > 3
        axes = [axis for axis in range(self._batched, len(shape) - 2) if shape[axis] != 1]
        one_at_a_time = not self._batched or shape[0] in (1, None)
        if len(inputs) > 1 or len(axes) != 1 or not one_at_a_time or self._input.type not in _TYPES:
            taken = " and ".join(f"{each.type} of {each.shape}" for each in inputs)
            raise GaitbenchError(
                f"{path.name} takes {taken}. Export it with one input of floats, in the shape "
                "(1, frames, 64, 44), or with one channel before or after the frames."
            )
        self._spare_axes = tuple(set(range(len(shape) - 2)) - set(axes))
        self.frames = shape[axes[0]]
        """None if it takes any number."""
        self.size = (shape[-2] or _USUAL_SIZE[0], shape[-1] or _USUAL_SIZE[1])
        height, width = self.size
        # Coordinates or colours would pass for a few frames, and joints for a sliver of a picture.
        if self.frames in (2, 3, 4) or height < 32 or width < 0.4 * height:
            raise Unsuitable(
                f"{path.name} takes {self._input.shape}, which looks like joints or a colour "
                "picture. onnx gives a network silhouettes, in the shape (1, frames, 64, 44). "
                "Score any other network by its embeddings."
            )

    def embed(self, clip: Floats) -> Floats:
        fed = np.expand_dims(clip, self._spare_axes).astype(_TYPES[self._input.type])
        (result,) = self._session.run([self._output], {self._input.name: fed})
        vectors = result if self._batched else result[None]
        if vectors.shape[:1] != (1,):
            raise GaitbenchError(
                f"the output has the shape {result.shape}, "
                "not (1, channels) or (1, channels, parts)."
            )
        return np.asarray(by_part(vectors)[0])


@lru_cache(maxsize=1)
def _load(path: Path, output: str | None, _version: bytes) -> Network:
    return Network(path, output)


def _session(path: Path) -> Any:
    import onnxruntime

    files = sorted(path.glob("[!.]*.onnx")) if path.is_dir() else [path]
    if len(files) != 1 or not files[0].is_file():
        raise GaitbenchError(f"{path} is neither a file nor a folder with one .onnx file.")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # A run is identified by the content of `path`, so no weights may come from outside it.
    weights = path if path.is_dir() else scratch_folder("no weights")
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(weights)
    )
    try:
        return onnxruntime.InferenceSession(
            files[0].read_bytes(), options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # Its errors share no other base.
        if path.is_file() and weights.name in str(error):
            raise GaitbenchError(
                f"{path.name} keeps its weights in another file. Put the two in a folder of "
                "their own, and set model to that folder."
            ) from None
        raise GaitbenchError(f"Cannot load {files[0].name}: {error}") from None


def _clips(images: Floats, length: int | None) -> list[Floats]:
    """The whole sequence; or clips of one length that cover it, repeating it if it is shorter."""
    if length is None:
        return [images]
    starts = np.linspace(0, max(len(images) - length, 0), -(-len(images) // length)).astype(int)
    return [images.take(range(start, start + length), axis=0, mode="wrap") for start in starts]
