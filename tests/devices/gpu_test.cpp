// Compares a real GPU with the interpreter: ./run test -R Gpu
#include <nlohmann/json.hpp>

#include "analysis/launch_analysis.hpp"
#include "devices/comparison.hpp"
#include "gpu/gpu_device.hpp"
#include "ptx/module.hpp"

namespace warpwalk::test {
namespace {

class Gpu : public ::testing::Test {
 protected:
  void SetUp() override {
    if (sharedEngine().gpu() == nullptr) GTEST_SKIP() << "needs a GPU, and " << sharedEngine().whyNoGpu();
  }

  /// In a process of its own, since a kernel that hangs takes the context with it.
  static nlohmann::json firstFinding(std::string_view source, const std::string& grid, const std::string& block) {
    const Finished check = runWarpwalk(
        {"check", scratchFile("kernel.cu", source), "--device", "gpu", "--grid", grid, "--block", block, "--json"});
    EXPECT_EQ(check.status, 1) << check.err;
    return nlohmann::json::parse(check.out).at("findings").at(0);
  }
};

class GpuLaunch : public Gpu, public ::testing::WithParamInterface<std::string> {};

TEST_P(GpuLaunch, MatchesTheInterpreter) {
  const Recording onGpu = run(launchRequest(GetParam(), "gpu"));
  const Recording onCpu = run(launchRequest(GetParam(), "cpu"));
  ASSERT_EQ(onGpu.device, "gpu");
  expectSameEvents(onGpu, onCpu);
  expectSameResults(onGpu, onCpu.memory.back());
  expectReplayAgrees(onGpu);
  EXPECT_EQ(onGpu.launches[0].plainMilliseconds.has_value(), !onGpu.hasErrors());
}

/// Both devices run the lowered program, so only the compiler's own PTX can show a mistake in the lowering.
TEST_P(GpuLaunch, MatchesTheUntouchedDebugBuild) {
  const Recording recording = run(launchRequest(GetParam(), "gpu"));
  if (recording.hasErrors()) GTEST_SKIP() << "its bad accesses need the probe";
  const ptx::Module module(recording.ptx);
  std::vector<std::string> symbols;
  for (const ptx::ModuleVariable& variable : module.variables()) symbols.push_back(variable.symbol);
  MemoryImage memory = recording.memory[0];
  ASSERT_TRUE(
      sharedEngine().gpu()->runPlain(recording.ptx, recording.launches[0].launch, recording.buffers, symbols, memory));
  for (size_t i = 0; i < memory.size(); ++i) memory[i].defined = recording.memory[1][i].defined;
  expectSameResults(recording, memory);
}

INSTANTIATE_TEST_SUITE_P(All, GpuLaunch, ::testing::ValuesIn(launchNames()),
                         [](const auto& each) { return each.param; });

TEST_F(Gpu, GridStrideIsRightAtOddSizes) {
  for (const char* block : {"1", "3", "7", "16", "33"}) {
    const Recording recording =
        run({.target = "grid-stride", .device = "gpu", .grid = "3", .block = block, .settings = {{"n", "61"}}});
    EXPECT_THAT(kindsOf(recording), IsEmpty());
    EXPECT_EQ(recording.total->value->integer(), recording.total->expected.integer());
  }
}

TEST_F(Gpu, ALaunchTooLargeForTheLogRunsInRanges) {
  const Recording expected =
      run({.target = inCheckout("tests/kernels/saxpy.cu").string(), .block = "64", .settings = {{"n", "20000"}}});
  gpu::GpuDevice smallLog(1 << 16);
  Recording actual{.launches = {{expected.launches[0].launch}}};
  MemoryImage memory = expected.memory[0];
  analysis::runChecked(smallLog, actual.launches[0], expected.buffers, memory, {.keptBytes = 1 << 26});
  expectSameEvents(expected, actual);
  expectSameResults(expected, memory);
}

TEST_F(Gpu, StopsAnEndlessLoop) {
  const char* source =
      "__global__ void spin(int* out) {\n  for (int i = 0; i < 10; i *= 2)\n    out[threadIdx.x] = i;\n}\n";
  for (const char* block : {"4", "256"}) EXPECT_EQ(firstFinding(source, "50", block)["kind"], "no-progress");
}

TEST_F(Gpu, ReportsADeadlock) {
  const char* source =
      "__global__ void stuck(int* out) {\n  if (threadIdx.x < 16) __syncwarp();\n  __syncthreads();\n  "
      "out[threadIdx.x] = 1;\n}\n";
  const nlohmann::json finding = firstFinding(source, "1", "32");
  EXPECT_EQ(finding["kind"], "no-progress");
  EXPECT_THAT(finding["message"].get<std::string>(), HasSubstr("16 at line 2 and 16 at line 3"));
}

}  // namespace
}  // namespace warpwalk::test
