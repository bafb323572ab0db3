#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "cpu/ahead/tape.hpp"

namespace warpwalk::cpu {

/// Collects the steps of a Tape. Until `finish`, their operands are *values*, each of which is written only once. The
/// first values are the block's indices.
class TapeBuilder {
 public:
  using Value = uint32_t;

  /// Returns the value that has these contents in every block.
  Value constant(const Row& row);
  /// Appends a step for these lanes that has a result, and returns that.
  Value addWithResult(Tape::Step step, LaneMask lanes);
  /// Appends a step for these lanes that has none.
  void add(Tape::Step step, LaneMask lanes);
  /// Works as `addWithResult` or `add`, but does nothing if the previous step with this `place` was the same. That
  /// takes out of a loop whatever is the same in each pass.
  Value addUnlessRepeated(Tape::Step step, LaneMask lanes, uint64_t place);

  uint32_t addSharedAccess(const Tape::SharedAccess& access);
  uint32_t addBufferAccess(const Tape::BufferAccess& access) { return append(tape_.bufferAccesses, access); }
  /// Appends a step that logs a copy of the event.
  void addSynchronisation(const EventLog& log, const Event& event);

  /// Whether the tape has outgrown what is worth keeping.
  [[nodiscard]] bool isFull() const;

  /// Drops the steps that have no effect, and gives each value a row. `isOrdered` says of a buffer's address whether
  /// the order of its accesses matters. Synchronisations before the first such access or after the last are dropped
  /// too.
  Tape finish(const std::function<bool(uint64_t address)>& isOrdered) &&;

 private:
  uint16_t maskOf(LaneMask lanes);
  void dropUnneededSteps(const std::function<bool(uint64_t)>& isOrdered);
  void assignRows();

  Tape tape_;
  /// For each value, its index in Tape::constants, or kNone.
  std::vector<uint32_t> constantOfValue_ = std::vector<uint32_t>(Tape::kBlockIndexRows, kNone);
  std::unordered_multimap<size_t, Value> constantsByHash_;
  std::unordered_map<LaneMask, uint16_t> masks_;
  std::map<std::pair<const Operation*, LaneWords>, uint32_t> sharedAccesses_;
  std::unordered_map<uint64_t, uint32_t> latestSteps_;  ///< By place.
};

}  // namespace warpwalk::cpu
