from functools import cache

import pytest

from gaitbench import Sequence
from gaitbench.vision.hull_cycle import hull_cycle
from gaitbench_plugins.simulator.studio import Studio


@pytest.fixture(scope="session")
def studio():
    return Studio(seed=3, people=3, arms="swinging", noise=0.3)


@pytest.fixture(scope="session")
def filmed(studio):
    """A walk's sequences, the front camera's first."""

    @cache
    def film(subject="001", walk="straight-1"):
        return tuple(
            Sequence(studio.film(subject, walk, name), studio.fps, camera)
            for name, camera in studio.calibrations().items()
        )

    return film


@pytest.fixture(scope="session")
def enrolled(filmed):
    """A person's first straight walk, carved without the front camera."""
    return cache(lambda subject="001": hull_cycle(filmed(subject)[1:]))
