"""Arrays that go into a kernel, and come out."""

import numpy as np
import pytest
import warpwalk


def twice(cuda_type="float"):
    return f"""#include <cuda_bf16.h>
#include <cuda_fp16.h>
__global__ void twice(const {cuda_type}* in, {cuda_type}* out, int n) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[i] + in[i];
}}"""


TWICE = twice().split("\n", 2)[2]
RAMP = np.arange(24, dtype=np.float32)


@pytest.mark.parametrize(
    ("cuda_type", "dtype"),
    [
        ("float", np.float32),
        ("double", np.float64),
        ("int", np.int32),
        ("unsigned char", np.uint8),
        ("long long", np.int64),
        ("__half", np.float16),
        ("__nv_bfloat16", np.float32),
    ],
)
def test_types_are_kept(cuda_type, dtype):
    given = RAMP.astype(dtype)
    run = warpwalk.run(twice(cuda_type), grid=6, block=4, args={"in": given, "n": 24})
    assert run.ok
    np.testing.assert_array_equal(run["out"], given + given, strict=True)
    np.testing.assert_array_equal(run["in"], given, strict=True)


@pytest.mark.parametrize(
    "given",
    [RAMP.reshape(4, 6), RAMP.reshape(1, 24), RAMP.reshape(2, 2, 2, 3), RAMP.reshape(4, 6).T, RAMP[::-2], RAMP[:1]],
)
def test_shapes_are_kept(given):
    run = warpwalk.run(TWICE, args={"in": given, "n": given.size})
    np.testing.assert_array_equal(run["out"], 2 * given, strict=True)


def test_numbers_lose_nothing():
    source = "__global__ void put(double* x, long long* k, double a, long long b, bool c) { *x = a; *k = b + c; }"
    run = warpwalk.run(source, grid=1, block=1, args={"a": 0.1, "b": np.int64(2**60 + 1), "c": True})
    assert (run["x"].item(), run["k"].item()) == (0.1, 2**60 + 2)
    assert np.signbit(warpwalk.run(source, grid=1, block=1, args={"a": -0.0})["x"].item())
    assert sorted(run) == ["k", "x"]


def test_a_list_takes_the_type_of_its_buffer():
    assert warpwalk.run(TWICE, args={"in": [1, 2.5, 3]})["out"].tolist() == [2, 5, 6]


def test_a_tensor_is_detached_and_fetched():
    class Tensor:
        dtype = "torch.float32"

        def __init__(self, *done):
            self.done = done

        def detach(self):
            return Tensor(*self.done, "detach")

        def cpu(self):
            return Tensor(*self.done, "cpu")

        def __array__(self, dtype=None, copy=None):
            assert self.done == ("detach", "cpu")
            return RAMP

    assert warpwalk.run(TWICE, args={"in": Tensor()}, expected=2 * RAMP).ok


def test_structs_are_structured_arrays():
    source = """struct Body { float x; int hits; };
    __global__ void move(Body* bodies, float2* ends) {
      Body& body = bodies[threadIdx.x];
      body.x += 0.5f; body.hits += 1; ends[threadIdx.x] = {body.x, -body.x};
    }"""
    bodies = np.array([(1, 7), (2, 2**24 + 1)], dtype=[("x", "f4"), ("hits", "i4")])
    run = warpwalk.run(source, grid=1, block=2, args={"bodies": bodies})
    assert run["bodies"].dtype == bodies.dtype
    assert run["bodies"].tolist() == [(1.5, 8), (2.5, 2**24 + 2)]
    assert run["ends"].tolist() == [[1.5, -1.5], [2.5, -2.5]]


def test_expected_values_give_a_map_of_the_wrong_elements():
    matrix = RAMP.reshape(4, 6)
    expected = 2 * matrix.astype(np.float64)
    assert warpwalk.run(TWICE, args={"in": matrix}, expected=expected).ok

    expected[2, 3] = 0
    for given in (expected, {"out": expected}):
        run = warpwalk.run(TWICE, args={"in": matrix}, expected=given)
        assert not run.ok
        assert not run
        assert run.findings[0].kind == "wrong-result"
        assert np.argwhere(run.wrong["out"]).tolist() == [[2, 3]]


