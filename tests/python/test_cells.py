"""The magic, the verdict, the course, and what a run leaves behind."""

import gc
import tempfile
from pathlib import Path

import pytest
import warpwalk
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

FILL = "__global__ void fill(int* out) {\n  out[threadIdx.x] = 1;\n}\n"
RACE = "__global__ void race(int* total) { *total += 1 + threadIdx.x; }\n"
BUMP = """__global__ void bump(int* data, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) data[i] += 1;
}"""


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    made = InteractiveShell.instance()
    made.run_line_magic("reload_ext", "warpwalk")
    return made


def test_the_magic_takes_options_and_counts_lines_as_the_editor_does(shell):
    shell.user_ns["size"] = 3
    run = shell.run_cell_magic("warpwalk", "--grid 1 --block 4 --shape out={size}", FILL)
    assert [(each.kind, each.lines) for each in run.findings if each.severity == "error"] == [("out-of-bounds", [3])]
    assert shell.user_ns["warpwalk"] is warpwalk


def test_the_magic_takes_files_and_finds_headers_in_the_current_folder(shell):
    Path("my values.csv").write_text("4,5,6\n")
    Path("step.h").write_text("#define STEP 10\n")
    source = '#include "step.h"\n__global__ void add(int* data) { data[threadIdx.x] += STEP; }'
    run = shell.run_cell_magic("warpwalk", "--grid 1 --block 3 --set 'data=@my values.csv'", source)
    assert run["data"].tolist() == [14, 15, 16]

    Path("fill.cu").write_text(FILL)
    assert shell.run_line_magic("warpwalk", "fill.cu --grid 1 --block 2")["out"].tolist() == [1, 1]
    assert warpwalk.run("fill.cu").ok


def test_the_magic_says_what_is_wrong(shell, capsys):
    with pytest.raises(UsageError, match="--blok"):
        shell.run_cell_magic("warpwalk", "--blok=4", FILL)
    with pytest.raises(UsageError, match="cannot be read"):
        shell.run_cell_magic("warpwalk", "--grid '1", FILL)
    with pytest.raises(warpwalk.CompileError, match=r"cell\.cu\(3\): error: identifier \"oot\" is undefined"):
        shell.run_cell_magic("warpwalk", "", FILL.replace("out[", "oot["))
    shell.run_line_magic("warpwalk", "--help")
    assert "--block" in capsys.readouterr().out


def test_a_terminal_gets_the_text(shell, capsys):
    shell.run_cell(f"%%warpwalk --grid 1 --block 32\n{FILL}")
    assert "No mistakes found" in capsys.readouterr().out


def test_every_kernel_counts():
    run = warpwalk.run(FILL + RACE)
    assert not run.ok
    assert "race" in [finding.kind for finding in run.findings]
    assert not warpwalk.run(FILL + RACE, grid=1, block=32).ok
    assert warpwalk.run(FILL + RACE, kernel="fill").ok


def test_a_warning_or_a_gap_is_not_ok():
    doubtful = warpwalk.run(FILL.replace("out[", "int unused = 0; out["))
    assert (doubtful.ok, doubtful.report["verdict"]) == (False, "warnings")

    slow = "__global__ void slow(int* out, int n) { for (int i = 0; i < n; ++i) out[0] = i; }"
    assert not warpwalk.run(slow, grid=1, block=1, args={"n": 10_000}, max_passes=100).ok


def test_lessons():
    assert "grid-stride" in warpwalk.lessons()
    run = warpwalk.lesson("grid-stride", args={"in": [1, 2, 3, 4, 5]}, grid=1)
    assert (run.ok, run["out"].tolist()) == (True, [15])
    with pytest.raises(warpwalk.Error, match="neither a lesson"):
        warpwalk.lesson("grid-strides")


def test_exercises_are_marked():
    task = warpwalk.exercise("ex-any-launch")
    assert not task.ok
    assert "%%warpwalk --exercise ex-any-launch\n__global__ void bump" in task.text
    assert warpwalk.exercise("ex-any-launch", BUMP).ok

    wrong = warpwalk.exercise("ex-any-launch", BUMP.replace(" * gridDim.x", ""), seed=1)
    assert not wrong.ok
    assert [case.passed for case in wrong.cases[:2]] == [False, True]
    assert wrong.findings[0].kind == wrong.cases[0].kind

    broken = warpwalk.exercise("ex-any-launch", "not CUDA")
    assert not broken.ok
    assert "does not compile" in broken.text
    assert not warpwalk.exercise("ex-any-launch", BUMP + "\0").ok
    for answer in (None, BUMP):
        with pytest.raises(warpwalk.Error, match="grid-stride is no exercise"):
            warpwalk.exercise("grid-stride", answer)


def test_a_missing_gpu_is_no_wrong_answer(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(warpwalk.Error, match="needs a usable GPU"):
        warpwalk.exercise("ex-any-launch", BUMP, device="gpu")


def test_a_timeout_stops_the_run():
    with pytest.raises(TimeoutError, match="stopped after 1 seconds"):
        warpwalk.run("#include <unistd.h>\nint main() { pause(); }", timeout=1)


def test_a_run_leaves_no_files():
    run = warpwalk.run(FILL)
    assert len(list(Path(tempfile.gettempdir()).iterdir())) == 1
    del run
    gc.collect()
    assert list(Path(tempfile.gettempdir()).iterdir()) == []
