#pragma once

#include <map>

#include "analysis/observer.hpp"
#include "analysis/witnesses.hpp"

namespace warpwalk::analysis {

/// Explains the accesses that the device skipped: one finding for each array and each way of missing it.
class BadAccesses final : public Observer {
 public:
  using Observer::Observer;

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;

 private:
  enum class Fault : uint8_t { NoArray, Freed, ReadOnly, Misaligned, BeforeStart, PastEnd };

  [[nodiscard]] Fault classify(uint64_t address, const Site& site) const;
  [[nodiscard]] Finding describe(Fault fault, const Witnesses& witnesses) const;
  [[nodiscard]] std::string hintPastEnd(const Array& array) const;

  std::map<std::pair<Fault, uint64_t>, Witnesses> groups_;
};

}  // namespace warpwalk::analysis
