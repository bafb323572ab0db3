"""Shows what every CUDA thread did. In a notebook, `%load_ext warpwalk` adds the magic `%%warpwalk`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._api import exercise, exercises, lesson, lessons, run
from ._errors import ArgumentNameError, CompileError, DtypeError, Error, RunTimeoutError, ShapeError
from ._run import Case, Finding, Run

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

__all__ = [
    "ArgumentNameError",
    "Case",
    "CompileError",
    "DtypeError",
    "Error",
    "Finding",
    "Run",
    "RunTimeoutError",
    "ShapeError",
    "exercise",
    "exercises",
    "lesson",
    "lessons",
    "run",
]


def load_ipython_extension(shell: InteractiveShell) -> None:
    """Does `%load_ext warpwalk`. That also gives the notebook the name `warpwalk`, unless it has one."""
    import warpwalk

    from ._magic import warpwalk_magic

    assert shell.magics_manager is not None
    shell.magics_manager.register_function(warpwalk_magic, "line_cell", "warpwalk")
    shell.user_ns.setdefault("warpwalk", warpwalk)
