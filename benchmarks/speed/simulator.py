"""What the simulated sets cost to open and to film, against drawing with plain NumPy and OpenCV."""

from functools import partial

from table import Table, duration, ratio
from timing import fastest, two_sizes

from gaitbench_plugins.simulator.corridor import Corridor
from gaitbench_plugins.simulator.ellipse import Ellipse
from gaitbench_plugins.simulator.room import Room
from gaitbench_plugins.simulator.studio import Studio
from gaitbench_plugins.simulator.treadmill import Treadmill
from oracles.figures import draw

ABOUT = "Processor time. Our frames include posing, noise and packing; plain ones are only drawn."


def read(recordings):
    return sum(len(recording.load().packed()) for recording in recordings)


def draw_plainly(scene, camera):
    return len([draw(frame, scene.pieces, camera, points=100) for frame in scene.ellipsoids])


def a_frame(work, *arguments):
    seconds, frames = fastest(partial(work, *arguments), 1)
    return seconds / frames


def measure(options, scratch):
    Studio().film("001", "straight-1", "c01")[0]  # Compiles.
    table = Table(ABOUT, "data set", "open", "a frame", "plain", "ratio", width=14)
    sequences, _ = two_sizes(96, options.scale)
    for kind in (Studio, Corridor, Room, Treadmill, Ellipse):
        dataset = kind(seed=31)
        opening, contents = fastest(partial(dataset.open, None), 1)
        first, ours = contents.recordings[0], a_frame(read, contents.recordings[:sequences])
        plain = a_frame(draw_plainly, dataset.scene(first.subject, first.walk), first.calibration)
        table.row(kind.name, *map(duration, (opening, ours, plain)), ratio(plain, ours))
