"""Shows a run in a notebook: the viewer, a picture for when there is no kernel, and the findings."""

from __future__ import annotations

import base64
import functools
import struct
import sys
from collections import deque
from collections.abc import Mapping
from importlib import metadata
from typing import TYPE_CHECKING, Any

import anywidget
import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import display

from . import _program

if TYPE_CHECKING:
    from ._run import Cell

# A viewer keeps its run's files, and a notebook does not say when a cell's output is gone.
MOST_VIEWERS = 100
MOST_BYTES_OF_VIEWERS = 1 << 30
# The picture has this many pixels for each of the page's.
PICTURE_DENSITY = 1.5


@functools.cache
def _relay_with(variables: frozenset[tuple[str, str]]) -> _program.Relay:
    return _program.Relay(dict(variables))


class Viewer(anywidget.AnyWidget):
    """Passes the questions of a page to the relay. They are no part of its state, so no notebook stores the answers."""

    _esm = (_program.PACKAGE / "widget.js").read_text(encoding="utf-8")

    viewer_version = traitlets.Unicode(metadata.version("warpwalk")).tag(sync=True)
    height = traitlets.Int().tag(sync=True)
    # The page knows the picture by the end of its base64, and hides it once the viewer runs.
    picture_end = traitlets.Unicode().tag(sync=True)

    def __init__(self, cell: Cell, relay: _program.Relay, height: int, picture_end: str) -> None:
        super().__init__(height=height, picture_end=picture_end)
        self._cell: Cell | None = cell
        self._relay = relay
        self.size_in_bytes = cell.size_in_bytes()
        self.on_msg(self._answer)

    def __repr__(self) -> str:
        """A notebook stores this, for readers that have no widgets."""
        return "Run this cell to step through it."

    def let_go(self) -> None:
        """Lets the run's files be deleted. The page can still play what it has."""
        self._cell = None

    def _answer(self, _widget: object, content: Mapping[str, Any], _buffers: object) -> None:
        if self._cell is None:
            answer = {"error": "newer viewers have taken this one's place. Run this cell again"}
        else:
            answer = self._relay.ask({**content["question"], "folder": str(self._cell.folder)})
        self.send({"id": content["id"], "answer": answer})


_viewers: deque[Viewer] = deque()


def _let_oldest_go() -> None:
    while len(_viewers) > 1 and (
        len(_viewers) > MOST_VIEWERS or sum(each.size_in_bytes for each in _viewers) > MOST_BYTES_OF_VIEWERS
    ):
        _viewers.popleft().let_go()


def show(cell: Cell, variables: Mapping[str, str], text: str, height: int) -> None:
    # IPython in a terminal can show only text.
    if hasattr(get_ipython(), "kernel"):
        picture_file = cell.folder / "picture.png"
        if not (cell.folder / "bundle.bin").exists():
            _program.call(["cell-view", cell.folder], sys.stdout.write, variables)
        picture = picture_file.read_bytes()
        encoded = base64.b64encode(picture).decode()

        _viewers.append(Viewer(cell, _relay_with(frozenset(variables.items())), height, encoded[-48:-4]))
        _let_oldest_go()
        display(_viewers[-1])

        (width,) = struct.unpack_from(">I", picture, 16)
        display(
            {"image/png": encoded, "text/plain": "A picture of the run"},
            metadata={"image/png": {"width": round(width / PICTURE_DENSITY)}},
            raw=True,
        )
    print(text, end="")
