#pragma once

#include "analysis/ahead/digest_writer.hpp"
#include "analysis/observer.hpp"

namespace warpwalk::analysis {

/// One block's events in a GPU's log, in the order in which they were logged.
struct LoggedBlock {
  const RangeLog& log;
  std::span<const uint32_t> indices;  ///< Into the log's events.
};

/// The steps of a block from a GPU's log that was found to make no mistake among its own threads. It is to a log what
/// a tape is to the interpreter: a block whose warps take the same steps, with the same lanes and the same addresses in
/// shared memory, needs no screen.
class LoggedPath final : public EventSink {
 public:
  /// Whether the screen's verdict on a block of this launch follows from its steps, whatever values it loads.
  static bool canStandFor(const ObserverContext& context);

  explicit LoggedPath(const Launch& launch) : program_(launch.program), stepsOfWarps_(launch.warpsPerBlock()) {}

  /// Must get the merged events of the block that is being screened.
  void consume(const EventLog& batch) override;
  /// Call it once that block has passed. Returns false if no path can stand for it.
  bool finish(const DigestWriter& writer);

  /// Makes the digest of a block that has taken this path. Returns false if it has not.
  bool digest(uint32_t index, LoggedBlock block, DigestWriter& writer, BlockDigest& digest);

 private:
  [[nodiscard]] bool isSameStep(const Event& step, const RangeLog& log, const Event& event) const;

  const Program& program_;
  RangeLog steps_;
  std::vector<std::vector<uint32_t>> stepsOfWarps_;  ///< For each warp, its indices among the steps.
  std::vector<uint32_t> digestedSteps_;              ///< The indices of those that a DigestWriter needs.
  PathCounts counts_;
  bool isTooLong_ = false;

  std::vector<uint32_t> eventsOfSteps_;  ///< For each step, the event that matches it in the latest block's log.
};

}  // namespace warpwalk::analysis
