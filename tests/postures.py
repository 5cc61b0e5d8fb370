"""sim-studio, but on some walks everybody folds their arms."""

from gaitbench_plugins.simulator.studio import Studio


class ArmsHeld(Studio):
    held_on: str = "circle"
    """The walks whose names start with this."""

    def posture(self, subject, walk):
        return "folded" if walk.startswith(self.held_on) else None
