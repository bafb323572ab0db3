"""The functions that run code, lessons and exercises."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _program
from ._arguments import option_words
from ._errors import Error
from ._run import DEFAULT_HEIGHT, Cell, Run

Source = str | Sequence[str] | os.PathLike[str]
"""CUDA code, several pieces of it as `load_inline` takes them, or the path of a file."""
Extent = int | str | Sequence[int | str]
"""A size, a formula such as "(n + 255) / 256", or one of those for each dimension, with x first."""


def run(
    source: Source,
    *,
    grid: Extent | None = None,
    block: Extent | None = None,
    shared: int | str | None = None,
    kernel: str | None = None,
    args: Mapping[str, object] | None = None,
    expected: object = None,
    rtol: float | None = None,
    atol: float | None = None,
    argv: Sequence[object] = (),
    stdin: str = "",
    timeout: float | None = None,
    height: int = DEFAULT_HEIGHT,
    **options: object,
) -> Run:
    """Runs kernels or a whole program, and checks them. Whatever is left out of a launch is guessed.

    `args` has numbers and arrays by the names of the kernel's parameters. `expected` is an array that the result should
    equal, or such arrays by name. `rtol` and `atol` replace warpwalk's own judgement of rounding, and work as in
    `numpy.isclose`. `argv` and `stdin` are for a whole program, and `timeout` is in seconds. Any other keyword is an
    option of the command line, such as `device="cpu"`.

    Raises an Error if the code cannot run. A mistake that shows while it runs is one of `run.findings`.
    """
    cell = Cell()
    cell.arguments.add_values(args or {})
    if expected is not None:
        cell.arguments.add_expected(expected, rtol, atol)

    launch = {"grid": grid, "block": block, "shared": shared, "kernel": kernel}
    words = [*_words_for(source, cell), *option_words(launch | options), "--", *map(str, argv)]
    return cell.run(words, stdin, height, timeout)


def lesson(
    id: str, *, args: Mapping[str, object] | None = None, height: int = DEFAULT_HEIGHT, **options: object
) -> Run:
    """Opens one of `lessons()`. It takes the keywords of `run` that change a launch, and `variant`."""
    cell = Cell()
    cell.arguments.add_values(args or {})
    return cell.run([id, *option_words(options)], height=height)


def exercise(
    id: str,
    answer: Source | None = None,
    *,
    timeout: float | None = None,
    height: int = DEFAULT_HEIGHT,
    **options: object,
) -> Run:
    """Marks an answer to one of `exercises()`. `run.ok` says whether it passed, even if it does not compile.

    With no answer, it opens the task. `seed=` marks every answer with the same inputs.
    """
    cell = Cell()
    words = [id] if answer is None else [*_words_for(answer, cell), f"--exercise={id}"]
    if answer is None and id not in exercises(options.get("lessons")):
        raise Error(f"{id} is no exercise; warpwalk.exercises() lists them")
    return cell.run([*words, *option_words(options)], height=height, timeout=timeout)


def lessons(folder: object = None) -> dict[str, str]:
    """Returns the title of each lesson, by its id. `folder` has further lessons."""
    return _titles("lessons", folder)


def exercises(folder: object = None) -> dict[str, str]:
    """Returns the title of each exercise, by its id."""
    return _titles("exercises", folder)


def _titles(command: str, folder: object) -> dict[str, str]:
    listing: list[dict[str, Any]] = _program.call_for_json([command, *option_words({"lessons": folder})])
    return {each["id"]: each["title"] for each in listing}


def _words_for(source: Source, cell: Cell) -> list[str]:
    # No CUDA code is one line that ends as a file's name does.
    if isinstance(source, str) and source.endswith(".cu") and "\n" not in source:
        source = Path(source)
    if isinstance(source, os.PathLike):
        return [str(Path(source).absolute())]
    return cell.words_for_source(source if isinstance(source, str) else "\n".join(source))
