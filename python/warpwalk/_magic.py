"""The magics `%%warpwalk` and `%warpwalk`."""

from __future__ import annotations

import shlex
import sys

from IPython.core.error import UsageError

from . import _program
from ._errors import CompileError, Error
from ._run import Cell, Run


def warpwalk_magic(line: str, cell: str | None = None) -> Run | None:
    """Runs CUDA code, and shows what every thread did.

    `%%warpwalk [OPTIONS]` runs the kernels or the whole program in the cell. `%warpwalk TARGET [OPTIONS]` runs a file
    or a lesson. The options are the command line's, and `%warpwalk --help` lists them.
    """
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise UsageError(f"the options cannot be read: {error}") from error

    if words in (["--help"], ["-h"]):
        _program.call(["cell", "--help"], sys.stdout.write)
        return None

    folder = Cell()
    # The line of the magic stays as a comment, so that findings have the line numbers of the notebook's editor.
    source_words = folder.words_for_source(f"// %%warpwalk\n{cell}") if cell is not None else []
    try:
        return folder.run([*source_words, *words])
    except CompileError:
        raise
    except Error as error:
        # IPython shows this with no traceback.
        raise UsageError(str(error)) from error
