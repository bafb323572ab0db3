#include "replay/closeup/block_study.hpp"

#include <utility>

namespace warpwalk::replay {

BlockStudy::BlockStudy(const Replay& of, uint32_t index)
    : replay(of),
      accesses(of, index),
      uses(usesOf(of, accesses, allThreads())),
      rounds(roundsOf(of, accesses, uses)),
      product(productOf(of, accesses, uses)) {}

ThreadRange BlockStudy::warpOf(uint32_t thread) const {
  const uint32_t first = thread / kWarpSize * kWarpSize;
  return {first, std::min(first + kWarpSize, allThreads().end)};
}

bool BlockStudy::opensOnRounds() const {
  if (!rounds || product) return false;

  // The rows are in index order, which would hide the form of a matrix.
  uint32_t stepsInRounds = 0;
  for (size_t index = 1; index < rounds->rows.size(); ++index) {
    const Rounds::Row& row = rounds->rows[index];
    const auto isThatMatrix = [&](const ArrayUse& use) { return use.key.range == row.holder.id && use.form.rows > 1; };
    if (!row.holder.isRegister && std::ranges::any_of(uses, isThatMatrix)) return false;
    if (row.round != 0) stepsInRounds += row.endStep - std::min(rounds->rows[index - 1].endStep, row.endStep);
  }

  uint32_t ownSteps = 0;
  uint32_t latest = 0;
  for (const Piece& piece : replay.timeline().piecesOfWarp(block(), 0)) {
    if (std::exchange(latest, piece.step) != piece.step) ++ownSteps;
  }
  return 3 * stepsInRounds >= ownSteps;
}

const VariableHistory& BlockStudy::historyOf(uint32_t thread) const {
  return histories_.try_emplace(thread, replay, ThreadId{block(), thread}).first->second;
}

}  // namespace warpwalk::replay
