// What counts as rounding, and what the serial version is compared with at all.
#include <fmt/format.h>

#include "support/support.hpp"

namespace warpwalk::test {
namespace {

/// Returns the kinds of findings for a kernel that adds the elements below `end` with atomics, against a serial sum.
std::vector<std::string> ofAtomicSum(const std::string& end, const std::string& fill,
                                     const std::string& serialType = "float") {
  return kindsOf(runSource(fmt::format(R"(__global__ void sum(const float* in, float* out, int n) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < {}) atomicAdd(out, in[i]);
}}
__device__ void serial(const float* in, float* out, int n) {{
  {} sum = 0;
  for (int i = n - 1; i >= 0; i--) sum += in[i];
  *out = sum;
}})",
                                       end, serialType),
                           {.grid = "118",
                            .block = "256",
                            .settings = {{"n", "30000"}, {"in", fill}, {"out", "0"}},
                            .shapes = {{"in", "30000"}}}));
}

/// Returns the kinds of findings for a kernel and a serial version that each apply a formula in x to 2,000 values.
std::vector<std::string> ofFormulas(const std::string& kernel, const std::string& serial) {
  return kindsOf(runSource(fmt::format(R"(#include <cuda_fp16.h>
__global__ void k(const float* in, float* out, int n) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {{ float x = in[i]; out[i] = {}; }}
}}
__device__ void serial(const float* in, float* out, int n) {{
  for (int i = 0; i < n; i++) {{ float x = in[i]; out[i] = {}; }}
}})",
                                       kernel, serial),
                           {.grid = "8",
                            .block = "256",
                            .settings = {{"n", "2000"}, {"in", "random:1..1000"}},
                            .shapes = {{"in", "2000"}, {"out", "2000"}}}));
}

TEST(Rounding, ExcusesNothingWhereEverySumIsExact) {
  EXPECT_THAT(ofAtomicSum("n", "random"), IsEmpty());
  EXPECT_THAT(ofAtomicSum("n - 1", "random"), ElementsAre("wrong-result"));
  EXPECT_THAT(ofFormulas("x * 1000 + 1", "x * 1000"), ElementsAre("wrong-result"));
  EXPECT_THAT(ofFormulas("__half(x) + __half(1001)", "x + 1000"), ElementsAre("wrong-result"));
}

TEST(Rounding, ExcusesWhatTheKernelsOwnAtomicsLose) {
  EXPECT_THAT(ofAtomicSum("n", "constant:0.1", "double"), ElementsAre("rounding"));
  EXPECT_THAT(ofAtomicSum("n - 300", "constant:0.1", "double"), ElementsAre("wrong-result"));
}

TEST(Rounding, ExcusesAnotherWayToTheSameNumber) {
  for (const auto& [kernel, serial] : {std::pair("(x / 7 - 3) * (x / 7 + 3)", "x / 7 * (x / 7) - 9"),
                                       {"x * 0.3f - x * 0.2f", "x * 0.1f"},
                                       {"__expf(x / 100)", "exp(x / 100.0)"},
                                       {"__half(x) * __half(0.3f)", "x * 0.3f"},
                                       {"__low2float(__float2half2_rn(x) * __float2half2_rn(37))", "x * 37"},
                                       {"rsqrtf(x)", "1 / sqrtf(x)"},
                                       {"sinf(x) / cosf(x)", "tanf(x)"},
                                       {"powf(x, 1.5f)", "x * sqrtf(x)"}}) {
    EXPECT_THAT(ofFormulas(kernel, serial), ElementsAre("rounding")) << kernel;
  }
}

TEST(Rounding, DoesNotExcuseASmallMistakeAmongInexactOperations) {
  EXPECT_THAT(ofFormulas("x / 7 + 0.002f", "x / 7"), ElementsAre("wrong-result"));
  EXPECT_THAT(ofFormulas("sqrtf(x) * 1.00005f", "sqrtf(x)"), ElementsAre("wrong-result"));
}

TEST(SerialVersion, MustTakeTheSameNumbers) {
  const auto against = [](const std::string& kernelType, const std::string& serialType) {
    return runSource(fmt::format("__global__ void k({0}* out) {{ out[threadIdx.x] = {0}{{}}; }}\n"
                                 "__device__ void serial({1}* out) {{ out[0] = {1}{{}}; }}",
                                 kernelType, serialType),
                     {.grid = "1", .block = "4", .shapes = {{"out", "4"}}});
  };
  const Recording other = against("float", "int");
  ASSERT_THAT(kindsOf(other), ElementsAre("wrong-result"));
  EXPECT_THAT(other.findings[0].message(), HasSubstr("k takes out as float*, and serial takes it as int*"));
  EXPECT_THAT(kindsOf(against("double", "float")), ElementsAre("wrong-result"));
  EXPECT_THAT(kindsOf(against("float4", "float")), IsEmpty());
  EXPECT_THAT(kindsOf(against("unsigned", "int")), IsEmpty());
}

TEST(SerialVersion, MayBeAPlainFunctionInAHeader) {
  scratchFile("plain_serial.h", "int one() { return 1; }\nvoid serial(int* out) { *out = one(); }\n");
  EXPECT_THAT(kindsOf(runSource("#include \"plain_serial.h\"\n__global__ void k(int* out) { *out = 2; }",
                                {.grid = "1", .block = "1"})),
              ElementsAre("wrong-result"));
}

}  // namespace
}  // namespace warpwalk::test
