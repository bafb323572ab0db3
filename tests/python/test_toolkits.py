"""Which compiler the wheel takes, on machines that have a toolkit of another version, parts of one, or none."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

TOOLKIT = Path(os.environ["CUDA_HOME"])
TARGET = TOOLKIT / "targets/x86_64-linux"
WITHOUT_TOOLKITS = [TOOLKIT / "bin/bwrap", "--dev-bind", "/", "/", "--tmpfs", "/usr/local"]
INSTALL = 'pip install "warpwalk[cuda]"'

pytestmark = pytest.mark.skipif(
    subprocess.run([*WITHOUT_TOOLKITS, "true"]).returncode != 0, reason="bubblewrap cannot make a namespace here"
)


def warpwalk_says(*words, **variables):
    """Runs the command with only the toolkits that `variables` name, and the wheels below the current folder."""
    sites = os.pathsep.join([os.environ["PYTHONPATH"], *map(str, sorted(Path.cwd().glob("site*")))])
    environment = {"PYTHONPATH": sites, "XDG_CACHE_HOME": str(Path.cwd()), **variables}
    command = [*WITHOUT_TOOLKITS, sys.executable, "-B", "-m", "warpwalk", *words]
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout


def empty_toolkit(version):
    """Makes the names of a toolkit's files, which is all that choosing one looks at."""
    root = Path.cwd() / f"cuda-{version}"
    for name in (f"lib64/libnvrtc-builtins.so.{version}", "bin/nvcc"):
        (root / name).parent.mkdir(parents=True)
        (root / name).touch()
    return str(root)


def install_nvrtc_wheel():
    folder = Path("site/nvidia/cu13")
    (folder / "lib").mkdir(parents=True)
    (folder / "include").symlink_to(TARGET / "include")
    for name in ("libnvrtc.so.13", "libnvrtc-builtins.so.13.0"):
        (folder / "lib" / name).symlink_to(TARGET / "lib" / name)


def install_nvcc_wheel(version):
    Path("site-of-user/nvidia/cu13/bin").mkdir(parents=True)
    Path("site-of-user/nvidia/cu13/bin/nvcc").touch()
    for name in ("nvidia_cuda_nvcc", "nvidia_nvvm"):
        Path(f"site-of-user/{name}-{version}.dist-info").mkdir()


def test_with_none_it_says_what_to_install():
    assert f"no CUDA compiler was found. Install NVIDIA's wheels of CUDA 13.0 with: {INSTALL}" in warpwalk_says(
        "doctor"
    )
    assert INSTALL in warpwalk_says("check", "grid-stride")
    assert "grid-stride" in warpwalk_says("lessons")


def test_cuda_12_is_named_and_passed_over():
    old = empty_toolkit("12.8")
    said = warpwalk_says("check", "grid-stride", CUDA_HOME=old)
    assert f"the CUDA Toolkit in {old} has version 12.8" in said
    assert INSTALL in said

    install_nvrtc_wheel()
    assert "No mistakes found" in warpwalk_says("check", "grid-stride", CUDA_HOME=old)


def test_a_whole_toolkit_goes_first_and_then_the_oldest():
    install_nvrtc_wheel()
    newer = empty_toolkit("13.1")
    assert "NVRTC 13.1" in warpwalk_says("doctor", CUDA_HOME=newer)

    install_nvcc_wheel("13.0.88")
    assert "site-of-user/nvidia/cu13/bin/nvcc" in warpwalk_says("doctor", CUDA_HOME=newer)
    assert f"{TOOLKIT}/bin/nvcc" in warpwalk_says("doctor", CUDA_HOME=str(TOOLKIT))


def test_an_nvcc_of_another_version_is_not_used():
    install_nvrtc_wheel()
    install_nvcc_wheel("13.2.86")
    Path("main.cu").write_text("int main() {}")
    said = warpwalk_says("check", "main.cu")
    assert "main.cu has host code or headers that need nvcc, and only NVRTC 13.0 was found" in said
    assert INSTALL in said


def test_nvrtc_alone_assembles_as_ptxas_does():
    install_nvrtc_wheel()
    Path("tile.cu").write_text(
        "__global__ void tile(float* out) { __shared__ float s[SIZE];"
        "s[threadIdx.x] = 1; out[threadIdx.x] = s[threadIdx.x]; }"
    )
    words = ["check", "tile.cu", "--card=T4", "--json", "--device=cpu"]
    alone = warpwalk_says(*words, "-DSIZE=100")
    assert '"static_shared_bytes":400' in alone
    assert alone == warpwalk_says(
        *words, "-DSIZE=100", CUDA_HOME=str(TOOLKIT), XDG_CACHE_HOME=str(Path.cwd() / "other")
    )
    assert "too much shared data" in warpwalk_says(*words, "-DSIZE=100000")


def test_the_driver_is_judged_by_the_compiler_in_use():
    """The fake driver has every function, and says that it is for CUDA 13.0."""
    header = (Path(__file__).parents[2] / "app/gpu/driver.hpp").read_text()
    names = set(re.findall(r"X\((cu\w+)\)", header)) - {"cuDriverGetVersion"}
    functions = [f"int {name}{end}() {{ return 1; }}" for name in names for end in ("", "_v2")]
    Path("driver.c").write_text("\n".join([*functions, "int cuDriverGetVersion(int* v) { *v = 13000; return 0; }"]))
    subprocess.run([TOOLKIT / "bin/gcc", "-shared", "-fPIC", "driver.c", "-o", "libcuda.so.1"], check=True)

    said = warpwalk_says("doctor", CUDA_HOME=empty_toolkit("13.1"), LD_LIBRARY_PATH=str(Path.cwd()))
    assert "the NVIDIA driver supports CUDA 13.0, and the compiler is of CUDA 13.1. Install" in said
