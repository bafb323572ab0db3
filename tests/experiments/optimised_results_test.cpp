// What the optimised kernel computes. On a GPU these tests hold the interpreter's fusing to the hardware's.
#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

class OptimisedResults : public OnEachDevice {
 protected:
  /// Runs one thread with a = b = 1 + 2^-12, whose product is c + 2^-24, and is rounded to c.
  static Recording compute(const std::string& statements) {
    const std::string source = fmt::format(
        "__global__ void k(const float* in, float* out) {{ float a = in[0], b = in[1], c = in[2], d = in[3]; {} }}",
        statements);
    return runSource(source, {.device = device(),
                              .grid = "1",
                              .block = "1",
                              .settings = {{"in", "1.000244140625,1.000244140625,1.00048828125,1"}, {"out", "0,0"}}});
  }

  static std::string noteOf(const Recording& recording, FindingKind kind) {
    const auto note = std::ranges::find(recording.findings, kind, &Finding::kind);
    return note != recording.findings.end() ? note->text : "";
  }
};

TEST_P(OptimisedResults, AreFusedWhereTheAssemblerFuses) {
  const std::string lost = "gives 5.9604645e-08 for out[0], where the recording has 0.";
  for (const char* statements : {"out[0] = a * b - c;", "out[0] = a * b - c * d;", "out[0] = -c + a * b;",
                                 "float t = a * b; out[0] = t - c; out[1] = d - t;"}) {
    EXPECT_THAT(noteOf(compute(statements), FindingKind::OptimisedDiffers), HasSubstr(lost)) << statements;
  }
  EXPECT_THAT(noteOf(compute("out[0] = c - a * b;"), FindingKind::OptimisedDiffers), HasSubstr("gives -5.9604645e-08"));

  for (const char* statements : {"out[0] = __fmul_rn(a, b) - c;", "float t = a * b; out[0] = t - c; out[1] = t;",
                                 "out[0] = c * d - a * b;", "out[0] = a * d - c;"}) {
    EXPECT_THAT(kindsOf(compute(statements)), IsEmpty()) << statements;
  }
}

TEST_P(OptimisedResults, WarnAProgramThatComparesExactly) {
  const std::string source = R"(#include <cstdio>
__global__ void saxpy(const float* x, float* y) { y[threadIdx.x] += FACTOR * x[threadIdx.x]; }
int main() {
  float x[256], y[256], result[256], *dx, *dy;
  for (int i = 0; i < 256; ++i) x[i] = i * 0.37f, y[i] = i * 0.11f;
  cudaMalloc(&dx, sizeof(x));
  cudaMalloc(&dy, sizeof(y));
  cudaMemcpy(dx, x, sizeof(x), cudaMemcpyHostToDevice);
  cudaMemcpy(dy, y, sizeof(y), cudaMemcpyHostToDevice);
  saxpy<<<1, 256>>>(dx, dy);
  cudaMemcpy(result, dy, sizeof(y), cudaMemcpyDeviceToHost);
  int wrong = 0;
  for (int i = 0; i < 256; ++i) wrong += result[i] != y[i] + FACTOR * x[i];
  puts(wrong ? "FAILED" : "PASSED");
  cudaFree(dx);
  cudaFree(dy);
})";
  const Recording rounded = runSource(replaced(source, "FACTOR", "1.7f"), {.device = device()});
  EXPECT_EQ(rounded.program().standardOutput, "PASSED\n");
  ASSERT_THAT(kindsOf(rounded), ElementsAre("optimised-differs"));
  EXPECT_THAT(rounded.findings[0].hint, HasSubstr("can therefore pass here and fail there"));

  int first = 0;
  const auto fused = [](int i) { return std::fma(1.7F, static_cast<float>(i) * 0.37F, static_cast<float>(i) * 0.11F); };
  while (fused(first) == static_cast<float>(first) * 0.11F + 1.7F * (static_cast<float>(first) * 0.37F)) ++first;
  EXPECT_THAT(rounded.findings[0].text, HasSubstr(fmt::format("gives {} for y[{}]", fused(first), first)));

  // A product with a power of two is exact.
  EXPECT_THAT(kindsOf(runSource(replaced(source, "FACTOR", "4.0f"), {.device = device()})), IsEmpty());
}

TEST_P(OptimisedResults, WithACardAreComparedForAnyKernel) {
  const std::string source = R"(__global__ void k(int* out) {
#ifdef __CUDACC_DEBUG__
  out[0] = 1;
#else
  out[0] = 2;
#endif
})";
  const Recording recording = runSource(source, {.device = device(), .grid = "1", .block = "1", .card = "H100"});
  EXPECT_THAT(noteOf(recording, FindingKind::OptimisedDiffers),
              HasSubstr("gives 2 for out[0], where the recording has 1."));
}

RUN_ON_EACH_DEVICE(OptimisedResults);

}  // namespace
}  // namespace warpwalk::test
