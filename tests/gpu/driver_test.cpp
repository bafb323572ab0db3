// Tests drivers and cards that warpwalk cannot use, with a fake libcuda that answers only the first few questions.
#include <fmt/format.h>

#include "compile/toolkit.hpp"
#include "gpu/driver.hpp"
#include "gpu/hang_watch.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

/// Runs `warpwalk check` with a fake driver of this version, whose cuInit returns `initResult`, and whose card has
/// compute capability `majorCapability`.1.
Finished checkWithDriver(int version, int initResult, int majorCapability, const std::string& device) {
  // Each function has its parameters and its body here. Most only report success.
  std::map<std::string, std::string> functions;
#define WARPWALK_QUOTE(name) #name
#define WARPWALK_SUCCEED(name) functions[WARPWALK_QUOTE(name)] = "() { return 0; }";
  WARPWALK_DRIVER_FUNCTIONS(WARPWALK_SUCCEED)
#undef WARPWALK_SUCCEED
#undef WARPWALK_QUOTE
  functions["cuDriverGetVersion"] = fmt::format("(int* version) {{ *version = {}; return 0; }}", version);
  functions["cuInit"] = fmt::format("() {{ return {}; }}", initResult);
  functions["cuGetErrorString"] = "(int, const char** text) { *text = \"no device is detected\"; return 0; }";
  functions["cuDeviceGetName"] = "(char* name) { __builtin_strcpy(name, \"GTX 1080\"); return 0; }";
  functions["cuDeviceGetAttribute"] =
      fmt::format("(int* value, int which) {{ *value = which == {} ? {} : 1; return 0; }}",
                  int{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR}, majorCapability);
  // NVRTC loads the driver too when it compiles, and crashes unless it finds this function.
  functions["cuGetExportTable"] = fmt::format("() {{ return {}; }}", int{CUDA_ERROR_NOT_SUPPORTED});

  std::string source;
  for (const auto& [name, rest] : functions) source += fmt::format("extern \"C\" int {}{}\n", name, rest);
  const compile::ToolRun compiler = compile::runTool(
      {compile::hostTool("g++"), "-shared", "-fPIC", scratchFile("driver/driver.cpp", source), "-o", "libcuda.so.1"},
      scratchFolder() / "driver");
  EXPECT_TRUE(compiler.worked) << compiler.messages;

  const char* libraries = std::getenv("LD_LIBRARY_PATH");
  return runProgram({"env",
                     fmt::format("LD_LIBRARY_PATH={}/driver:{}", scratchFolder().string(),
                                 libraries != nullptr ? libraries : "/nonexistent"),
                     programFolder() / "warpwalk", "check", "grid-stride", "--device", device});
}

TEST(UselessDriver, FallsBackToTheCpuAndSaysWhy) {
  for (const auto& [version, initResult, capability, why] :
       {std::tuple(12040, 0, 9, "the NVIDIA driver supports CUDA 12.4, and warpwalk needs 13.0"),
        {13000, 0, 6, "the GTX 1080 has compute capability 6.1, and CUDA 13 needs 7.5"},
        {13000, CUDA_ERROR_NO_DEVICE, 9, "the GPU could not start: no device is detected"}}) {
    const Finished automatic = checkWithDriver(version, initResult, capability, "auto");
    EXPECT_EQ(automatic.status, 0);
    EXPECT_THAT(automatic.out, HasSubstr("on the CPU"));
    EXPECT_THAT(automatic.out, HasSubstr(why));

    const Finished demanded = checkWithDriver(version, initResult, capability, "gpu");
    EXPECT_EQ(demanded.status, 2);
    EXPECT_THAT(demanded.err, HasSubstr(why));
  }
}

TEST(UselessDriver, OnlyAFaultOfAKernelSpoilsTheContext) {
  EXPECT_FALSE(gpu::isSticky(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES));
  EXPECT_FALSE(gpu::isSticky(CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE));
  EXPECT_FALSE(gpu::isSticky(CUDA_ERROR_NOT_SUPPORTED));
  EXPECT_TRUE(gpu::isSticky(CUDA_ERROR_ILLEGAL_ADDRESS));
  EXPECT_TRUE(gpu::isSticky(CUDA_ERROR_LAUNCH_FAILED));
}

TEST(HangWatch, TakesOnlyAKernelThatRunsAndStandsStillForHung) {
  using namespace std::chrono_literals;
  using State = gpu::HangWatch::State;
  const auto after = [](gpu::HangWatch& watch, std::chrono::milliseconds time, uint64_t progress) {
    for (; time > 2ms; time -= 2ms) watch.notePoll(2ms, progress);
    return watch.notePoll(time, progress);
  };

  gpu::HangWatch watch;
  EXPECT_EQ(after(watch, 30s, 0), State::Alive) << "It waits for its turn.";
  EXPECT_EQ(after(watch, 4s, 7), State::Alive);
  EXPECT_EQ(watch.notePoll(20s, 7), State::Alive) << "The whole GPU stood still.";
  EXPECT_EQ(after(watch, 4s, 8), State::Alive);
  EXPECT_EQ(after(watch, 2s, 8), State::Hung);

  gpu::HangWatch crowded;
  EXPECT_EQ(after(crowded, 61s, 0), State::NeverBegan);
}

}  // namespace
}  // namespace warpwalk::test
