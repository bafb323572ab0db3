#pragma once

#include <set>

#include "analysis/ahead/block_digest.hpp"
#include "runtime/launch/launch_memo.hpp"

namespace warpwalk::runtime {

/// Watches a launch's events for what the host must hear of: the bytes that were used, and the threads that trapped.
class LaunchWatch final : public analysis::DigestSink {
 public:
  /// `followed` are the buffers that get a footprint in the outcome.
  LaunchWatch(const Launch& launch, const std::set<uint32_t>& followed, LaunchOutcome& outcome)
      : launch_(launch), followed_(followed), outcome_(outcome), stretches_(launch.program.sites.size()) {}

  void consume(const EventLog& batch) override;
  [[nodiscard]] bool needsLoadsFrom(uint32_t buffer) const override { return followed_.contains(buffer); }
  void consumeDigest(const analysis::BlockDigest& digest) override;
  /// Must be called after the last event, to complete the outcome.
  void finish();

 private:
  /// What one site has lately touched of one buffer. Most accesses only lengthen it, which needs no lookup.
  struct Stretch {
    uint64_t range = ~uint64_t{0};  ///< The buffer's address range.
    WrittenSpan span;
    WrittenSpan* hull = nullptr;  ///< The buffer's entry among the outcome's spans.
    ByteSet* exact = nullptr;     ///< Its part of the buffer's footprint, or null if the buffer is not followed.
  };

  template <class Log>
  void noteAccess(const Log& batch, const Event& event, const Site& site);
  /// Enters a stretch in the outcome, and empties it.
  static void flush(Stretch& stretch);
  /// Makes a site's stretch that of the buffer at this address.
  void retarget(Stretch& stretch, const Site& site, uint64_t address);
  void noteTrap(const Event& event, const Site& site);

  const Launch& launch_;
  const std::set<uint32_t>& followed_;
  LaunchOutcome& outcome_;
  std::vector<Stretch> stretches_;  ///< One for each site.
};

}  // namespace warpwalk::runtime
