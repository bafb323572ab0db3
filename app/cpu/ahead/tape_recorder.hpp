#pragma once

#include "cpu/ahead/tape_builder.hpp"
#include "cpu/warp_state.hpp"
#include "trace/memory.hpp"

namespace warpwalk::cpu {

/// How an instruction on two integers can go wrong with no sign in the events.
enum class Hazard : uint8_t { None, ZeroDivisor, SumOverflows, DifferenceOverflows, ProductOverflows, ShiftOverflows };

/// Makes a Tape by watching a block run. The block must be known to make only valid accesses.
///
/// A value *varies* if it may differ between blocks: it comes from the block's index or from memory that others can
/// write. Only work on such values goes on the tape. Every other value is a constant, which is read off the running
/// block when a step needs it.
class TapeRecorder {
 public:
  /// One operation of some lanes of a warp, which has not yet written its results.
  struct Moment {
    uint16_t warp;
    WarpState& state;
    const Operation& operation;
    LaneMask lanes;
  };

  /// The tape gives up for a block in which values that vary meet one of the `hazards`. That has an entry for each
  /// instruction, or none at all. All the arguments must outlive this object.
  TapeRecorder(const Launch& launch, const Code& code, const MemoryMap& map, std::span<const Hazard> hazards);

  /// Call it when lanes come to an operation.
  void before(const Moment& now);
  /// Call it when lanes are about to leave a barrier or a warp function.
  void beforeLeaving(const Moment& now);
  /// Call it when they have logged that, as the batch's last event.
  void afterLeaving(const EventLog& batch);

  /// Whether the block has done something that a tape cannot hold, or too much.
  [[nodiscard]] bool hasFailed() const { return hasFailed_ || builder_.isFull(); }
  /// See TapeBuilder::finish.
  Tape finish(const std::function<bool(uint64_t)>& isOrdered) && { return std::move(builder_).finish(isOrdered); }

 private:
  using Value = TapeBuilder::Value;

  /// Some lanes of a slot that hold a value which varies.
  struct Piece {
    LaneMask lanes = 0;
    Value value = 0;
  };

  /// A row of a warp's registers, or one 32-bit word of its lanes' local memory.
  struct Slot {
    std::vector<Piece> pieces;
    LaneMask varying = 0;  ///< The lanes of all the pieces.
    LaneMask narrow = 0;   ///< The lanes whose high word means nothing.
  };

  // tape_recorder.cpp: slots, arithmetic, branches and warp functions.

  Slot& slotOf(const Moment& now, uint32_t index) { return slots_[now.warp][index]; }
  [[nodiscard]] bool varies(const Moment& now, uint32_t slot) { return (slotOf(now, slot).varying & now.lanes) != 0; }
  /// Returns the constant that a slot holds in the recorded block.
  Value constantIn(const Moment& now, uint32_t slot);
  /// Returns a constant with the same word in each lane.
  Value uniform(uint32_t word);
  /// Returns one value for all the moment's lanes of a slot.
  Value read(const Moment& now, uint32_t slot);
  /// With kNone for `value`, the lanes hold a constant from now on.
  void write(const Moment& now, uint32_t slot, Value value);
  void copy(const Moment& now, uint32_t from, uint32_t to);
  Value compute(const Moment& now, Handler handler, std::initializer_list<Value> inputs);
  /// Makes the tape give up for a block in which the lowest bits of a row differ from the recorded block's.
  void guard(const Moment& now, uint32_t row, uint32_t bits);
  [[nodiscard]] bool isWideResult(const Operation& operation, uint32_t index) const;
  void recordCompute(const Moment& now);
  /// Adds a guard against the hazard of the step that computes a whole instruction.
  void guardAgainst(Hazard hazard, const Moment& now, const Tape::Step& step);
  void recordShuffle(const Moment& now, ShuffleMode mode);

  // tape_accesses.cpp: loads, stores and atomics.

  void recordAccess(const Moment& now);
  void recordBufferAccess(const Moment& now, uint64_t base);
  void recordSharedAccess(const Moment& now, const LaneWords& offsets);
  void recordLocalAccess(const Moment& now, const LaneWords& offsets);
  /// These two move the value with this index, for lanes that all have the same offset into their local memory.
  void loadLocal(const Moment& now, uint32_t offset, uint32_t index);
  void storeLocal(const Moment& now, uint32_t offset, uint32_t index);

  const Launch& launch_;
  const Code& code_;
  const MemoryMap& map_;
  std::span<const Hazard> hazards_;
  TapeBuilder builder_;
  std::vector<std::vector<Slot>> slots_;  ///< For each warp, its rows and then its words of local memory.
  bool hasFailed_ = false;
};

}  // namespace warpwalk::cpu
