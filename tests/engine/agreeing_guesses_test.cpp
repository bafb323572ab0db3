// Guesses for parameters that are more than a plain size: modes, strides, flags, and sizes that must agree.
#include <ctime>

#include "engine/preparation.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

/// Runs a kernel in whose body `i` is the thread's index in the grid.
Recording runBody(const std::string& parameters, const std::string& body, Request request = {}) {
  return runSource(
      "__global__ void k(" + parameters + ") {\n  int i = blockIdx.x * blockDim.x + threadIdx.x;\n" + body + "\n}",
      std::move(request));
}

int64_t guessOf(const Recording& recording, const std::string& name) {
  return recording.settings.at(std::ranges::find(recording.settings, name, &Setting::name) - recording.settings.begin())
      .value.integer();
}

bool remarksOn(const Recording& recording, const std::string& words) {
  return std::ranges::any_of(recording.guesses,
                             [&](const Guess& guess) { return guess.text.find(words) != std::string::npos; });
}

TEST(AgreeingGuesses, AModeIsOneThatUsesTheInputs) {
  const std::string parameters = "const float* a, const float* b, float* out, int how, int n";
  const std::string body =
      "if (i >= n) return; switch (how) { case 4: out[i] = a[i]; break; case 7: out[i] = a[i] + b[i]; break; }";
  const Recording recording = runBody(parameters, body);
  EXPECT_EQ(guessOf(recording, "how"), 7);
  EXPECT_THAT(kindsOf(recording), IsEmpty());
  EXPECT_EQ(guessOf(runBody(parameters, body, {.settings = {{"how", "4"}}}), "how"), 4);

  const Recording skipping =
      runBody("const float* in, float* out, bool skip, int n", "if (i < n && !skip) out[i] = in[i];");
  EXPECT_EQ(valuesOf(skipping, "out"), inputOf(skipping, "in"));
}

TEST(AgreeingGuesses, AnInputThatIsNeverReadIsNoAllClear) {
  const Recording unused = runBody("const float* in, float* out, int n", "if (i < n) out[i] = fmaxf(out[i], 0);");
  ASSERT_THAT(kindsOf(unused), ElementsAre("nothing-done"));
  EXPECT_THAT(unused.findings[0].text, HasSubstr("never uses in"));

  const Recording unreached =
      runBody("const float* in, float* out, float limit, int n", "if (i < n) out[i] = limit > 1000 ? in[i] : 0;");
  ASSERT_THAT(kindsOf(unreached), ElementsAre("nothing-done"));
  EXPECT_THAT(unreached.findings[0].hint, HasSubstr("--set"));
}

TEST(AgreeingGuesses, ACountOfVectorsFollowsTheCountOfElements) {
  const Recording recording = runBody("const float* in, float* out, int quads, int total", R"(
  for (int v = i; v < quads; v += gridDim.x * blockDim.x) ((float4*)out)[v] = ((const float4*)in)[v];
  for (int e = 4 * quads + i; e < total; e += gridDim.x * blockDim.x) out[e] = in[e];)");
  EXPECT_EQ(guessOf(recording, "quads"), guessOf(recording, "total") / 4);
  EXPECT_NE(guessOf(recording, "total") % 4, 0);
  EXPECT_EQ(std::ssize(inputOf(recording, "in")), guessOf(recording, "total"));
  EXPECT_EQ(valuesOf(recording, "out"), inputOf(recording, "in"));
}

TEST(AgreeingGuesses, AllSixSidesOfAProductAgree) {
  const Recording recording = runBody(
      "const float* a, const float* b, float* c, int aRows, int aCols, int bRows, int bCols, int cRows, int cCols", R"(
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= cRows || i >= cCols) return;
  float sum = 0;
  for (int j = 0; j < aCols; j++) sum += a[row * aCols + j] * b[j * bCols + i];
  c[row * cCols + i] = sum;)");
  EXPECT_EQ(guessOf(recording, "aRows"), guessOf(recording, "cRows"));
  EXPECT_EQ(guessOf(recording, "aCols"), guessOf(recording, "bRows"));
  EXPECT_EQ(guessOf(recording, "bCols"), guessOf(recording, "cCols"));
  EXPECT_THAT(kindsOf(recording), IsEmpty());
}

