#include "replay/occupancy.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "compile/toolkit.hpp"
#include "lesson/catalogue.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

using replay::Occupancy;

TEST(Occupancy, NamesWhatLimitsIt) {
  // Returns the number of blocks that fit, and what limits it.
  const auto on = [](const char* card, uint32_t registers, uint32_t threads, uint32_t shared) {
    const Occupancy occupancy({cardNamed(card), {.registers = registers}}, threads, shared);
    return fmt::format("{} {}", occupancy.blocks, listed(occupancy.limiters()));
  };
  EXPECT_EQ(on("H100", 16, 32, 0), "32 blocks");
  EXPECT_EQ(on("H100", 16, 768, 0), "2 warps");
  EXPECT_EQ(on("H100", 128, 256, 0), "2 registers");
  EXPECT_EQ(on("H100", 128, 1024, 0), "0 registers");
  EXPECT_EQ(on("A100", 16, 128, 40 << 10), "4 shared memory");
  EXPECT_EQ(on("rtx4090", 16, 1024, 0), "1 warps");
  EXPECT_EQ(on("T4", 16, 32, 0), "16 blocks");
  EXPECT_EQ(Occupancy({cardNamed("T4"), {.registers = 16}}, 256, 0).wavesOf(400), 2.5);
}

TEST(Occupancy, UsesTheOptimisedKernelsRegistersAndSharedMemory) {
  const std::string source = scratchFile("tile.cu", R"(__global__ void k(float* v) {
  __shared__ float used[3000], unused[5000];
  unused[threadIdx.x] = used[threadIdx.x] = v[threadIdx.x];
  __syncthreads();
  v[threadIdx.x] = used[31 - threadIdx.x];
})");
  for (const Card& card : knownCards()) {
    const KernelOnCard kernel =
        run({.target = source, .grid = "1", .block = "32", .card = card.name}).launches[0].onCard.value();
    EXPECT_EQ(kernel.card.name, card.name);
    EXPECT_EQ(kernel.resources.sharedBytes, 12000);
    EXPECT_THAT(kernel.resources.registers, ::testing::AllOf(::testing::Gt(4), ::testing::Lt(20)));
  }
  EXPECT_THAT(errorOf({.target = source, .card = "Voodoo"}), HasSubstr("T4, A100, RTX 4090, H100 and H200"));
}

/// Asks the real runtime how many blocks of the kernel fit, as nvcc builds it. The answer has its registers, and
/// then a number for each of the shared sizes and each block size from 32 to 1,024.
std::string blocksByTheRuntime(const lesson::LaunchFile& file, const std::string& kernel,
                               const std::string& sharedSizes) {
  const std::string source = scratchFile("ask.cu", fmt::format(R"(#include <cstdio>
#include <initializer_list>
#include "{0}"
int main() {{
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, {2});
  printf("%d ", attributes.numRegs);
  for (int shared : {{{1}}}) {{
    for (int threads = 32, blocks = -1; threads <= 1024; threads += 32) {{
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, {2}, threads, shared);
      printf("%d ", blocks);
    }}
  }}
}})",
                                                               file.source.string(), sharedSizes, kernel));

  std::vector<std::string> command{
      compile::toolkit().programFolder / "nvcc", "-std=c++20", "-arch=native", source, "-o", source + ".out"};
  for (const std::string& define : file.defines) command.push_back("-D" + define);
  const Finished built = runProgram(command);
  EXPECT_EQ(built.status, 0) << built.err;
  return runProgram({source + ".out"}).out;
}

class GpuOccupancy : public ::testing::TestWithParam<size_t> {};

TEST_P(GpuOccupancy, OfALessonsKernelsEqualsTheRuntimes) {
  if (sharedEngine().devices().gpu() == nullptr) {
    GTEST_SKIP() << "needs a GPU, and " << sharedEngine().devices().whyNoGpu();
  }

  const lesson::Lesson lesson = lesson::listLessons()[GetParam()];
  if (lesson.file.program) GTEST_SKIP() << "it has a main() of its own";
  std::vector<std::string> variants = lesson.file.variants;
  variants.emplace_back();
  for (const std::string& variant : variants) {
    const Recording recording =
        run({.target = lesson.id, .variant = variant, .device = DeviceKind::Gpu, .card = "this"});
    const lesson::LaunchFile file = sharedEngine().launchFile();
    for (const LaunchRecord& record : recording.launches) {
      if (record.refused) continue;
      const std::string theirs =
          blocksByTheRuntime(file, record.launch.program.name, fmt::format("{}, 20000", record.launch.sharedBytes));

      // NVRTC makes pointers to shared memory twice as wide as nvcc does, so the two may need different registers.
      KernelOnCard kernel = record.onCard.value();
      const auto registers = static_cast<uint32_t>(std::stoul(theirs));
      if (record.launch.totalSharedBytes() != 0) kernel.resources.registers = registers;

      std::string ours = fmt::format("{} ", registers);
      for (const uint32_t shared : {record.launch.sharedBytes, 20000U}) {
        for (uint32_t threads = 32; threads <= 1024; threads += 32) {
          ours += fmt::format("{} ", Occupancy(kernel, threads, shared).blocks);
        }
      }
      EXPECT_EQ(ours, theirs) << lesson.id << " " << variant;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, GpuOccupancy, ::testing::Range(size_t{0}, lesson::listLessons().size()));

}  // namespace
}  // namespace warpwalk::test
