"""How the benchmarks time a command, and the real window."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PROGRAMS: Path = Path(__file__).resolve().with_name("programs")


def measure(command: list[str], runs: int) -> tuple[float, float]:
    """The median seconds, and the peak MiB of its largest process."""
    seconds: list[float] = []
    peak = 0
    for _ in range(runs):
        start = time.perf_counter()
        child = subprocess.Popen(command, cwd=PROGRAMS, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds.append(time.perf_counter() - start)
        peak = max(peak, usage.ru_maxrss)
        if status != 0:
            sys.exit(f"{' '.join(command)} failed")
    return statistics.median(seconds), peak / 1024


def peer_of(name: str, device: str, scratch: str) -> list[str] | None:
    if device == "cpu":
        return (
            ["oclgrind-kernel", "--data-races", "--uninitialized", f"{name}.sim"]
            if shutil.which("oclgrind-kernel")
            else None
        )
    if not shutil.which("compute-sanitizer"):
        return None
    subprocess.run(
        ["nvcc", "-lineinfo", "-arch=native", PROGRAMS / f"{name}.cu", "-o", f"{scratch}/{name}"], check=True
    )
    return ["compute-sanitizer", "--tool", "racecheck", f"{scratch}/{name}"]


@contextmanager
def virtual_display() -> Iterator[dict[str, str]]:
    """Runs an X server, and gives the environment variables that lead to it."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x900x24", "-nolisten", "tcp", "-noreset"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert server.stdout is not None
    try:
        yield {"DISPLAY": ":" + server.stdout.readline().strip()}
    finally:
        server.terminate()


@contextmanager
def first_picture(command: list[str], variables: dict[str, str]) -> Iterator[tuple[int, float]]:
    """Opens the real window, and gives its process and the seconds until its title names a step of a picture."""
    start = time.perf_counter()
    window = subprocess.Popen(command, cwd=PROGRAMS, env=variables, stdin=subprocess.DEVNULL)
    try:
        while (
            subprocess.run(["xdotool", "search", "--name", " - step "], env=variables, capture_output=True).returncode
            != 0
        ):
            if window.poll() is not None or time.perf_counter() > start + 60:
                sys.exit("the window showed no picture")
            time.sleep(0.02)
        yield window.pid, time.perf_counter() - start
    finally:
        window.terminate()
        window.wait()
        time.sleep(0.2)


def has_window_tools() -> bool:
    found = shutil.which("Xvfb") is not None and shutil.which("xdotool") is not None
    if not found:
        print("the real window needs Xvfb and xdotool")
    return found
