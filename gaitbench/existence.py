"""Records a plugin's asking whether a file is there, as in `if weights.exists(): load(weights)`.

Python raises no audit event for that, so importing this module wraps the usual ways of asking.
"""

import os
import sys
from functools import wraps
from pathlib import Path
from typing import Any

from . import opened


def _follow(owner: Any, name: str) -> None:
    ask = getattr(owner, name)

    @wraps(ask)
    def asking(*args: Any, **kwargs: Any) -> Any:
        answer = ask(*args, **kwargs)
        if args and isinstance(args[0], str | os.PathLike):
            opened.note_existence(args[0], sys._getframe(1))
        return answer

    # Pickle finds a function by these.
    place = ("os.path", name) if owner is os.path else ("pathlib", f"Path.{name}")
    asking.__module__, asking.__qualname__ = place
    setattr(owner, name, asking)


for _name in ("exists", "isfile", "isdir"):
    _follow(os.path, _name)
for _name in ("exists", "is_file", "is_dir", "resolve", "readlink"):
    _follow(Path, _name)
