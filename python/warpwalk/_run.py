"""What came of running some code."""

from __future__ import annotations

import json
import math
import shutil
import sys
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import recfunctions
from numpy.typing import NDArray

from . import _program
from ._arguments import Arguments
from ._errors import error_for

DEFAULT_HEIGHT = 620


@dataclass(frozen=True)
class Finding:
    """A mistake, a warning or a note. `kind` is for programs to test, and `message` and `hint` are for people."""

    kind: str
    severity: str
    message: str
    hint: str
    file: str
    lines: list[int]
    launch: int | None
    count: int


@dataclass(frozen=True)
class Case:
    """How an answer to an exercise did in one test case."""

    label: str
    passed: bool
    kind: str | None
    message: str | None
    hint: str | None


class Cell:
    """A folder for one run's files, and the options that name them. It is deleted once nothing refers to it."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="warpwalk-cell-"))
        self.arguments = Arguments(self.folder)
        weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)

    def size_in_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.folder.rglob("*"))

    def words_for_source(self, source: str) -> list[str]:
        """Writes the source, and returns the options that run it. It finds headers in the current folder."""
        path = self.folder / "cell.cu"
        path.write_text(source, encoding="utf-8", errors="replace")
        return [str(path), "-I", str(Path.cwd())]

    def run(
        self, words: Sequence[str], stdin: str = "", height: int = DEFAULT_HEIGHT, timeout: float | None = None
    ) -> Run:
        """Raises an Error if the code cannot run. What a whole program prints is printed as it comes."""
        command = ["cell", f"--cell-folder={self.folder}", *self.arguments.words, *words]
        _program.call(command, sys.stdout.write, stdin=stdin, timeout=timeout)

        report = json.loads((self.folder / "report.json").read_bytes())
        if "error" in report:
            raise error_for(report["fault"], report["error"])
        return Run(self, report, height)


class Run:
    """One run. `run["out"]` is a buffer after the last launch, and a notebook shows `run` itself as the viewer."""

    ok: bool
    """Whether the kernels were checked in full, with no error and no warning. For an exercise, whether it is passed."""
    findings: list[Finding]
    cases: list[Case]
    """The test cases, if an answer to an exercise was marked. The findings are of the first that failed."""
    text: str
    """The findings and the verdict, for people."""
    report: dict[str, Any]
    """What `warpwalk check --json` gives, without the buffers' values."""

    def __init__(self, cell: Cell, report: dict[str, Any], height: int) -> None:
        self.ok = report["ok"]
        self.text = report["text"]
        self.report = report.get("check", {})
        self.findings = [Finding(**finding) for finding in self.report.get("findings", [])]
        cases = report.get("marks", {}).get("cases", [])
        self.cases = [Case(**{field.name: case.get(field.name) for field in fields(Case)}) for case in cases]

        self._cell = cell
        self._height = height
        self._files: Mapping[str, str] = report.get("arrays", {})
        self._wrong_files: Mapping[str, str] = report.get("wrong", {})
        self._variables: Mapping[str, str] = report.get("environment", {})

    @property
    def device(self) -> str | None:
        """Where the kernels ran: "cpu" or "gpu". It is None for an answer that could not run."""
        return self.report.get("device")

    @property
    def output(self) -> str:
        """What the program or the kernels printed."""
        if "program" in self.report:
            return str(self.report["program"]["stdout"])
        return "".join(launch["printed"] for launch in self.report.get("launches", []))

    @property
    def wrong(self) -> dict[str, NDArray[np.bool_]]:
        """For each buffer that was compared with expected values, an array that is True where they differ."""
        maps = {name: np.load(self._cell.folder / file) for name, file in self._wrong_files.items()}
        return {name: _reshaped(each, self[name].shape) if name in self else each for name, each in maps.items()}

    def keys(self) -> list[str]:
        """The names of the buffers."""
        return list(self._files)

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __contains__(self, name: object) -> bool:
        return name in self._files

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._files:
            raise KeyError(f"the run has no buffer named {name!r}; it has {', '.join(self._files) or 'none'}")
        values: NDArray[Any] = np.load(self._cell.folder / self._files[name])

        # A buffer comes back in the form in which it, or its expected values, went in.
        layouts = self._cell.arguments.layouts
        layout = layouts.get(name) or (layouts.get("") if name in self._wrong_files else None)
        if layout is None:
            # A flat result takes the shape of the arrays that are as long, if they agree on one.
            shapes = {shape for shape, _ in layouts.values() if math.prod(shape) == values.size}
            return values.reshape(shapes.pop()) if values.ndim == 1 and len(shapes) == 1 else values
        shape, dtype = layout
        if dtype.names is not None and values.dtype.names is None:
            values = recfunctions.unstructured_to_structured(values.reshape(math.prod(shape), -1), dtype)
        return _reshaped(values, shape)

    def __bool__(self) -> bool:
        """An autograder's `assert run` must not pass for code that has mistakes."""
        return self.ok

    def __repr__(self) -> str:
        return self.text.rstrip()

    def _ipython_display_(self) -> None:
        # An autograder needs no widgets, and they are slow to import.
        from ._viewer import show

        show(self._cell, self._variables, self.text, self._height)


def _reshaped(array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    return array.reshape(shape) if math.prod(shape) == array.size else array
