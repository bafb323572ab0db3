"""Calls the warpwalk program that the wheel has inside it."""

from __future__ import annotations

import codecs
import contextlib
import json
import os
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from ._errors import Error, RunTimeoutError

PACKAGE = Path(__file__).parent
PROGRAM = PACKAGE / "bin" / "warpwalk"


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Returns the program's environment. It looks for NVIDIA's wheels in Python's folders of packages."""
    folders = [folder for folder in sys.path if Path(folder).is_absolute()]
    return {**os.environ, "WARPWALK_PYTHON_PATH": os.pathsep.join(folders), **(extra or {})}


def call(
    words: Sequence[str | Path],
    on_output: Callable[[str], object],
    variables: Mapping[str, str] | None = None,
    stdin: str = "",
    timeout: float | None = None,
) -> None:
    """Runs a command to its end, and passes on what it prints. An interrupt ends it, and all that it has started."""
    # A killed command cannot delete its own temporary files.
    with (
        tempfile.TemporaryDirectory(prefix="warpwalk-") as scratch,
        Path(scratch, "complaint").open("w+b") as complaint,
    ):
        Path(scratch, "input").write_bytes(stdin.encode())
        with Path(scratch, "input").open("rb") as given:
            process = subprocess.Popen(
                [PROGRAM, *words],
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=complaint,
                env=environment({"TMPDIR": scratch, **(variables or {})}),
                start_new_session=True,
            )

        with process:
            try:
                assert process.stdout is not None
                for text in codecs.iterdecode(_pieces_of(process.stdout, timeout), "utf-8", "replace"):
                    on_output(text)
                process.wait()
            except BaseException:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                raise

        if process.returncode != 0:
            complaint.seek(0)
            message = complaint.read().decode(errors="replace").removeprefix("warpwalk: ").strip()
            raise Error(message or f"the warpwalk program ended unexpectedly, with status {process.returncode}")


def _pieces_of(stream: IO[bytes], timeout: float | None) -> Iterator[bytes]:
    start = time.monotonic()
    waiter = select.poll()
    waiter.register(stream, select.POLLIN)
    while True:
        milliseconds_left = None if timeout is None else 1000 * (start + timeout - time.monotonic())
        if (milliseconds_left is not None and milliseconds_left <= 0) or not waiter.poll(milliseconds_left):
            raise RunTimeoutError(f"the run was stopped after {timeout} seconds")
        piece = os.read(stream.fileno(), 1 << 16)
        if not piece:
            return
        yield piece


def call_for_json(words: Sequence[str]) -> Any:
    pieces: list[str] = []
    call([*words, "--json"], pieces.append)
    return json.loads("".join(pieces))


class Relay:
    """The process that does the work of a notebook's viewers. It ends when this one does."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        self._variables = variables
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, question: Mapping[str, Any]) -> Any:
        with self._lock:
            # A process that is left in the middle of an answer would give the rest to the next question.
            process, self._process = self._process, None
            if process is None or process.poll() is not None:
                process = subprocess.Popen(
                    [PROGRAM, "cell-relay"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    env=environment(self._variables),
                    start_new_session=True,
                )

            assert process.stdin is not None and process.stdout is not None
            try:
                process.stdin.write(json.dumps(question).encode() + b"\n")
                process.stdin.flush()
                answer = json.loads(process.stdout.readline())
            except (OSError, ValueError, KeyboardInterrupt):
                process.kill()
                process.communicate()
                return {"error": "the run was interrupted. Run it again"}

            self._process = process
            return answer
