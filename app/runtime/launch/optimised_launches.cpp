#include "runtime/launch/optimised_launches.hpp"

#include <utility>
#include "base/error.hpp"
#include "estimate/estimator.hpp"

namespace warpwalk::runtime {
namespace {

using Results = estimate::OptimisedResults;

/// A kernel's first launch may be a warm-up on zeros, so a few are compared.
constexpr uint32_t kMostComparedLaunches = 3;

}  // namespace

const estimate::OptimisedKernel* OptimisedLaunches::build(const Kernel& kernel, const Program& recorded) {
  Build& built = builds_[&kernel];
  if (!std::exchange(built.wasTried, true)) {
    try {
      const Card card = settings_.estimatedCard.value_or(settings_.card.value_or(usualCard()));
      built.kernel.emplace(settings_.optimisedPtx(recorded.symbol, card), recorded, kernel.source->module);
      if (settings_.estimatedCard) built.onCard = settings_.optimised(recorded.symbol, card);
    } catch (const Error& error) {
      built.whyMissing = error.what();
    }
  }
  return built.kernel ? &*built.kernel : nullptr;
}

void OptimisedLaunches::addEstimate(const Kernel& kernel, LaunchRecord& record, const estimate::LaunchState& state) {
  const estimate::OptimisedKernel* optimised = build(kernel, record.launch.program);
  Build& built = builds_[&kernel];
  record.onCard = built.onCard;
  record.whyUnestimated = built.whyMissing;
  if (optimised == nullptr || !built.onCard || !built.whyMissing.empty()) return;

  try {
    record.estimate = estimate::estimateLaunch(*optimised, *built.onCard, state);
  } catch (const Error& error) {
    // To give up on a block takes long, so the kernel's later launches are not tried.
    record.whyUnestimated = built.whyMissing = error.what();
  }
}

void OptimisedLaunches::beforeLaunch(const Kernel& kernel, LaunchRecord& record, const estimate::LaunchState& state) {
  results_.reset();
  const Program& recorded = record.launch.program;
  if (!settings_.optimisedPtx) return;
  if (recorded.line.line == 0) {
    if (settings_.estimatedCard) record.whyUnestimated = "it is a library's kernel";
    return;
  }

  if (settings_.estimatedCard) addEstimate(kernel, record, state);
  if (hasNoted_ || ++builds_[&kernel].comparedLaunches > kMostComparedLaunches) return;
  const Results::When when = settings_.estimatedCard ? Results::When::Always : Results::When::ProductsAreRounded;
  results_.emplace(state, when, [&] { return build(kernel, recorded); });
}

std::optional<Finding> OptimisedLaunches::noteAfter(const estimate::LaunchState& state) {
  if (!results_) return std::nullopt;
  std::optional<Finding> note =
      results_->note(state.launch.program, state.buffers, state.memory, Results::Judge::Program);
  results_.reset();
  hasNoted_ = note.has_value();
  return note;
}

}  // namespace warpwalk::runtime
