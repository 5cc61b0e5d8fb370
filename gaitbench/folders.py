"""Where gaitbench keeps what it has computed."""

import atexit
import os
from pathlib import Path


def cache_location() -> Path:
    if chosen := os.environ.get("GAITBENCH_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("gaitbench")


def find_room_for_kernels() -> None:
    """Numba keeps compiled code beside the source or in the home folder, and fails with neither."""
    if "NUMBA_CACHE_DIR" in os.environ or os.access(Path(__file__).parent, os.W_OK):
        return
    import shutil
    import tempfile

    folder = cache_location().absolute() / "gaitbench-kernels"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp())
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["NUMBA_CACHE_DIR"] = str(folder)
