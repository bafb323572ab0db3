#pragma once

#include <set>
#include <unordered_map>

#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// The threads that made one mistake, and the lowest one at the first site where any did. That choice does not depend
/// on the order in which warps ran.
class Witnesses {
 public:
  void add(const Event& event, uint32_t lane, uint64_t address = 0);

  [[nodiscard]] uint64_t threadCount() const { return threadCount_; }
  [[nodiscard]] uint32_t site() const { return site_; }
  [[nodiscard]] const std::set<uint32_t>& sites() const { return sites_; }
  [[nodiscard]] uint64_t address() const { return address_; }
  [[nodiscard]] ThreadAtSite first() const { return {first_, site_, address_}; }
  [[nodiscard]] bool areTheSameAs(const Witnesses& other) const { return lanesByWarp_ == other.lanesByWarp_; }

  /// With its place, count and witness. The message becomes "Line 6: 24 threads " + `deed`.
  [[nodiscard]] Finding finding(const Launch& launch, FindingKind kind, std::string_view deed) const;
  /// "The first is block 3, thread 232" or "It is block 3, thread 232".
  [[nodiscard]] std::string firstText(const Launch& launch) const;

 private:
  std::unordered_map<uint64_t, LaneMask> lanesByWarp_;
  std::set<uint32_t> sites_;
  uint64_t threadCount_ = 0;
  ThreadId first_{kNone, kNone};
  uint32_t site_ = kNone;
  uint64_t address_ = 0;
};

/// Whether the first witness of one of these groups is in the block.
template <class Groups>
bool hasFirstWitnessIn(const Groups& groups, uint32_t block) {
  return std::ranges::any_of(groups, [&](const auto& entry) { return entry.second.first().thread.block == block; });
}

/// "1,000 floats"
std::string sizeText(const Array& array);

}  // namespace warpwalk::analysis