def test_expected_values_need_a_name_if_there_are_two_results():
    source = "__global__ void both(float* a, float* b) { a[threadIdx.x] = 1; b[threadIdx.x] = threadIdx.x; }"
    with pytest.raises(warpwalk.ArgumentNameError, match="need the name of their buffer; there are a and b"):
        warpwalk.run(source, grid=1, block=24, expected=RAMP)
    assert warpwalk.run(source, grid=1, block=24, expected={"b": RAMP}).ok


def elementwise(statement, cuda_type="float"):
    return f"""#include <cuda_fp16.h>
    __global__ void apply({cuda_type}* a, {cuda_type}* out, int n) {{
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) {{ {statement} }}
    }}"""


NORMAL = np.random.default_rng(0).normal(size=100).astype(np.float32)


@pytest.mark.parametrize("as_solve", [False, True])
@pytest.mark.parametrize(
    ("cuda_type", "given", "factor"), [("__half", NORMAL.astype("f2"), 1.3), ("float", NORMAL, 1.0005)]
)
def test_a_mistake_in_every_element_is_not_taken_for_rounding(cuda_type, given, factor, as_solve):
    source = elementwise(f"out[i] = {factor}f * float(a[i]);", cuda_type)
    if as_solve:
        source += f"void solve({cuda_type}* a, {cuda_type}* out, int n) {{ apply<<<(n + 31) / 32, 32>>>(a, out, n); }}"
    assert not warpwalk.run(source, args={"a": given}, expected=given).ok
    assert warpwalk.run(source, args={"a": given}, expected=factor * given.astype(float)).ok
    assert warpwalk.run(source, args={"a": given}, expected=given, rtol=2 * (factor - 1)).ok


def test_a_tolerance_replaces_the_judgement():
    source = elementwise("out[i] = a[i] * 0.1f;")
    exact = NORMAL.astype(float) * 0.1
    assert warpwalk.run(source, args={"a": NORMAL}, expected=exact).ok
    assert not warpwalk.run(source, args={"a": NORMAL}, expected=exact, rtol=0).ok
    assert warpwalk.run(source, args={"a": NORMAL}, expected=exact + 0.5, atol=0.6).ok


def test_a_sum_whose_terms_cancel_is_right():
    terms = NORMAL - NORMAL.mean()
    run = warpwalk.run(elementwise("atomicAdd(out, a[i]);"), args={"a": terms}, expected=terms.sum(dtype=float))
    assert run.ok


@pytest.mark.parametrize("statement", ["", "a[i] += 10;"])
@pytest.mark.parametrize("more", [{}, {"out": RAMP * 0}])
def test_a_kernel_that_does_not_write_its_result_fails(statement, more):
    run = warpwalk.run(elementwise(statement), grid=1, block=32, args={"a": RAMP, "n": 24, **more}, expected=RAMP + 10)
    assert not run.ok
    assert any(each.severity == "error" and " out" in each.message for each in run.findings)


def test_a_solve_that_writes_into_its_input_fails():
    source = elementwise("a[i] += 10;") + "void solve(float* a, float* out, int n) { apply<<<1, 32>>>(a, out, n); }"
    run = warpwalk.run(source, args={"a": RAMP, "out": RAMP * 0, "n": 24}, expected=RAMP + 10)
    assert not run.ok
    assert "thread wrote out" in run.findings[0].message


def test_a_solve_that_launches_nothing_fails():
    source = TWICE + "void solve(const float* x, float* y, int n) {}"
    assert not warpwalk.run(source, args={"x": RAMP}, expected={"y": RAMP}).ok


def test_bytes_are_text():
    source = "__global__ void shout(char* text) { text[threadIdx.x] -= 32; }"
    assert warpwalk.run(source, grid=np.ceil(0.5), block=5, args={"text": b"hello"})["text"].tobytes() == b"HELLO"


