#pragma once

#include "trace/launch.hpp"
#include "trace/memory.hpp"

namespace warpwalk::cpu {

/// A set of arrays, with one bit for each. Arrays may share a bit, so two sets that overlap only *may* have an array in
/// common.
using ArraySet = uint64_t;

/// Returns the set with just the array that an address belongs to.
ArraySet arraySetOf(uint64_t address);

/// The part of a loop that decides whether it ends: its exits, and all that they depend on within the loop.
struct LoopSlice {
  uint32_t loop = kNone;  ///< An index into Program::loops.
  uint32_t first = 0;     ///< The loop's first instruction.
  uint32_t last = 0;      ///< The loop's last instruction, which jumps back to the first.

  /// Whether one thread can run the slice alone. It cannot if the slice has a vote or a clock, for example.
  bool runsAlone = true;
  std::vector<bool> members;        ///< For each instruction from `first` on, whether it is in the slice.
  std::vector<uint32_t> rejoinsAt;  ///< For each conditional jump from `first` on, where its two paths meet again.
  std::vector<uint32_t> registers;  ///< The registers that the slice writes.

  bool polls = false;        ///< The loop has an atomic or volatile access.
  bool meetsOthers = false;  ///< The loop has a barrier or a warp function.
  ArraySet otherWrites = 0;  ///< The arrays that the loop may write outside the slice.

  [[nodiscard]] bool holds(uint32_t instruction) const { return instruction >= first && instruction <= last; }
  [[nodiscard]] bool decides(uint32_t instruction) const { return members[instruction - first]; }
};

/// Returns the slice of each of a launch's loops. A loop comes before those around it.
std::vector<LoopSlice> sliceLoops(const Launch& launch, const MemoryMap& map);

}  // namespace warpwalk::cpu
