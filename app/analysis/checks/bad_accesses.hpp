#pragma once

#include <map>

#include "analysis/witness_log.hpp"
#include "analysis/witnesses.hpp"

namespace warpwalk::analysis {

/// Explains the accesses that the device skipped: one finding for each set of threads and each way of missing.
class BadAccesses final : public Observer {
 public:
  BadAccesses(const Launch& launch, const MemoryMap& map, const WitnessLog& log) : Observer(launch, map), log_(log) {}

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override { return hasFirstWitnessIn(groups_, block); }

 private:
  enum class Fault : uint8_t { NoArray, Freed, ReadOnly, Misaligned, BeforeStart, PastEnd };

  [[nodiscard]] Fault classify(uint64_t address, const Site& site) const;
  [[nodiscard]] Finding describe(Fault fault, const Witnesses& witnesses) const;
  [[nodiscard]] Remark remarkOn(const ThreadAtSite& deed) const;

  const WitnessLog& log_;
  std::map<std::pair<Fault, uint64_t>, Witnesses> groups_;
};

}  // namespace warpwalk::analysis
