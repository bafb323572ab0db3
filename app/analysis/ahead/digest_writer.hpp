#pragma once

#include "analysis/ahead/block_digest.hpp"

namespace warpwalk::analysis {

/// Makes a block's digest from its events, or from just those that a tape logs.
class DigestWriter final : public EventSink {
 public:
  /// `isQuiet` says of each slot of the map whether loads from it are BlockDigest::QuietLoads. All the arguments must
  /// outlive this object.
  DigestWriter(const Program& program, const MemoryMap& map, const std::vector<bool>& isQuiet);

  /// Begins to fill in `digest`, whose memory is reused.
  void start(BlockDigest& digest, uint32_t block);
  void consume(const EventLog& batch) override;
  /// Whether the block has done something that no digest can stand for.
  [[nodiscard]] bool hasFailed() const { return hasFailed_; }
  /// Completes the digest. Returns false if it `hasFailed`.
  bool finish();

  /// Returns the tallies of the finished digest's sites that did not access a buffer. Returns nothing if some site
  /// accessed both a buffer and shared memory.
  [[nodiscard]] std::optional<std::vector<CostTally>> innerTallies() const;

 private:
  void noteAccess(const EventLog& batch, const Event& event, const Site& site);
  /// For an access whose lanes go to different arrays.
  void noteScatteredAccess(const EventLog& batch, const Event& event, const Site& site);
  void addOutward(const EventLog& batch, const Event& access);

  const Program& program_;
  const MemoryMap& map_;
  const std::vector<bool>& isQuiet_;
  CostTallies tallies_;

  BlockDigest* digest_ = nullptr;
  EventLog synchronisations_;  ///< Those since the latest outward access. They matter only if another follows.
  bool hasOutwardAccess_ = false;
  bool hasFailed_ = false;
  /// For each site, how often the block has accessed a buffer there.
  std::vector<uint32_t> bufferAccessesAt_;
};

}  // namespace warpwalk::analysis
