#pragma once

#include <map>

#include "analysis/witness_log.hpp"
#include "analysis/witnesses.hpp"

namespace warpwalk::analysis {

/// Follows which bytes have been given a value, and reports reads of the others.
class Initialisation final : public Observer {
 public:
  /// Keeps the `defined` flags of `memory` up to date.
  Initialisation(const Launch& launch, const MemoryMap& map, const WitnessLog& log, MemoryImage& memory)
      : Observer(launch, map), log_(log), memory_(memory), blocks_(launch) {}

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override { return hasFirstWitnessIn(unsetReads_, block); }

 private:
  void noteUnsetRead(const Event& event, uint32_t lane, uint64_t address);
  [[nodiscard]] std::string cureFor(const Array& array, const ThreadAtSite& read) const;

  const WitnessLog& log_;
  MemoryImage& memory_;
  RunningBlocks<Bytes> blocks_;               ///< Which bytes of their shared memory are defined.
  std::map<uint64_t, Witnesses> unsetReads_;  ///< By range.
};

}  // namespace warpwalk::analysis
