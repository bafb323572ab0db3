#pragma once

#include <deque>

#include "runtime/launch_buffers.hpp"

namespace warpwalk::runtime {

struct LaunchOutcome {
  bool refused = false;
  RunEnd end = RunEnd::Finished;
  std::string output;
  std::string failedAssertions;  ///< As the real runtime prints them.
  bool trapped = false;
  std::map<uint32_t, WrittenSpan> written;  ///< By buffer.
  uint64_t events = 0;
};

/// Programs time a kernel by launching it hundreds of times on the same data. The interpreter always does the same
/// with the same input, so it need not do it again.
class LaunchMemo {
 public:
  using Fingerprint = std::pair<uint64_t, uint64_t>;

  /// Of the launch and all the memory that it can reach. Nothing if that would take longer than the launch is likely
  /// to.
  [[nodiscard]] std::optional<Fingerprint> fingerprintOf(const Launch& launch,
                                                         const std::vector<ReachedBuffer>& reached) const;
  /// Makes the changes to memory that the same launch made before, and returns its outcome.
  std::optional<LaunchOutcome> repeat(const Fingerprint& fingerprint, Allocations& memory) const;
  /// Call after every launch that ran and had no error.
  void note(const Launch& launch, const std::optional<Fingerprint>& fingerprint, const LaunchOutcome& outcome,
            Allocations& memory);

 private:
  struct Entry {
    Fingerprint fingerprint;
    LaunchOutcome outcome;
    std::map<uint32_t, std::shared_ptr<Contents>> results;
    uint64_t bytes = 0;
  };

  std::deque<Entry> entries_;
  uint64_t bytes_ = 0;
  std::map<std::string, uint64_t> eventsOfKernel_;  ///< In its latest launch.
};

}  // namespace warpwalk::runtime
