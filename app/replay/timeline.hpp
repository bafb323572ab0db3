#pragma once

#include <map>
#include <span>

#include "trace/memory.hpp"
#include "trace/recording.hpp"

namespace warpwalk::replay {

/// The lanes of one event that belong to one step.
struct Piece {
  uint32_t event = 0;
  LaneMask lanes = 0;
  uint32_t step = 0;
};

/// One source-level action by every warp that is at that point.
struct Step {
  uint32_t site = kNone;  ///< The first of its sites; kNone for the start and the end.
  uint32_t pass = kNone;  ///< Of the innermost loop, from 0.
  uint32_t firstPiece = 0;
  uint32_t pieceCount = 0;
};

enum class BlockOrder : uint8_t {
  Together,
  OneAtATime,
  AsExecuted,  ///< One at a time, in the order in which a GPU began them.
  AsRecorded,  ///< Warp by warp, as the log has them.
};

/// Those that suit a launch, its usual one first.
std::vector<BlockOrder> ordersFor(const Recording& recording, uint32_t launch);

/// Puts a launch's events in the order of the textbook picture. The order respects happens-before: nothing follows a
/// barrier before its whole block has arrived, and synchronising accesses to one address keep their recorded order.
/// Step 0 is before anything has run, and the last step is after everything.
class Timeline {
 public:
  Timeline(const LaunchRecord& record, const MemoryMap& map, BlockOrder order = BlockOrder::Together);

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  [[nodiscard]] uint32_t lastStep() const { return size32(steps_) - 1; }
  [[nodiscard]] const std::vector<uint32_t>& barrierSteps() const { return barrierSteps_; }
  [[nodiscard]] std::span<const Piece> piecesOf(uint32_t step) const {
    return std::span(pieces_).subspan(steps_[step].firstPiece, steps_[step].pieceCount);
  }

  /// The indices in the log of a thread's events, in its own order.
  [[nodiscard]] std::vector<uint32_t> eventsOf(ThreadId thread) const;
  /// The thread's last piece up to this step; null if it has not begun.
  [[nodiscard]] const Piece* latestPiece(ThreadId thread, uint32_t step) const;
  /// The last step in which the thread takes part; 0 if none.
  [[nodiscard]] uint32_t finalStepOf(ThreadId thread) const;
  /// The same for each lane of a warp.
  [[nodiscard]] const std::array<uint32_t, kWarpSize>& finalStepsOf(uint32_t block, uint32_t warp) const {
    return warpOf({block, warp * kWarpSize}).finalSteps;
  }
  [[nodiscard]] std::vector<Piece> piecesOf(ThreadId thread) const;
  [[nodiscard]] std::vector<Piece> piecesOfWarp(uint32_t block, uint32_t warp) const;
  /// Those of the thread's warp in one step.
  [[nodiscard]] std::vector<Piece> piecesOfWarpAt(ThreadId thread, uint32_t step) const;
  /// The step that shows one of a thread's events. For one that is no step, the thread's next step, or its last.
  [[nodiscard]] uint32_t stepOf(ThreadId thread, uint32_t event) const;

 private:
  friend class StepBuilder;

  struct Warp {
    std::vector<uint32_t> events;
    std::vector<uint32_t> pieces;
    std::array<uint32_t, kWarpSize> finalSteps{};
  };

  [[nodiscard]] const Warp& warpOf(ThreadId thread) const;

  const EventLog& log_;
  std::vector<Step> steps_;
  std::vector<Piece> pieces_;
  std::vector<uint32_t> barrierSteps_;
  std::map<std::pair<uint32_t, uint32_t>, Warp> warps_;  ///< By block and warp.
};

}  // namespace warpwalk::replay
