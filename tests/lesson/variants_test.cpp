// Checks every lesson's variants against what their texts claim.
#include <set>

#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

/// The first finding of each lesson and variant that has one. Every other must have none.
const std::map<std::string, std::string>& firstFindings() {
  static const std::map<std::string, std::string> all{
      {"grid-stride no-loop", "wrong-result"},
      {"matrix-indexing launch-1d", "unwritten-output"},
      {"matrix-indexing no-guard", "out-of-bounds"},
      {"matrix-indexing too-many-threads", "invalid-launch"},
      {"tiled-matmul rounded-down", "invalid-launch"},
      {"tiled-matmul unguarded", "out-of-bounds"},
      {"many-saxpy racy", "race"},
      {"vector-add no-guard", "out-of-bounds"},
      {"vector-add rounded-down", "unwritten-output"},
      {"stride-loop no-loop", "unwritten-output"},
      {"stride-loop block-stride", "duplicate-write"},
      {"warps default", "divergent-branch"},
      {"warps loop", "divergent-branch"},
      {"coalescing structs", "uncoalesced"},
      {"volume-indexing wrong-side", "race"},
      {"missing-barrier default", "race"},
      {"missing-barrier one-warp", "race"},
      {"missing-barrier in-branch", "barrier-divergence"},
      {"block-barrier default", "race"},
      {"stencil no-halo", "uninitialized-read"},
      {"transpose default", "uncoalesced"},
      {"transpose tiled", "bank-conflict"},
      {"histogram racy", "race"},
      {"float-order default", "rounding"},
      {"prefix-sum one-barrier", "race"},
      {"reduction-ladder default", "divergent-branch"},
      {"reduction-ladder strided", "bank-conflict"},
      {"host-and-device host-pointer", "invalid-pointer"},
      {"host-and-device no-copy-back", "unread-result"},
      {"error-checking caught", "invalid-launch"},
      {"error-checking overrun", "out-of-bounds"},
      {"error-checking unchecked", "invalid-launch"},
      {"error-checking wait-only", "invalid-launch"},
      {"greyscale byte-sum", "wrong-result"},
      {"greyscale one-channel", "wrong-result"},
      {"convolution-2d no-edge", "out-of-bounds"},
      {"convolution-2d no-halo", "uninitialized-read"},
      {"coarsening old-index", "unwritten-output"},
      {"matmul-ladder default", "uncoalesced"},
      {"matmul-ladder one-buffer", "race"},
      {"tensor-cores no-fill", "uninitialized-read"},
      {"tensor-cores wrong-layout", "wrong-result"},
      {"softmax no-correction", "wrong-result"},
      {"softmax overflow", "wrong-result"},
      {"layer-norm no-epsilon", "wrong-result"},
      {"layer-norm one-pass", "wrong-result"},
      {"flash-attention no-fade", "wrong-result"},
      {"work-efficient-scan no-barrier", "race"},
      {"work-efficient-scan up-only", "wrong-result"},
      {"compaction one-too-far", "wrong-result"},
      {"merge ties", "unwritten-output"},
      {"radix-sort high-first", "wrong-result"},
      {"radix-sort unstable", "wrong-result"},
      {"sparse-matvec one-too-many", "out-of-bounds"},
      {"graph-search racy", "race"},
      {"streams no-wait", "missing-sync"},
      {"unified-memory no-wait", "missing-sync"},
      {"timing default", "not-gpu-time"},
      {"timing three-runs", "not-gpu-time"},
      {"timing host-clock", "untimed-work"},
      {"timing no-wait", "missing-sync"},
  };
  return all;
}

/// The end of what each correct program prints.
const std::map<std::string, std::string>& outputs() {
  static const std::map<std::string, std::string> all{
      {"host-and-device default", "The host has 6 2 8 10\n"},
      {"host-and-device no-copy-back", "The host has 3 1 4 5\n"},
      {"host-and-device short-copy", "The host has 6 1 4 5\n"},
      {"error-checking default", "The first value is 7\n"},
      {"error-checking overrun", "The first value is 7\n"},
      {"error-checking caught", "The launch failed: invalid argument\n"},
      {"error-checking wait-only", "The wait reports success\n"},
      {"streams default", "The last value is 6\n"},
      {"streams one-stream", "The last value is 6\n"},
      {"streams pageable", "The last value is 6\n"},
      {"streams event", "The value is 9\n"},
      {"unified-memory default", "x[0] is 2\n"},
      {"unified-memory to-and-fro", "x[0] is 15\n"},
      {"timing default", "x[0] is 11\n"},
      {"timing no-wait", "One launch: 0 ms\nx[0] is 11\n"},
  };
  return all;
}

/// Whether the first finding depends on the order of atomics, or on the last bit of a sum or a library function.
bool mayVary(const std::string& name, const Recording& recording) {
  if (recording.findings.empty()) return false;
  const FindingKind kind = recording.findings[0].kind;
  if (name == "compaction atomic" || name == "graph-search default") return kind == FindingKind::OptimisedDiffers;
  const bool rounds = name == "float-order atomic" || name.starts_with("flash-attention") ||
                      name.starts_with("softmax") || name.starts_with("layer-norm");
  return rounds && kind == FindingKind::Rounding;
}

using Variants = OnEachDevice;

TEST_P(Variants, EachOpensWithTheFindingThatItIsAbout) {
  std::set<std::string> seen;
  for (lesson::Lesson& each : lesson::listLessons()) {
    if (each.file.exercise) continue;
    each.file.variants.emplace_back("default");
    for (const std::string& variant : each.file.variants) {
      const std::string name = each.id + " " + variant;
      SCOPED_TRACE(name);
      seen.insert(name);

      const Recording recording = run({.target = each.id, .variant = variant, .device = device()});
      EXPECT_EQ(recording.findings.empty() || mayVary(name, recording) ? "" : nameOf(recording.findings[0].kind),
                firstFindings().contains(name) ? firstFindings().at(name) : "");
      EXPECT_THAT(recording.guesses, IsEmpty());
      EXPECT_EQ(recording.device, device());
      if (outputs().contains(name)) {
        EXPECT_THAT(recording.program().standardOutput, ::testing::EndsWith(outputs().at(name)));
      }
    }
  }
  for (const auto& [name, kind] : firstFindings()) EXPECT_TRUE(seen.contains(name)) << name;
  for (const auto& [name, output] : outputs()) EXPECT_TRUE(seen.contains(name)) << name;
}

RUN_ON_EACH_DEVICE(Variants);

}  // namespace
}  // namespace warpwalk::test
