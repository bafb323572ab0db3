// The race check handles consecutive lanes as one group of cells, unless the kernel has a __syncwarp. Adding one that
// no thread reaches therefore makes it check the same accesses lane by lane, which race_oracle_test.cpp shows to be
// right.
#include <fmt/format.h>

#include <random>
#include <set>

#include "support/support.hpp"

namespace warpwalk::test {
namespace {

/// Makes random statements in which whole warps, or large parts of them, access memory.
std::string wholeWarpStatements(std::mt19937& random) {
  const auto oneOf = [&](std::vector<std::string> choices) { return choices[random() % choices.size()]; };
  std::string text;
  for (size_t left = 2 + random() % 5; left > 0; --left) {
    const std::string who = oneOf(
        {"", "", "", "if (t < 32) ", "if (t >= 16) ", "if (t % 2) ", "if (t >= 5 && t < 41) ", "if (blockIdx.x) "});
    const std::string type = oneOf({"int", "int", "int", "short", "long long"});
    const std::string array = oneOf({"near", "far + 512 * blockIdx.x", "far"});
    const std::string index = oneOf({"t", "t", "t", "t + 64", "t + 32", "t + 1", "t % 32", "t ^ 16", "2 * t", "7"});
    const std::string cell = fmt::format("(({}*)({}))[{}]", type, array, index);
    text += "  " + who +
            oneOf({"seen += " + cell, "seen += " + cell, cell + " = t + " + fmt::to_string(left), cell + " = 7",
                   cell + " = t / 8 % 2", fmt::format("atomicAdd({} + ({}), 1)", array, index)}) +
            ";\n";
    if (random() % 2 == 0) text += "  __syncthreads();\n";
  }
  return text;
}

/// Returns the count, the array and the kind of each finding. It leaves out the pair of accesses that a finding quotes,
/// which depends on the order in which lanes are checked.
std::set<std::pair<std::string, FindingKind>> racesIn(const std::string& statements, const std::string& lastLine) {
  const Recording recording = runSource(
      "__global__ void k(int* far, int* sums) {\n"
      "  __shared__ __align__(8) int near[512];\n"
      "  int t = threadIdx.x, seen = 0;\n" +
          statements + "  sums[blockIdx.x * 64 + t] = seen;\n" + lastLine + "}\n",
      {.grid = "2", .block = "64", .settings = {{"far", "zeros"}}, .shapes = {{"far", "1024"}, {"sums", "128"}}});

  std::set<std::pair<std::string, FindingKind>> races;
  for (const Finding& finding : recording.findings) {
    if (finding.kind != FindingKind::Race && finding.kind != FindingKind::DuplicateWrite) continue;
    races.emplace(fmt::format("{} elements of {}", finding.count, finding.array), finding.kind);
  }
  return races;
}

TEST(RaceCellGroups, FindWhatSingleLanesDo) {
  constexpr uint32_t kKernels = 150;
  uint32_t racy = 0;
  for (uint32_t seed = 0; seed < kKernels; ++seed) {
    std::mt19937 random(seed);
    const std::string statements = wholeWarpStatements(random);
    const auto expected = racesIn(statements, "  if (t == 1000) __syncwarp();\n");
    EXPECT_EQ(racesIn(statements, ""), expected) << statements;
    racy += expected.empty() ? 0 : 1;
  }

  // The comparison means something only if kernels with and without races are both common.
  EXPECT_GT(racy, kKernels / 4);
  EXPECT_LT(racy, kKernels * 9 / 10);
}

}  // namespace
}  // namespace warpwalk::test
