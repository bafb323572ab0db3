// Tests kernels with several `extern __shared__` arrays.
#include "analysis/kernel_bodies.hpp"

namespace warpwalk::test {
namespace {

constexpr const char* kAliasing = R"(__device__ float total(float v) {
  extern __shared__ float scratch[];
  scratch[threadIdx.x] = v; __syncthreads();
  float sum = scratch[0] + scratch[1]; __syncthreads();
  return sum;
}
__device__ void twice() { extern __shared__ float same[]; same[threadIdx.x] *= 2; }
__global__ void k(float* in, float* out) {
  extern __shared__ float a[];
  extern __shared__ float b[];
  extern __shared__ short c[];
  int t = threadIdx.x, n = blockDim.x;
)";

class SharedAliases : public OnEachDevice {
 protected:
  static Recording share(const char* body) {
    return runBody(kAliasing, body, "in = { shape = [64], fill = 'random' }\nout = { shape = [64], fill = 'zeros' }",
                   {.device = device(), .grid = "1", .block = "64", .shared = "512"});
  }
};

TEST_P(SharedAliases, TheFindingNamesBothArrays) {
  const Recording recording = share(R"(
  a[t] = in[t]; b[t] = 2; __syncthreads();
  out[t] = a[t] * b[t];)");
  ASSERT_THAT(kindsOf(recording), ElementsAre("shared-alias"));
  EXPECT_TRUE(recording.findings[0].isWarning());
  EXPECT_THAT(recording.findings[0].message(), StartsWith("Line 14: writing b overwrites a"));
  EXPECT_THAT(recording.findings[0].lines, ElementsAre(14, 9, 10, 15));
  EXPECT_THAT(recording.findings[0].hint, HasSubstr("float* b = (float*)&a[n]"));
}

TEST_P(SharedAliases, ArraysThatOverwriteEachOtherAreNoRace) {
  const std::vector<const char*> bodies{
      R"(
  a[t] = in[t]; b[t] = 2; __syncthreads();
  out[t] = a[t] * b[t];)",
      R"(
  a[t] = in[t]; c[t] = t; __syncthreads();
  out[t] = a[c[t] % n];)",
      R"(
  a[t] = in[t]; b[n - 1 - t] = 2; __syncthreads();
  out[t] = a[t] * b[t];)",
      R"(
  a[t] = in[t]; __syncthreads();
  float sum = total(2);
  out[t] = a[t] / sum;)",
      R"(
  a[t] = 0; b[t] = 0; __syncthreads();
  atomicAdd(&a[t / 2], 1); atomicAdd(&b[t / 2], in[t]); __syncthreads();
  out[t] = a[t] + b[t];)",
      R"(
  a[t] = in[t]; __syncthreads();
  b[t] = a[t] + a[(t + 1) % n]; __syncthreads();
  out[t] = b[n - 1 - t];)",
  };
  for (const char* body : bodies) {
    // Which of two writes comes last is open, so a GPU's optimised run may well give another result.
    std::vector<std::string> kinds = kindsOf(share(body));
    std::erase(kinds, "optimised-differs");
    EXPECT_THAT(kinds, ElementsAre("shared-alias")) << body;
  }
}

TEST_P(SharedAliases, OffsetsPhasesAndDeliberateViewsAreLeftAlone) {
  const std::vector<const char*> bodies{
      R"(
  a[t] = in[t]; b[n + t] = 2; __syncthreads();
  out[t] = a[t] * b[n + t];)",
      R"(
  short* d = (short*)(a + n);
  a[t] = in[t]; d[t] = 2; __syncthreads();
  out[t] = a[t] * d[t];)",
      R"(
  a[t] = in[t]; __syncthreads();
  float v = a[n - 1 - t]; __syncthreads();
  v = total(v); a[t] = v; __syncthreads();
  out[t] = a[0];)",
      R"(
  a[t] = in[t]; twice(); __syncthreads();
  out[t] = a[0];)",
  };
  for (const char* body : bodies) EXPECT_THAT(kindsOf(share(body)), IsEmpty()) << body;
}

TEST_P(SharedAliases, AMissingBarrierIsStillARace) {
  const std::vector<const char*> bodies{
      R"(
  a[t] = in[t]; b[n + t] = 2;
  out[t] = a[n - 1 - t] * b[n + t];)",
      R"(
  a[t] = in[t]; __syncthreads();
  float v = a[n - 1 - t];
  b[t] = v; __syncthreads();
  out[t] = b[0];)",
  };
  for (const char* body : bodies) EXPECT_THAT(kindsOf(share(body)), ElementsAre("race")) << body;
}

RUN_ON_EACH_DEVICE(SharedAliases);

}  // namespace
}  // namespace warpwalk::test
