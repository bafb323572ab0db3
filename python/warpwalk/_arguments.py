"""Turns Python's values into the program's options and files."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import recfunctions
from numpy.typing import NDArray

from ._errors import ArgumentNameError, DtypeError, ShapeError


def array_of(name: str, value: Any) -> NDArray[Any]:
    """Converts whatever NumPy can, and also a tensor that is on a GPU or has a gradient."""
    if isinstance(value, bytes | bytearray):
        value = np.frombuffer(value, np.uint8)
    elif hasattr(value, "detach"):
        value = value.detach().cpu()
        # NumPy has no bfloat16, but each is exactly a float32.
        value = value.float() if str(value.dtype) == "torch.bfloat16" else value
    elif hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):
        value = value.get()

    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ShapeError(f"{name} is no array: {error}") from error

    if array.dtype.name == "bfloat16":
        array = array.astype(np.float32)
    if array.dtype.names is None and (array.dtype.kind not in "biuf" or array.dtype.itemsize > 8):
        raise DtypeError(
            f"{name} has the dtype {array.dtype}, and a kernel takes bool, integers and floats of up to 64 bits"
        )
    if array.size == 0:
        raise ShapeError(f"{name} has the shape {array.shape}, and so has no elements")
    return array


def _word_of(value: object) -> str:
    """A size may come from `numpy.ceil`, which gives a float."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def option_words(options: Mapping[str, object]) -> list[str]:
    """Gives `block=(16, 16)` as `--block=16,16`. A list repeats its option, and True is a flag."""
    words: list[str] = []
    for name, value in options.items():
        flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
        is_extent = name in ("grid", "block", "keep_block")
        for each in value if isinstance(value, list) and not is_extent else [value]:
            if each is True:
                words.append(flag)
            elif each is not None and each is not False:
                text = ",".join(map(_word_of, each if isinstance(each, tuple | list) else [each]))
                words += [flag, text] if len(name) == 1 else [f"{flag}={text}"]
    return words


class Arguments:
    """The options that give a run its values. The arrays are written into `folder`."""

    def __init__(self, folder: Path) -> None:
        self.words: list[str] = []
        self.layouts: dict[str, tuple[tuple[int, ...], np.dtype[Any]]] = {}
        """The shape and the dtype of each array that was given, by its name."""
        self._folder = folder

    def add_values(self, values: Mapping[str, object]) -> None:
        for name, value in values.items():
            self.words.append(f"--set={name}={self._text_of(name, value, name, must_match=True)}")

    def add_expected(self, expected: object, rtol: float | None, atol: float | None) -> None:
        """A lone array goes under the name "", which the program takes for its only result."""
        tolerances = {"rtol": rtol, "atol": atol}
        suffix = "".join(f":{kind}={float(size)}" for kind, size in tolerances.items() if size is not None)
        by_name: Mapping[str, object] = expected if isinstance(expected, Mapping) else {"": expected}
        for name, value in by_name.items():
            label = f"expected-{name}".rstrip("-")
            # Only a file can have tolerances.
            is_number = not isinstance(value, str | os.PathLike) and array_of(label, value).ndim == 0
            text = self._text_of(name, [value] if is_number and suffix else value, label, must_match=False)
            self.words.append(f"--expect={name}={text}{suffix}")

    def _text_of(self, name: str, value: object, label: str, must_match: bool) -> str:
        """With `must_match`, the program refuses an array of another dtype. A list has none, so it is converted."""
        if isinstance(value, str):
            return value
        if isinstance(value, os.PathLike):
            return f"@{os.fspath(value)}"
        if not name.replace(".", "_").replace("::", "_").isidentifier() and name != "":
            raise ArgumentNameError(f"{name!r} is not the name of a parameter or a buffer")

        array = array_of(label, value)
        if array.ndim == 0 and array.dtype.names is None:
            return str(int(array) if array.dtype == np.bool_ else array.item())

        shape, _ = self.layouts.setdefault(name, (array.shape, array.dtype))
        if shape != array.shape and len(shape) == array.ndim:
            raise ShapeError(f"{name} has the shape {shape}, and its expected values have {array.shape}")

        path = self._folder / f"{label}.npy"
        is_struct = array.dtype.names is not None
        np.save(path, recfunctions.structured_to_unstructured(array) if is_struct else array)
        has_dtype = not isinstance(value, Sequence) and not is_struct
        return f"@{path}:same-type" if must_match and has_dtype else f"@{path}"
