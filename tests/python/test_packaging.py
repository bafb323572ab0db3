"""The wheel's file, and the program inside it."""

import re
import subprocess
from importlib import metadata
from pathlib import Path

import warpwalk

PACKAGE = Path(warpwalk.__file__).parent
(WHEEL,) = (PACKAGE.parents[1] / "dist").iterdir()


def output_of(*words):
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def test_it_is_small_and_for_any_python():
    assert WHEEL.stat().st_size < 25_000_000
    assert WHEEL.name.endswith("-py3-none-manylinux_2_28_x86_64.whl")
    assert metadata.metadata("warpwalk")["Requires-Python"] == ">=3.10"
    assert (PACKAGE / "widget.js").stat().st_size < 5000


def test_it_takes_only_an_old_glibc_from_the_system():
    libraries = re.findall(r"(\S+) => (\S+)", output_of("ldd", PACKAGE / "bin/warpwalk"))
    foreign = {name for name, path in libraries if PACKAGE not in Path(path).resolve().parents}
    assert foreign <= {"libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"}

    for file in [PACKAGE / "bin/warpwalk", *(PACKAGE / "lib").iterdir()]:
        versions = re.findall(rb"\0GLIBC_2\.(\d+)", file.read_bytes())
        assert max(map(int, versions)) <= 28, file


def test_every_one_of_nvidias_wheels_is_pinned_to_cuda_13_0():
    pins = [each.split(";")[0] for each in metadata.requires("warpwalk") if "cuda'" in each]
    assert "nvidia-cuda-nvcc==13.0.*" in pins
    assert [each for each in pins if not each.endswith("==13.0.*")] == ["nvidia-curand==10.4.0.*"]


def test_it_has_the_command():
    assert "grid-stride" in output_of(PACKAGE.parent / "bin/warpwalk", "lessons")
