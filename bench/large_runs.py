"""Homework at its real size, beside the release and on any number of cores."""

import os
import statistics
import subprocess
from pathlib import Path

from timing import PROGRAMS, first_picture, has_window_tools, measure, peer_of, virtual_display

RELEASE_COMMIT = "62bcd84"
SIZES: dict[str, int] = {"matmul": 1024, "reduce": 1 << 24, "saxpy": 1 << 24}


def release_program() -> Path:
    """Returns the release's warpwalk, which it builds the first time, unless WARPWALK_RELEASE names one."""
    if given := os.environ.get("WARPWALK_RELEASE"):
        return Path(given)

    root = PROGRAMS.parents[1]
    folder = root / "build/release"
    if not folder.exists():
        sources = subprocess.run(
            ["git", "archive", RELEASE_COMMIT], cwd=root, stdout=subprocess.PIPE, check=True
        ).stdout
        folder.mkdir()
        subprocess.run(["tar", "-x"], cwd=folder, input=sources, check=True)
        (folder / ".toolchain").symlink_to(root / ".toolchain")

    variables = os.environ | {"PATH": f"{root}/.toolchain/env/bin:{os.environ['PATH']}"}
    for command in (["cmake", "--preset", "default"], ["ninja", "-C", "build", "warpwalk"]):
        subprocess.run(command, cwd=folder, env=variables, stdout=subprocess.DEVNULL, check=True)
    return folder / "build/bin/warpwalk"


def check_command(warpwalk: Path, name: str, device: str) -> list[str]:
    """The command that checks a program at its large size. It has been compiled once this returns."""
    command = [str(warpwalk), "check", f"{name}.cu", "--device", device]
    measure(command, 1)
    return [*command, "--", str(SIZES[name])]


def measure_on_cpu(warpwalk: Path, release: Path) -> None:
    cores = sorted(os.sched_getaffinity(0))
    two_cores = ["taskset", "--cpu-list", ",".join(map(str, cores[:2]))]
    for name, size in SIZES.items():
        command = check_command(warpwalk, name, "cpu")
        seconds, memory = measure([*two_cores, *command], 5)
        print(f"check {name} at {size} on two cores: {seconds:.2f} s, {memory:.0f} MiB", flush=True)

        old, old_memory = measure([*two_cores, *check_command(release, name, "cpu")], 1 if name == "matmul" else 3)
        print(
            f"  {RELEASE_COMMIT}: {old:.2f} s, {old_memory:.0f} MiB, which is {old / seconds:.1f} times as long",
            flush=True,
        )
        if len(cores) > 2:
            on_all, all_memory = measure(command, 5)
            gain = f"which is {seconds / on_all:.1f} times as fast"
            print(f"  on {len(cores)} cores: {on_all:.2f} s, {all_memory:.0f} MiB, {gain}", flush=True)


def measure_on_gpu(warpwalk: Path, scratch: str) -> None:
    for name, size in SIZES.items():
        seconds, memory = measure(check_command(warpwalk, name, "gpu"), 1)
        print(f"check {name} at {size} on the GPU: {seconds:.2f} s, {memory:.0f} MiB", flush=True)
        if peer := peer_of(name, "gpu", scratch):
            print(f"  {peer[0]}: {measure([*peer, str(size)], 1)[0]:.2f} s", flush=True)


def measure_first_run(warpwalk: Path, label: str, scratch: str) -> None:
    command = [str(warpwalk), "check", "matmul.cu", "--device", "cpu"]
    times = [measure(["env", f"XDG_CACHE_HOME={scratch}/{label}{run}", *command], 1)[0] for run in range(5)]
    print(f"first run of a small program, compiling included, {label}: {statistics.median(times):.2f} s", flush=True)


def measure_first_picture(warpwalk: Path, scratch: str) -> None:
    if not has_window_tools():
        return
    times: list[float] = []
    with virtual_display() as display:
        variables = os.environ | display | {"XDG_STATE_HOME": scratch, "XDG_CONFIG_HOME": scratch}
        for _ in range(5):
            with first_picture([str(warpwalk), "matmul.cu", "--device", "cpu", "--", "4096"], variables) as (
                _window,
                seconds,
            ):
                times.append(seconds)
    print(f"start to first picture of matmul at 4096, once compiled: {statistics.median(times):.2f} s", flush=True)


def measure_large_runs(warpwalk: Path, device: str, scratch: str) -> None:
    if device == "gpu":
        measure_on_gpu(warpwalk, scratch)
        return

    release = release_program()
    measure_on_cpu(warpwalk, release)
    measure_first_run(warpwalk, "now", scratch)
    measure_first_run(release, RELEASE_COMMIT, scratch)
    measure_first_picture(warpwalk, scratch)
