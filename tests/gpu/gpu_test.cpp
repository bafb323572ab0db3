// Compares a real GPU with the interpreter: ./run test -R Gpu
#include "analysis/launch_analysis.hpp"
#include "experiments/run_request.hpp"
#include "gpu/gpu_device.hpp"
#include "protocol/worker_backend.hpp"
#include "ptx/module.hpp"
#include "support/comparison.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::test {
namespace {

class Gpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (sharedEngine().devices().gpu() == nullptr) {
      GTEST_SKIP() << "needs a GPU, and " << sharedEngine().devices().whyNoGpu();
    }
  }
};

class GpuLaunch : public Gpu, public ::testing::WithParamInterface<std::string> {};

TEST_P(GpuLaunch, MatchesTheInterpreter) {
  const Recording onGpu = run(launchRequest(GetParam(), DeviceKind::Gpu));
  const Recording onCpu = run(launchRequest(GetParam(), DeviceKind::Cpu));
  ASSERT_EQ(onGpu.device, DeviceKind::Gpu);

  expectSameResults(onGpu, onCpu.kernels().memory.back());
  for (uint32_t launch = 0; launch < onGpu.launches.size(); ++launch) {
    expectSameEvents(onGpu, onCpu, launch);
    expectReplayAgrees(onGpu, launch);
  }
  EXPECT_EQ(onGpu.launches[0].plainMilliseconds.has_value(), !onGpu.hasErrors());
}

/// Both devices run the lowered program, so only the compiler's own PTX can show a mistake in the lowering.
TEST_P(GpuLaunch, MatchesTheUntouchedDebugBuild) {
  const Recording recording = run(launchRequest(GetParam(), DeviceKind::Gpu));
  if (std::ranges::any_of(recording.findings, &Finding::skipsAccesses)) {
    GTEST_SKIP() << "its bad accesses need the probe";
  }

  const ptx::Module module(recording.ptx);
  std::vector<std::string> symbols;
  for (const ptx::ModuleVariable& variable : module.variables()) symbols.push_back(variable.symbol);
  MemoryImage memory = recording.kernels().memory[0];
  for (const LaunchRecord& record : recording.launches) {
    sharedEngine().devices().gpu()->runPlain({recording.ptx, record.launch, recording.kernels().buffers, symbols},
                                             memory, {});
  }

  // A plain run does not track which bytes are initialised.
  for (size_t i = 0; i < memory.size(); ++i) memory[i].defined = recording.kernels().memory.back()[i].defined;
  expectSameResults(recording, memory);
}

INSTANTIATE_TEST_SUITE_P(All, GpuLaunch, ::testing::ValuesIn(launchNames()),
                         [](const auto& each) { return each.param; });

TEST_F(Gpu, SaysWhereAndWhenEachBlockRan) {
  const Request request{.target = "grid-stride", .device = DeviceKind::Gpu, .grid = "300", .block = "4"};
  const LaunchRecord record = run(request).launches[0];
  ASSERT_EQ(record.blockRuns.size(), 300);

  std::set<uint32_t> multiprocessors;
  std::set<uint32_t> starts;
  for (const BlockRun& block : record.blockRuns) {
    EXPECT_LT(block.firstEvent, block.lastEvent);
    multiprocessors.insert(block.multiprocessor);
    starts.insert(block.firstEvent);
  }

  EXPECT_EQ(starts.size(), 300);
  EXPECT_GT(multiprocessors.size(), 1);
  EXPECT_LE(multiprocessors.size(), sharedEngine().devices().gpu()->card().multiprocessors);
}

TEST_F(Gpu, GridStrideIsRightAtOddSizes) {
  for (const char* block : {"1", "3", "7", "16", "33"}) {
    const Recording recording = run(
        {.target = "grid-stride", .device = DeviceKind::Gpu, .grid = "3", .block = block, .settings = {{"n", "61"}}});
    EXPECT_THAT(kindsOf(recording), IsEmpty());
    EXPECT_EQ(recording.kernels().total->value->integer(), recording.kernels().total->expected.integer());
  }
}

TEST_F(Gpu, ALaunchTooLargeForTheLogRunsInRanges) {
  const Recording expected =
      run({.target = inCheckout("tests/data/kernels/saxpy.cu").string(), .block = "64", .settings = {{"n", "20000"}}});

  gpu::GpuDevice smallLog(1 << 16);
  Recording actual{.launches = {{expected.launches[0].launch}}};
  MemoryImage memory = expected.kernels().memory[0];
  analysis::runChecked(smallLog, actual.launches[0], expected.kernels().buffers, memory, {.keptBytes = 1 << 26});

  expectSameEvents(expected, actual, 0);
  expectSameResults(expected, memory);
}

/// Reverses each block's part of an array. One block forgets its barrier.
Recording flipInBlocks(uint32_t blocks, std::optional<DeviceKind> device) {
  const std::string source = scratchFile("flip.cu", R"(
    __global__ void flip(const int* in, int* out) {
      __shared__ int tile[256];
      int i = blockIdx.x * 256 + threadIdx.x, sum = 0;
      tile[threadIdx.x] = in[i];
      if (blockIdx.x != 3001) __syncthreads();
      for (int k = 0; k < 8; k++) sum += tile[255 - threadIdx.x];
      out[i] = sum;
    })");
  const std::string length = std::to_string(blocks * 256);
  return sharedEngine().run({.target = source,
                             .device = device,
                             .grid = std::to_string(blocks),
                             .block = "256",
                             .settings = {{"in", "ramp"}},
                             .shapes = {{"in", length}, {"out", length}}},
                            engine::Engine::Keep::Events);
}

