#pragma once

#include "cpu/code.hpp"

namespace warpwalk::cpu {

/// What one block did, as a list of steps with no jump, which any block that takes the same path can play instead of
/// running the code.
///
/// All that depends only on a thread's place in its block has been worked out: loop counters, most branches, and the
/// addresses in shared memory. Where one of those did depend on the block's index or on data, a guard compares it with
/// what the recorded block had. A block that passes every guard has thus made the same branches, barriers and shared
/// accesses, in the same order.
struct Tape {
  /// The first rows hold blockIdx.x, y and z, and the constants follow them.
  static constexpr uint32_t kBlockIndexRows = 3;

  enum class Action : uint8_t {
    Compute,       ///< result = handler(inputs)
    Guard,         ///< Gives up unless inputs[0] and inputs[1] agree in their lowest `detail` bits.
    Shuffle,       ///< Each lane's result is inputs[0] of the lane that its word of inputs[1] names.
    LoadShared,    ///< Loads the result from sharedAccesses[detail].
    StoreShared,   ///< Stores inputs[0] there.
    UpdateShared,  ///< Applies an atomic there, with the operand inputs[0].
    AccessBuffer,  ///< Logs bufferAccesses[detail], at the pointer inputs[0]. Any values to write follow that.
    TakeLoaded,    ///< The result is value number `detail` of the latest load from a buffer.
    Synchronise,   ///< Logs synchronisations.events[detail].
  };

  struct Step {
    Action action = Action::Compute;
    Rounding rounding = Rounding::Nearest;
    uint16_t mask = 0;  ///< An index into `masks`.
    uint32_t detail = 0;
    Handler handler = nullptr;
    uint32_t result = kNone;
    std::array<uint32_t, 5> inputs{kNone, kNone, kNone, kNone, kNone};
  };

  struct Mask {
    LaneWords words;
    LaneMask lanes = 0;
  };

  /// Where the lanes of a step go in the block's shared memory.
  struct SharedAccess {
    /// How each group of this many lanes lies, if a whole warp moves 32-bit registers.
    static constexpr uint32_t kGroupLanes = 8;
    enum class Shape : uint8_t { Scattered, Consecutive, Broadcast };

    LaneWords offsets{};  ///< kNone for the lanes that take no part.
    const Operation* operation = nullptr;
    Shape shape = Shape::Scattered;
  };

  struct BufferAccess {
    const Operation* operation = nullptr;
    uint64_t base = 0;  ///< The address of the buffer that all the lanes must be in.
    uint16_t warp = 0;
  };

  std::vector<Step> steps;
  std::vector<Mask> masks;
  std::vector<Row> constants;
  std::vector<SharedAccess> sharedAccesses;
  std::vector<BufferAccess> bufferAccesses;
  EventLog synchronisations;  ///< The barriers and `__syncwarp` calls that order accesses to buffers.
  uint32_t rowCount = 0;
  bool readsOwnWrites = false;  ///< Whether the recorded block read back from a buffer what it wrote there.
};

}  // namespace warpwalk::cpu
