"""Usage: judge.py WARPWALK FOLDER CARD. Compares the estimates for a folder's launches with the times in CARD.txt.

It prints each launch, and then the figures that docs/time.md lists. Start it as ./run bench estimates.
"""

import itertools
import json
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# Two launches of one job must be put in the right order if one takes this many times as long.
TELLING_RATIO = 1.5
# A recommended launch is good if it takes at most this many times as long as the best.
GOOD_RATIO = 1.1
# Any other card must be the one in this computer.
BUILT_IN_CARDS = {"T4", "A100", "RTX 4090", "H100", "H200"}


@dataclass(frozen=True)
class Launch:
    job: str
    sweep: str
    options: str
    measured: float
    estimated: float
    bound: str

    @property
    def ratio(self) -> float:
        return self.estimated / self.measured


def estimate(warpwalk: Path, folder: Path, card: str, row: str, measured: str) -> Launch:
    job, sweep, options = row.split("\t")
    command = [
        str(warpwalk),
        "estimate",
        *options.split(),
        "--card",
        card if card in BUILT_IN_CARDS else "this",
        "--json",
    ]
    report = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout)
    made = report["launches"][0]["estimate"]
    return Launch(job, sweep, options, float(measured), made["milliseconds"], made["bound"])


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.1%})"


def print_figures(launches: list[Launch]) -> None:
    kernels = {tuple(launch.options.split()[:3]) for launch in launches}
    print(f"{len(launches)} launches of {len(kernels)} kernels")
    print(f"median error: {statistics.median(abs(launch.ratio - 1) for launch in launches):.1%}")
    print(f"within a factor of 2: {share([0.5 <= launch.ratio <= 2 for launch in launches])}")

    ordered = [
        slow.estimated > fast.estimated
        for slow, fast in itertools.permutations(launches, 2)
        if slow.job == fast.job and slow.measured >= TELLING_RATIO * fast.measured
    ]
    print(f"pairs in the right order: {share(ordered)}")

    good: list[bool] = []
    for name in sorted({launch.sweep for launch in launches} - {"-"}):
        points = [launch for launch in launches if launch.sweep == name]
        recommended = min(points, key=lambda point: point.estimated)
        loss = recommended.measured / min(point.measured for point in points)
        good.append(loss <= GOOD_RATIO)
        if not good[-1]:
            print(f"  the sweep {name} recommends a launch that takes {loss:.2f} times as long as the best")
    print(f"sweeps with a good recommendation: {share(good)}")


def main(warpwalk: Path, folder: Path, card: str) -> None:
    rows = (folder / "launches.tsv").read_text().splitlines()[1:]
    times = (folder / f"{card}.txt").read_text().splitlines()
    with ThreadPoolExecutor(max_workers=2) as pool:
        launches = list(pool.map(lambda pair: estimate(warpwalk, folder, card, *pair), zip(rows, times, strict=True)))

    for launch in launches:
        shown = " ".join(launch.options.split()[2:7:2])
        print(f"{launch.job:24} {shown:44} {launch.measured:9.4f} ms {launch.ratio:5.2f} {launch.bound}")
    print_figures(launches)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), sys.argv[3])