TEST_F(Gpu, ALargeLogIsCheckedBlockByBlock) {
  const Recording onGpu = flipInBlocks(4096, DeviceKind::Gpu);
  EXPECT_EQ(onGpu.launches[0].relievedBlocks, 0);
  EXPECT_EQ(kindsOf(onGpu).at(0), "race");
  EXPECT_EQ(onGpu.findings[0].witness.block, 3001);
  EXPECT_TRUE(onGpu.launches[0].keeps(3001));
  EXPECT_EQ(onGpu.cost().wavefronts(), flipInBlocks(4096, DeviceKind::Cpu).cost().wavefronts());
  EXPECT_EQ(valuesOf(onGpu, "out").back(), 8 * 4095 * 256);
}

TEST_F(Gpu, UnlessItWasAskedForItLeavesAHugeLaunchToTheInterpreter) {
  const Recording recording = flipInBlocks(32768, std::nullopt);
  EXPECT_EQ(recording.launches[0].relievedBlocks, 32767);
  EXPECT_THAT(deviceText(recording), HasSubstr("the later blocks of a large launch"));
  EXPECT_EQ(recording.findings.at(0).witness.block, 3001);

  const std::vector<double> out = valuesOf(recording, "out");
  EXPECT_EQ(out.front(), 8 * 255);
  EXPECT_EQ(out.back(), 8 * 32767 * 256);
}

TEST_F(Gpu, PartsOfAWarpThatComeToAnAtomicOneAfterAnotherAllPassIt) {
  const std::string source = scratchFile("late.cu", R"(
    __global__ void late(float* values, float* copies, int* counts, int early) {
      int t = threadIdx.x;
      values[t] *= 2;
      if (t < early) copies[t] = values[t];
      atomicAdd(&counts[0], 1);
      for (int i = 0; i < t % 3; i++) copies[t] = values[t] + i;
      if (t % 5 != 0) atomicAdd(&counts[1], 1);
      atomicAdd(&counts[2], 1);
    })");
  for (const int threads : {4, 8, 32, 100}) {
    for (const int early : {1, 3, 17}) {
      const Recording recording = run({.target = source,
                                       .device = DeviceKind::Gpu,
                                       .grid = "1",
                                       .block = std::to_string(threads),
                                       .settings = {{"early", std::to_string(early)}, {"counts", "zeros"}},
                                       .shapes = {{"values", "100"}, {"copies", "100"}, {"counts", "3"}}});
      ASSERT_EQ(recording.launches[0].end, RunEnd::Finished) << threads << " threads, of which " << early << " copy";
      EXPECT_THAT(valuesOf(recording, "counts"), ElementsAre(threads, threads * 4 / 5, threads));
    }
  }
}

TEST_F(Gpu, StopsAnEndlessLoop) {
  const char* source =
      "__global__ void spin(int* out) {\n  for (int i = 0; i < 10; i *= 2)\n    out[threadIdx.x] = i;\n}\n";
  for (const char* block : {"4", "256"}) {
    EXPECT_THAT(kindsOf(runSource(source, {.device = DeviceKind::Gpu, .grid = "50", .block = block})),
                ElementsAre("no-progress"));
  }
}

TEST_F(Gpu, ReportsADeadlockAndTheWorkerRecovers) {
  const char* source =
      "__global__ void stuck(int* out) {\n  if (threadIdx.x < 16) __syncwarp();\n  __syncthreads();\n  "
      "out[threadIdx.x] = 1;\n}\n";

  protocol::WorkerBackend worker;
  const Recording stuck = *experiments::recordingFrom(
      worker, {.target = scratchFile("stuck.cu", source), .device = DeviceKind::Gpu, .block = "32"});
  ASSERT_THAT(kindsOf(stuck), ElementsAre("barrier-divergence", "no-progress"));
  EXPECT_THAT(stuck.findings[1].message(), HasSubstr("threads 16..31 wait at the barrier on line 3"));

  // The worker can use the GPU again. This kernel also prints, which must not get into the worker's replies.
  const Recording next = *experiments::recordingFrom(worker, launchRequest("helpers", DeviceKind::Gpu));
  EXPECT_TRUE(next.launches[0].plainMilliseconds);
  EXPECT_THAT(next.launches[0].output, HasSubstr("quarters"));
}

TEST_F(Gpu, RunsAgainAfterAFault) {
  // Only the optimised build, which has no probe, makes the bad access.
  const char* source =
      "__global__ void wild(int* out) {\n#ifndef __CUDACC_DEBUG__\n  out += 1ull << 44;\n#endif\n  out[threadIdx.x] = "
      "1;\n}\n";

  protocol::WorkerBackend worker;
  const Recording faulty = *experiments::recordingFrom(
      worker, {.target = scratchFile("wild.cu", source), .device = DeviceKind::Gpu, .block = "32"});
  ASSERT_THAT(kindsOf(faulty), ElementsAre("optimised-differs"));
  EXPECT_THAT(faulty.findings[0].message(), HasSubstr("illegal"));

  const Recording next = *experiments::recordingFrom(worker, {.target = "grid-stride"});
  EXPECT_EQ(next.device, DeviceKind::Gpu);
  EXPECT_TRUE(next.launches[0].plainMilliseconds);
}

}  // namespace
}  // namespace warpwalk::test
