#pragma once

#include "analysis/observer.hpp"

namespace warpwalk::analysis {

/// Counts what each line's loads, stores and branches cost as they are written, and notes the line that wastes most.
class CostCounter final : public Observer {
 public:
  CostCounter(const Launch& launch, const MemoryMap& map)
      : Observer(launch, map), sites_(launch.program.sites.size()), latest_(sites_.size()) {}

  void consume(const EventLog& batch) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool onlyCounts() const override { return true; }

 private:
  /// A request, and what it cost.
  struct Priced {
    LaneMask lanes = 0;
    std::vector<uint64_t> addresses;
    Cost cost;
  };

  struct Tally {
    Cost cost;
    /// Branches at which the lanes do not just part in two at one place, as they must at an array's end.
    uint64_t scattered = 0;
    uint64_t worst = 0;  ///< The most sectors and wavefronts of one request, which is the witness's.
    ThreadAtSite witness;
  };

  const Cost& priceOf(const EventLog& batch, const Event& request);
  /// The sectors, wavefronts or branches that a cure could save; 0 if they are not worth a note.
  [[nodiscard]] uint64_t wasteAt(uint32_t site) const;
  [[nodiscard]] Finding describe(uint32_t site) const;

  std::vector<Tally> sites_;
  std::vector<Priced> latest_;  ///< By site.
};

}  // namespace warpwalk::analysis
