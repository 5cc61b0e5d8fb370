"""sim-studio, but on some walks people hold their arms still, in one of six everyday postures."""

from dataclasses import replace

import numpy as np

from gaitbench_plugins.simulator import gait
from gaitbench_plugins.simulator.figure import dress
from gaitbench_plugins.simulator.filming import Scene
from gaitbench_plugins.simulator.movement import ARMS, FOREARMS
from gaitbench_plugins.simulator.pose import pose
from gaitbench_plugins.simulator.studio import Studio

# Degrees forward and outward from hanging, for the upper arm and then the forearm. 340 is not -20
# to `pose`, which moves a forearm below 70 degrees clear of the hips.
POSTURES = {
    "on the hips": [(-25, 40), (35, -35)],
    "in pockets": [(-15, 15), (25, -8)],
    "behind the back": [(-20, 8), (340, -40)],
    "folded": [(20, 5), (90, -70)],
    "reading": [(5, 5), (100, -25)],
    "on the phone": [(45, 15), (185, -20)],
}


class ArmsHeld(Studio):
    held_on: str = "circle"
    """The walks whose names start with this."""

    def posture(self, subject, walk):
        turn = int(subject) + list(self.walks(subject)).index(walk)
        return list(POSTURES)[turn % len(POSTURES)]

    def _follow(self, route, subject, walk, lag):
        if not walk.startswith(self.held_on):
            return super()._follow(route, subject, walk, lag)
        random, body = self._chance("walk", subject, walk), self._dressed(subject, walk)
        movement = gait.walk(self.style(subject), route.as_walked(random), self.fps, random, lag)
        posture, angles = self.posture(subject, walk), movement.angles.copy()
        for side, outward in enumerate([1] if posture == "on the phone" else [1, -1]):
            held = np.radians(POSTURES[posture] + random.normal(0, 4, (2, 2))) * (1, outward)
            angles[:, [ARMS.start + side, FOREARMS.start + side]] = held
        moved = pose(body, replace(movement, angles=angles))
        return Scene.of(dress(body), self._without_run_up(moved))

    def _stamp(self):
        return f"{super()._stamp()}/arms/{self.held_on}"