TEST(AgreeingGuesses, StridesAreThoseOfADenseArray) {
  const Recording recording = runBody("float* out, int rows, int cols, int stride0, int stride1", R"(
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < rows && i < cols) out[row * stride0 + i * stride1] = 1;)");
  EXPECT_EQ(guessOf(recording, "stride0"), guessOf(recording, "cols"));
  EXPECT_EQ(guessOf(recording, "stride1"), 1);
  EXPECT_THAT(kindsOf(recording), IsEmpty());
}

TEST(AgreeingGuesses, ARowsLengthIsNotTheWholeLength) {
  const Recording recording = runBody("float* position, int n", "position[i] = i / n;");
  EXPECT_EQ(std::ranges::max(valuesOf(recording, "position")), 2);
  EXPECT_THAT(kindsOf(recording), IsEmpty());
}

TEST(AgreeingGuesses, EdgesAreOneMoreThanBinsButAMissingGuardStillShows) {
  const Recording edges = runBody("const float* x, const float* edges, int* bin, int n, int bins", R"(
  if (i >= n) return;
  int found = 0;
  for (int b = 0; b < bins; b++) found += edges[b + 1] - edges[b] > x[i];
  bin[i] = found;)");
  EXPECT_EQ(std::ssize(inputOf(edges, "edges")), guessOf(edges, "bins") + 1);
  EXPECT_THAT(kindsOf(edges), IsEmpty());
  EXPECT_THAT(kindsOf(runBody("const float* x, float* out, int n", "if (i < n) out[i] = x[i + 1] - x[i];")),
              ElementsAre("out-of-bounds"));
}

TEST(AgreeingGuesses, AFlagThatOnlyTheHostSetsIsNotTheKernelsMistake) {
  const std::string parameters = "volatile int* go, float* out, int n";
  const Recording starts = runBody(parameters, "while (*go == 0) {}\nif (i < n) out[i] = 1;");
  EXPECT_THAT(kindsOf(starts), IsEmpty());
  EXPECT_TRUE(remarksOn(starts, "only the host"));

  const Recording waits = runBody(parameters, "while (*go < 1000) {}\nif (i < n) out[i] = 1;");
  EXPECT_FALSE(waits.hasErrors());
  ASSERT_TRUE(waits.hasWarnings());
  EXPECT_THAT(waits.findings[0].hint, HasSubstr("--set go=N"));
}

TEST(AgreeingGuesses, WholeTilesAreAskedForOnlyWhereAPartialOneFails) {
  const Recording recording =
      runBody("float* x, const float* bias, int n, int cols", "if (i < n) x[i] += bias[i % cols];");
  EXPECT_FALSE(remarksOn(recording, "whole tiles"));
  EXPECT_THAT(kindsOf(recording), IsEmpty());
}

TEST(AgreeingGuesses, ASectionIsSharedEvenlyAmongTheThreads) {
  const Recording recording = runBody("const int* in, int* out, int n, int section", R"(
  extern __shared__ int cells[];
  int first = blockIdx.x * section, share = section / blockDim.x;
  for (int j = threadIdx.x; j < section; j += blockDim.x) cells[j] = first + j < n ? in[first + j] : 0;
  __syncthreads();
  for (int j = 0; j < share; j++) cells[threadIdx.x * share + j] *= -1;
  __syncthreads();
  for (int j = threadIdx.x; j < section && first + j < n; j += blockDim.x) out[first + j] = cells[j];)");
  EXPECT_LT(std::ranges::max(valuesOf(recording, "out")), 0);
  EXPECT_THAT(kindsOf(recording), IsEmpty());
}

TEST(AgreeingGuesses, ValuesStayBelowTheBinsThatTheKernelClears) {
  const Recording recording = runBody("const int* in, int* counts, int n, int bins", R"(
  extern __shared__ int own[];
  for (int b = threadIdx.x; b < bins; b += blockDim.x) own[b] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&own[in[i]], 1);
  __syncthreads();
  for (int b = threadIdx.x; b < bins; b += blockDim.x) atomicAdd(&counts[b], own[b]);)");
  EXPECT_LT(std::ranges::max(inputOf(recording, "in")), guessOf(recording, "bins"));
  EXPECT_THAT(kindsOf(recording), IsEmpty());
}

