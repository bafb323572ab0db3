#pragma once

#include <set>

#include "analysis/races/happens_before.hpp"
#include "trace/memory.hpp"
#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// Two accesses to the same bytes that nothing orders.
struct Conflict {
  ThreadAtSite first;  ///< The access that comes first in the code or, at one site, the lower thread's.
  ThreadAtSite second;
  ThreadCodes::Distance distance = ThreadCodes::Distance::Warp;
};

/// What a conflict amounts to.
enum class ConflictKind : uint8_t {
  Race,
  DuplicateWrite,  ///< Both accesses store the same value, which does no harm.
};

/// Gathers a launch's conflicts by array, and turns them into findings.
class Conflicts {
 public:
  Conflicts(const Launch& launch, const MemoryMap& map) : launch_(launch), map_(map) {}

  void add(const Conflict& conflict, ConflictKind kind);
  /// Whether a thread of this block is in one of the conflicts that the findings would quote.
  [[nodiscard]] bool involves(uint32_t block) const;
  /// Adds the findings: one for each cause of races, and a note for each other array with duplicate writes.
  void report(std::vector<Finding>& findings) const;

 private:
  struct ArrayConflicts {
    Conflict shown;              ///< The one conflict that the finding quotes.
    std::vector<bool> elements;  ///< For each element, whether it has a conflict.
    uint64_t count = 0;          ///< The number of such elements.
    std::set<uint32_t> sites;    ///< The sites of all the conflicts.
  };

  [[nodiscard]] bool isBetterExample(const Conflict& a, const Conflict& b) const;
  /// Makes a finding with everything but its message and hint.
  [[nodiscard]] Finding findingOf(FindingKind kind, const ArrayConflicts& group) const;
  [[nodiscard]] Finding describeRace(const ArrayConflicts& group) const;
  [[nodiscard]] Finding describeDuplicates(const ArrayConflicts& group) const;

  const Launch& launch_;
  const MemoryMap& map_;
  std::map<uint64_t, ArrayConflicts> races_;       ///< By the array's range.
  std::map<uint64_t, ArrayConflicts> duplicates_;  ///< By the array's range.
  std::vector<bool> contested_;  ///< For each site, whether several threads have stored to one cell there.
};

}  // namespace warpwalk::analysis
