"""Why code could not run. A mistake that shows while it runs is a Finding, and no exception."""


class Error(Exception):
    """The code could not run."""


class CompileError(Error):
    """The code does not compile."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, which would point at no line of the CUDA code."""
        return [str(self)]


class ArgumentNameError(Error, LookupError, ValueError):
    """The kernel has no parameter or buffer of that name."""


class DtypeError(Error, TypeError):
    """An array's type is not that of its buffer."""


class ShapeError(Error, ValueError):
    """An array's shape does not fit."""


class RunTimeoutError(Error, TimeoutError):
    """The run was stopped, since it took longer than its `timeout`."""


def error_for(fault: str, message: str) -> Error:
    """Returns the exception for one of the faults that the program names."""
    kinds = {"compile": CompileError, "name": ArgumentNameError, "dtype": DtypeError, "shape": ShapeError}
    return kinds.get(fault, Error)(message)