@pytest.mark.parametrize(
    ("keywords", "kind", "words"),
    [
        ({"args": {"in": RAMP.astype(float)}}, TypeError, "in holds float.*dtype float32, and not float64"),
        ({"args": {"in": RAMP.astype(complex)}}, TypeError, "in has the dtype complex128"),
        ({"args": {"in": ["a"]}}, TypeError, "in has the dtype <U1"),
        ({"args": {"in": None}}, TypeError, "in has the dtype object"),
        ({"args": {"n": 2.5}}, TypeError, "n = 2.5 does not fit its type, int"),
        ({"args": {"n": RAMP}}, warpwalk.ShapeError, "n is one number"),
        ({"args": {"in": RAMP[:0]}}, warpwalk.ShapeError, r"in has the shape \(0,\)"),
        ({"args": {"in": [[1, 2], [3]]}}, warpwalk.ShapeError, "in is no array"),
        ({"args": {"in": RAMP}, "expected": RAMP[:7]}, warpwalk.ShapeError, "has 7 values, and out has 24"),
        ({"args": {"in": RAMP}, "expected": RAMP[:1]}, warpwalk.ShapeError, "has 1 value, and out has 24"),
        (
            {"args": {"in": RAMP, "out": RAMP.reshape(4, 6)}, "expected": {"out": RAMP.reshape(6, 4)}},
            warpwalk.ShapeError,
            r"out has the shape \(4, 6\), and its expected values have \(6, 4\)",
        ),
        ({"args": {"input": RAMP}}, warpwalk.ArgumentNameError, "named 'input'; it has in, out and n"),
        ({"args": {"../in": RAMP}}, warpwalk.ArgumentNameError, "'../in' is not the name"),
        ({"expected": {"result": RAMP}}, warpwalk.ArgumentNameError, "'result', which is no buffer"),
        ({"blocks": 4}, warpwalk.Error, "A launch takes --grid and --block"),
        ({"blok": 4}, warpwalk.Error, "--blok=4"),
    ],
)
def test_a_wrong_argument_is_named(keywords, kind, words):
    with pytest.raises(kind, match=words):
        warpwalk.run(TWICE, **keywords)


def test_an_unknown_buffer_is_named():
    with pytest.raises(KeyError, match="no buffer named 'result'; it has in, out"):
        warpwalk.run(TWICE)["result"]


@pytest.mark.parametrize("needs_nvcc", ["", "__device__ int least(int a) { return std::min(a, 3); }"])
def test_the_sources_of_load_inline_run_as_they_are(needs_nvcc):
    pieces = [
        needs_nvcc,
        """__global__ void square(const at::Half* in, float* out, int n) {
             int i = blockIdx.x * blockDim.x + threadIdx.x;
             if (i < n) out[i] = in[i] * in[i];
           }""",
        """torch::Tensor squared(torch::Tensor x) {
             auto y = torch::empty_like(x, torch::kFloat);
             square<<<(x.numel() + 63) / 64, 64>>>(x.data_ptr<at::Half>(), y.data_ptr<float>(), x.numel());
             return y;
           }""",
    ]
    run = warpwalk.run(pieces, args={"in": RAMP.astype(np.float16)}, expected=RAMP**2)
    assert run.ok
    assert run.report["verdict"] == "incomplete"
    assert run.report["launches"][0]["block"] == [64, 1, 1]


def test_a_solve_takes_arrays():
    source = TWICE + '\nextern "C" void solve(const float* x, float* y, int n) { twice<<<(n + 7) / 8, 8>>>(x, y, n); }'
    run = warpwalk.run(source, args={"x": RAMP}, expected=2 * RAMP)
    assert run.ok
    np.testing.assert_array_equal(run["y"], 2 * RAMP, strict=True)


def test_a_program_gives_its_buffers_after_the_last_repeat(capsys):
    source = """#include <cstdio>
    #include <cstdlib>
    __global__ void add(int* sums) { sums[threadIdx.x] += threadIdx.x; }
    int main(int, char** argv) {
      int* sums; int host[4]; char word[9];
      cudaMalloc(&sums, 16); cudaMemset(sums, 0, 16);
      for (int i = 0; i < atoi(argv[1]); ++i) add<<<1, 4>>>(sums);
      cudaMemcpy(host, sums, 16, cudaMemcpyDeviceToHost); cudaFree(sums);
      if (scanf("%8s", word) == 1) printf("%s %d\\n", word, host[3]);
    }"""
    run = warpwalk.run(source, argv=[5], stdin="sum", expected=[0, 5, 10, 16])
    assert run.output == capsys.readouterr().out == "sum 15\n"
    assert run["sums"].tolist() == [0, 5, 10, 15]
    assert run.wrong["sums"].tolist() == [False, False, False, True]
