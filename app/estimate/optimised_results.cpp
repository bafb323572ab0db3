#include "estimate/optimised_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/results.hpp"
#include "cpu/block_sampler.hpp"
#include "ptx/fused_products.hpp"

namespace warpwalk::estimate {
namespace {

using Pages = cpu::UndoLog::Pages;

constexpr uint32_t kMostComparedBlocks = 256;
/// No further block is compared after this many of the interpreter's operations.
constexpr uint64_t kEnoughComparedOperations = 200'000;
constexpr uint64_t kMostOperationsOfComparedBlock = 10'000'000;

/// Notes whether any event at a site has logged something other than zero.
class RoundingWatch final : public EventSink {
 public:
  explicit RoundingWatch(uint32_t site = kNone) : site_(site) {}

  void consume(const EventLog& batch) override {
    for (const Event& event : batch.events) {
      if (event.site != site_) continue;
      sawRounding =
          sawRounding || std::ranges::any_of(std::span(batch.wordsOf(event), event.wordCount()), std::identity{});
    }
  }

  bool sawRounding = false;

 private:
  uint32_t site_;
};

/// A cell's value once the written pages have replaced their parts of a buffer.
Value valueAfter(const Pages& written, const Array& array, uint32_t buffer, uint64_t cell, const Contents& before) {
  const Field& field = array.fieldOf(cell);
  uint64_t bits = 0;
  for (uint32_t byte = 0; byte < field.bytes(); ++byte) {
    const uint64_t offset = array.offsetOfCell(cell) + byte;
    const uint64_t within = offset % cpu::UndoLog::kPageBytes;
    const auto page = written.find(baseOf(Space::Global, buffer) + offset - within);
    bits |= uint64_t{page != written.end() ? page->second[within] : before.bytes[offset]} << 8 * byte;
  }
  return field.valueIn(bits);
}

}  // namespace

OptimisedResults::OptimisedResults(const LaunchState& state, When when,
                                   const std::function<const OptimisedKernel*()>& optimised) {
  if (when == When::ProductsAreRounded && !ptx::mayFuseProducts(state.launch.program)) return;

  // Run the recorded kernel on as many blocks as is quick.
  Launch probed = state.launch;
  RoundingWatch watch(ptx::logRoundingOfProducts(probed.program));
  MemoryMap map;
  map.assign(probed, state.buffers, state.reachable);
  cpu::BlockSampler recordedRun(probed, map, state.memory, state.cancelled);
  std::vector<uint32_t> blocks;
  for (const uint32_t block : cpu::spreadBlocks(probed.grid, kMostComparedBlocks)) {
    if (recordedRun.operations() >= kEnoughComparedOperations) break;
    if (!recordedRun.run(block, kMostOperationsOfComparedBlock, watch)) return;
    blocks.push_back(block);
  }
  const Pages recorded = recordedRun.takeResults();

  // Run the optimised one on the same blocks.
  const OptimisedKernel* kernel = when == When::Always || watch.sawRounding ? optimised() : nullptr;
  if (kernel == nullptr) return;
  const OptimisedLaunch plain(*kernel, state);
  cpu::BlockSampler plainRun(plain.launch, plain.map, state.memory, state.cancelled);
  RoundingWatch nobody;
  for (const uint32_t block : blocks) {
    if (!plainRun.run(block, kMostOperationsOfComparedBlock, nobody)) return;
  }
  const Pages computed = plainRun.takeResults();

  uint64_t cells = 0;
  for (const auto& [page, bytes] : std::map(recorded.begin(), recorded.end())) {
    if (const auto other = computed.find(page); other != computed.end() && other->second == bytes) continue;
    const auto buffer = static_cast<uint32_t>(arrayIndexOf(page));
    const Array& array = state.buffers[buffer];
    array.forEachCellIn(offsetOf(page), bytes.size(), [&](uint64_t cell) {
      const Difference each{buffer, cell, valueAfter(recorded, array, buffer, cell, state.memory[buffer]),
                            valueAfter(computed, array, buffer, cell, state.memory[buffer])};
      if (each.recorded.type == Scalar::Pointer) return;
      if (!areEqual(each.recorded, each.optimised)) differences_.push_back(each);
      if (std::isfinite(each.recorded.number())) {
        scale_ += (std::abs(each.recorded.number()) - scale_) / static_cast<double>(++cells);
      }
    });
  }
}

std::optional<Finding> OptimisedResults::note(const Program& program, const std::vector<Array>& buffers,
                                              const MemoryImage& after, Judge judge) const {
  // A sample's value stands only if the other blocks left it so. With atomics, a large difference may be one of order.
  const auto isRounding = [this](const Difference& each) {
    return agreeRoughly(each.optimised, each.recorded, scale_);
  };
  std::vector<Difference> confirmed;
  std::ranges::copy_if(differences_, std::back_inserter(confirmed),
                       [&, hasAtomics = program.has(SiteKind::Atomic)](const Difference& each) {
                         const std::optional<Value> real = after[each.buffer].cell(buffers[each.buffer], each.cell);
                         return real && areEqual(*real, each.recorded) && (!hasAtomics || isRounding(each));
                       });
  if (confirmed.empty()) return std::nullopt;

  const auto large = std::ranges::find_if_not(confirmed, isRounding);
  const bool onlyRounded = large == confirmed.end();
  const Difference& shown = onlyRounded ? confirmed[0] : *large;
  const Array& array = buffers[shown.buffer];
  Finding finding{.kind = FindingKind::OptimisedDiffers,
                  .text = analysis::optimisedValueText(array, shown.cell, shown.optimised, shown.recorded),
                  .file = program.files[program.line.file],
                  .lines = {program.line.line},
                  .count = confirmed.size(),
                  .array = array.name};

  if (!ptx::mayFuseProducts(program)) {
    finding.hint =
        "Look for what C++ leaves undefined, such as an int that overflows, or a pointer that is cast to another type.";
  } else if (judge == Judge::Program) {
    finding.hint =
        "Plain nvcc fuses multiplications and additions, which changes the last digits. A check that compares floats "
        "exactly can therefore pass here and fail there. Allow a difference that grows with the values, or build with "
        "--fmad=false.";
  } else if (onlyRounded) {
    finding.kind = FindingKind::Rounding;
    finding.hint = analysis::kFusingHint;
  } else {
    finding.hint =
        "The optimiser fuses multiplications and additions, which changes the last digits. Those decide the result "
        "where terms nearly cancel, are compared, or are used again and again.";
  }
  return finding;
}

}  // namespace warpwalk::estimate