TEST(AgreeingGuesses, AListHasRoomForEveryPassOfEveryThread) {
  const Recording recording = runBody("const float* a, float* list, int* count, int rows, int cols", R"(
  for (int c = 0; c < cols && i < rows; c++) list[atomicAdd(count, 1)] = a[i * cols + c];)");
  EXPECT_THAT(valuesOf(recording, "list"), ::testing::UnorderedElementsAreArray(inputOf(recording, "a")));
}

TEST(AgreeingGuesses, TilesOfRowsAndOfColumnsMatchTheBlock) {
  const Recording recording = runSource(R"(
__global__ void k(const float* q, float* sums, int length, int depth, int tiles, int across, int down) {
  for (int t = 0; t < tiles; t++) {
    float sum = 0;
    for (int x = 0; x < depth; x++) sum += q[(blockIdx.x * length + t * across + threadIdx.x) * depth + x];
    sums[blockIdx.x * length + t * down + threadIdx.x] = sum;
  }
})");
  EXPECT_EQ(guessOf(recording, "down"), recording.launches[0].launch.block.x);
  EXPECT_EQ(guessOf(recording, "length"), guessOf(recording, "tiles") * guessOf(recording, "across"));
  EXPECT_THAT(kindsOf(recording), IsEmpty());
}

TEST(AgreeingGuesses, ArithmeticCountsAsWorkOfTheSearch) {
  // A whole trial would make billions of operations. The limit on time leaves room for a build with sanitizers.
  lesson::LaunchFile file;
  const Request request{.target = scratchFile("busy.cu", R"(__global__ void k(float* x, int n) {
  float v = x[threadIdx.x];
  for (long pass = 0; pass < 4000000000; pass++) v = v * v * v * v * v * v * v * v + 1;
  if (threadIdx.x < n) x[threadIdx.x] = v;
})")};
  const std::clock_t start = std::clock();
  const engine::Prepared prepared = engine::prepareRun(sharedEngine().compiler(), request, file);
  EXPECT_TRUE(prepared.recording.isGuessed("block"));
  EXPECT_LT(std::clock() - start, 15 * CLOCKS_PER_SEC);
}

TEST(AgreeingGuesses, AnOutputHasAnElementForEachThreadThatPassesTheGuard) {
  const Recording windows = runBody("const float* in, float* out, int n, int window",
                                    "if (i + window <= n) out[i] = in[i] + in[i + window - 1];");
  EXPECT_EQ(std::ssize(valuesOf(windows, "out")), guessOf(windows, "n") - guessOf(windows, "window") + 1);
  EXPECT_THAT(kindsOf(windows), IsEmpty());

  const Recording triangle = runBody("float* scores, int n", R"(
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && i < n && i > row) scores[row * n + i] = -1;)");
  EXPECT_THAT(kindsOf(triangle), IsEmpty());
  EXPECT_TRUE(remarksOn(triangle, "triangle"));
}

TEST(AgreeingGuesses, ABufferMayBeNamedLikeAPartOfTheLaunch) {
  const Recording recording = runBody("float* grid, int n", "if (i < n) grid[i] = 1;");
  EXPECT_TRUE(remarksOn(recording, "the grid has 2 blocks"));
  EXPECT_TRUE(remarksOn(recording, "grid has n = 7 elements"));
}

TEST(AgreeingGuesses, OtherTemplateArgumentsAreTriedUntilOneSuits) {
  const Recording asserted = runSource(R"(template <int N> __global__ void k(int* out) {
  static_assert(N >= 32);
  out[threadIdx.x] = N;
})");
  EXPECT_TRUE(remarksOn(asserted, "k<32>"));

  // With fewer than 32 cells, the loop fills none.
  const Recording unfilled = runSource(R"(template <int N> __global__ void k(int* out) {
  __shared__ int cells[N];
  for (int pass = 0; pass < N / 32; pass++) cells[pass * 32 + threadIdx.x] = 1;
  __syncthreads();
  out[threadIdx.x] = cells[threadIdx.x];
})");
  EXPECT_TRUE(remarksOn(unfilled, "k<32>"));
  EXPECT_THAT(kindsOf(unfilled), IsEmpty());
}

}  // namespace
}  // namespace warpwalk::test
