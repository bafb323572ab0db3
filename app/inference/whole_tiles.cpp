#include "inference/whole_tiles.hpp"

#include <algorithm>

#include "inference/size_choice.hpp"

namespace warpwalk::inference {
namespace {

/// The number of a buffer's elements in a trial.
int64_t lengthIn(const Trial& trial, const lesson::BufferSpec& spec) {
  int64_t length = 1;
  for (const std::string& side : spec.shape) length *= lesson::tryEvaluate(side, trial.names).value_or(0);
  return length;
}

}  // namespace

bool copesWithPartialTile(const std::string& size, const FittedLaunch& fitted, const Geometry& geometry,
                          const lesson::LaunchFile& file, Trials& trials) {
  Proposal ragged = fitted.proposal;
  --ragged.values.at(size);
  settleFollowers(geometry, ragged.values);
  const Trial& whole = fitted.samples[0];
  const Trial partial = trials.run(ragged);
  if (whole.end != Trial::End::Whole || partial.end != Trial::End::Whole) return false;
  if (partial.misaligns && !whole.misaligns) return false;

  return std::ranges::all_of(file.buffers, [&](const auto& buffer) {
    const auto& [name, spec] = buffer;
    if (spec.shape.empty() || !whole.buffers.contains(name)) return true;
    const Reach& before = whole.buffers.at(name);
    const Reach& after = partial.buffers.at(name);
    const bool wasCovered = std::cmp_equal(before.touchedCount, lengthIn(whole, spec));
    const int64_t length = lengthIn(partial, spec);
    return std::cmp_less_equal(after.length, length) && after.overwrites == before.overwrites &&
           (!wasCovered || std::cmp_equal(after.touchedCount, length));
  });
}

TileHabit tileHabitOf(const Program& kernel) {
  const KernelTraits traits(kernel, {});
  const auto limitsThreads = [&](const Guard& guard) {
    return !traits.sizesIn(guard.limit).empty() && traits.has(guard.index, Builtin::ThreadX);
  };
  if (std::ranges::any_of(traits.guards, limitsThreads)) return TileHabit::Guarded;

  const Geometry geometry(traits);
  const auto isCheckedByTiles = [](const auto& entry) {
    const std::vector<std::string>& steps = entry.second.checkedEvery;
    return !steps.empty() && std::ranges::count(steps, "1") == 0;
  };
  return std::ranges::any_of(geometry.rules, isCheckedByTiles) ? TileHabit::WholeTiles : TileHabit::Unknown;
}

}  // namespace warpwalk::inference
