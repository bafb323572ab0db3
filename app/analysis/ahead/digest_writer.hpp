#pragma once

#include "analysis/ahead/block_digest.hpp"

namespace warpwalk::analysis {

/// Makes a block's digest from all its events. For a block that follows a known path, it needs only the ranges of the
/// accesses to buffers, the synchronisations and what is printed.
class DigestWriter final : public EventSink, public RangeSink {
 public:
  /// `isQuiet` says of each slot of the map whether loads from it are BlockDigest::QuietLoads. All the arguments must
  /// outlive this object.
  DigestWriter(const Program& program, const MemoryMap& map, const std::vector<bool>& isQuiet);

  /// Whether it needs a block's events at a site that is not an access, even if the block follows a known path.
  static bool needsEventsAt(const Site& site) { return synchronises(site) || prints(site); }

  /// Begins to fill in `digest`, whose memory is reused.
  void start(BlockDigest& digest, uint32_t block);
  void consume(const EventLog& batch) override;
  void consumeRanges(const RangeLog& batch) override;
  /// Takes one event of such a batch.
  void consumeRange(const RangeLog& batch, const Event& event);
  /// Whether the block has done something that no digest can stand for.
  [[nodiscard]] bool hasFailed() const { return hasFailed_; }
  /// Completes the digest. Returns false if it `hasFailed`.
  bool finish();

  /// The same for a block that came as ranges. `path` must outlive the digest.
  bool finishOn(const PathCounts& path);

  /// Returns the counts of the finished digest's path. Returns nothing if some site accessed both a buffer and shared
  /// memory.
  [[nodiscard]] std::optional<PathCounts> pathCounts() const;

 private:
  static bool synchronises(const Site& site) { return site.kind == SiteKind::Barrier || site.ordersWarp(); }
  static bool prints(const Site& site) { return site.kind == SiteKind::Print || site.kind == SiteKind::PrintArgument; }

  void noteAccess(const EventLog& batch, const Event& event, const Site& site);
  /// For an access whose lanes may go to buffers, and none of which was skipped.
  void noteRanges(const RangeLog& batch, const Event& event, const Site& site);
  /// For an event that is not an access.
  void noteOther(const EventLog& batch, const Event& event, const Site& site);
  // `address` is that of any of the lanes.
  void countBufferAccess(const Event& event, uint64_t address);
  void addQuietLoad(uint64_t address, WrittenSpan span);
  void addOutward(const RangeLog& batch, const Event& access, const Site& site);

  const Program& program_;
  const MemoryMap& map_;
  const std::vector<bool>& isQuiet_;
  CostTallies tallies_;

  BlockDigest* digest_ = nullptr;
  EventLog synchronisations_;  ///< Those since the latest outward access. They matter only if another follows.
  RangeLog latestAccess_;
  bool hasOutwardAccess_ = false;
  bool hasFailed_ = false;
  /// For each site, how often the block has accessed a buffer there.
  std::vector<uint32_t> bufferAccessesAt_;
};

}  // namespace warpwalk::analysis
