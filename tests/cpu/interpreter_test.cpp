#include <fmt/format.h>

#include "support/support.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::test {
namespace {

Recording runLaunch(const std::string& name, const std::string& schedule = "") {
  return run(
      {.target = inCheckout("tests/data/launches/" + name + ".toml").string(), .schedule = Schedule::parse(schedule)});
}

TEST(Interpreter, RunsHelpersRecursionAndFunctionPointers) {
  const Recording recording = runLaunch("helpers");
  const std::vector<double> in = inputOf(recording, "in");
  std::vector<double> expected;
  for (size_t i = 0; i < in.size(); ++i) {
    std::array window{in[i], in[(i + 1) % in.size()], in[(i + 2) % in.size()]};
    std::ranges::sort(window);
    const double median = window[1];
    constexpr std::array kFibonacci{0, 1, 1, 2, 3, 5, 8, 13, 21, 34};
    expected.push_back(i % 3 == 0   ? kFibonacci.at(static_cast<size_t>(median))
                       : i % 3 == 2 ? median
                                    : median * (i % 2 == 0 ? 2 : median));
    if (i % 3 != 2) continue;
    EXPECT_THAT(recording.launches[0].output, HasSubstr(fmt::format("{}: {:5.2f} quarters\n", i, median / 4)));
  }
  EXPECT_EQ(valuesOf(recording, "out"), expected);
}

TEST(Interpreter, LanesThatSpinOnALockLetItsHolderRun) {
  for (const char* schedule : {"forward", "reverse", "random:7"}) {
    EXPECT_THAT(valuesOf(runLaunch("lock", schedule), "count"), ElementsAre(68));
  }
}

TEST(Interpreter, ABlockMayWaitForOneThatHasNotStarted) {
  const Recording recording = runSource(R"(__global__ void k(volatile int* flag) {
  __threadfence();
  if (blockIdx.x == gridDim.x - 1) *flag = 1;
  while (*flag == 0) {}
})",
                                        {.grid = "70", .block = "32", .settings = {{"flag", "0"}}});
  EXPECT_THAT(kindsOf(recording), IsEmpty());
  EXPECT_EQ(recording.launches[0].blocksChecked, 70U);
}

TEST(Interpreter, AnUntakenWriteIsLeftOutIfItsAddressWouldComeFromMemory) {
  const std::string file = scratchFile("untaken.cu", R"(__global__ void k(const int* in, const int* where, int* out) {
  int v = in[0];
  if (v > 5) {
    out[where[0]] = v;
    out[threadIdx.x + 2] = v;
  }
})");
  const auto explanationOf = [&](int index) {
    return runWarpwalk({"explain", file, "--device", "cpu", "--grid", "1", "--block", "1", "--set", "in=1", "--set",
                        "where=3", "--set", "out=7,7,7,7", "--element", fmt::format("out[{}]", index)})
        .out;
  };
  EXPECT_THAT(explanationOf(2), HasSubstr("made from 2 inputs: in[0], out[2]"));
  for (const int index : {0, 1, 3}) EXPECT_THAT(explanationOf(index), HasSubstr("made from 1 input:"));
}

TEST(Interpreter, LanesMeetOnlyThoseWithTheSameMask) {
  const Recording recording = runSource(R"(__global__ void k(int* out) {
  if (threadIdx.x == 0) while (atomicAdd(out, 0) == 0) {}
  if (threadIdx.x < 2) __syncwarp(3);
  if (threadIdx.x == 2) atomicExch(out, 1);
  __syncwarp();
  __syncthreads();
})",
                                        {.grid = "1", .block = "32", .settings = {{"out", "0"}}});
  EXPECT_THAT(recording.findings, IsEmpty());
}

TEST(Interpreter, ThreadsThatReturnEarlyDoNotHoldABarrier) {
  const Recording recording = runSource(R"(__global__ void k(int* out, int n) {
  __shared__ int tile[64];
  if (threadIdx.x >= n) return;
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[n - 1 - threadIdx.x];
})",
                                        {.block = "64", .settings = {{"n", "3"}}});
  EXPECT_THAT(kindsOf(recording), IsEmpty());
  EXPECT_THAT(valuesOf(recording, "out"), ElementsAre(2, 1, 0));
}

TEST(Interpreter, TheScheduleDecidesTheOrderAndNothingElseDoes) {
  const char* source = "__global__ void k(int* next, int* ticket) { ticket[blockIdx.x] = atomicAdd(next, 1); }";
  EXPECT_THAT(valuesOf(runSource(source, {.grid = "3", .schedule = Schedule::parse("forward")}), "ticket"),
              ElementsAre(0, 1, 2));
  EXPECT_THAT(valuesOf(runSource(source, {.grid = "3", .schedule = Schedule::parse("reverse")}), "ticket"),
              ElementsAre(2, 1, 0));
  EXPECT_EQ(encodeRecording(runLaunch("histogram", "random:3")), encodeRecording(runLaunch("histogram", "random:3")));
}

/// The expected counts were measured with Nsight Compute on an H200.
TEST(Cost, SectorsAndWavefrontsAreTheHardwares) {
  const auto costOf = [](const std::string& body) {
    return runSource(
               "__global__ void k(const float* in, float* out) { __shared__ float s[128 * 33]; int t = threadIdx.x; " +
                   body + " }",
               {.block = "128"})
        .launches[0]
        .cost;
  };
  EXPECT_EQ(costOf("out[t] = in[t + 1];").globalLoadSectors, 20U);
  EXPECT_EQ(costOf("out[t] = in[t * 2];").globalLoadSectors, 32U);
  EXPECT_EQ(costOf("out[t] = in[7];").globalLoadSectors, 4U);
  EXPECT_EQ(costOf("if (t < 40) out[t] = in[t];").globalStoreRequests, 2U);
  EXPECT_EQ(costOf("s[t * 2] = in[t];").sharedStoreWavefronts, 8U);
  EXPECT_EQ(costOf("s[t * 32] = in[t];").sharedStoreWavefronts, 128U);
  EXPECT_EQ(costOf("s[t * 33] = in[t];").sharedStoreWavefronts, 4U);
  EXPECT_EQ(costOf("s[t] = in[t]; __syncthreads(); out[t] = s[t / 8];").sharedLoadWavefronts, 4U);
}

TEST(LargeLaunch, ChecksEveryBlockAndKeepsTheFirstTheLastAndTheFaulty) {
  const Recording recording =
      runSource(R"(__global__ void k(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[blockIdx.x == 3000 ? -1 : i];
})",
                {.block = "256", .settings = {{"n", "1 << 21"}}, .shapes = {{"in", "2097152"}}});
  const LaunchRecord& record = recording.launches[0];
  EXPECT_EQ(record.blocksChecked, 8192U);
  EXPECT_LT(record.keptBlocks.size(), 8192U);
  EXPECT_THAT(record.keptBlocks, ::testing::IsSupersetOf({0U, 3000U, 8191U}));
}

}  // namespace
}  // namespace warpwalk::test
