#pragma once

#include <set>

#include "analysis/races/happens_before.hpp"
#include "trace/memory.hpp"
#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// Two accesses to the same bytes that nothing orders.
struct Conflict {
  ThreadAtSite first;  ///< The one that comes first in the code, or else the lower thread's.
  ThreadAtSite second;
  ThreadCodes::Distance distance = ThreadCodes::Distance::Warp;
};

/// Gathers a launch's conflicts by array, and words them.
class Conflicts {
 public:
  Conflicts(const Launch& launch, const MemoryMap& map) : launch_(launch), map_(map) {}

  /// With `harmless`, both store the same value.
  void add(const Conflict& conflict, bool harmless);
  [[nodiscard]] bool involves(uint32_t block) const;
  void report(std::vector<Finding>& findings) const;

 private:
  struct InArray {
    Conflict shown;
    std::vector<bool> elements;
    uint64_t count = 0;
    std::set<uint32_t> sites;
  };

  [[nodiscard]] bool showsMore(const Conflict& a, const Conflict& b) const;
  [[nodiscard]] Finding findingOf(FindingKind kind, const InArray& group) const;
  [[nodiscard]] Finding describeRace(const InArray& group) const;
  [[nodiscard]] Finding describeDuplicates(const InArray& group) const;

  const Launch& launch_;
  const MemoryMap& map_;
  std::map<uint64_t, InArray> races_;  ///< By range.
  std::map<uint64_t, InArray> duplicates_;
  std::vector<bool> contested_;  ///< By site: several threads have stored to one cell there.
};

}  // namespace warpwalk::analysis
