#pragma once

#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// Groups the threads of one block by what they are doing, for a finding about a barrier, a mask or a hang.
class ThreadGroups {
 public:
  explicit ThreadGroups(const Launch& launch) : launch_(launch) {}

  /// Adds lanes that make the mistake to the group of those that do the same. `doing` begins with a verb in the plural,
  /// as in "wait at the barrier on line 12". `site` is where they are, if they are anywhere. `lanes` may be empty.
  void addAtFault(uint32_t warp, LaneMask lanes, const std::string& doing, uint32_t site = kNone) {
    add(warp, lanes, {.text = doing, .atFault = true}, site);
  }
  /// As `addAtFault`, for lanes that do nothing wrong.
  void addBystanders(uint32_t warp, LaneMask lanes, const std::string& doing, uint32_t site = kNone) {
    add(warp, lanes, {.text = doing}, site);
  }

  [[nodiscard]] uint64_t threadsAtFault() const;
  /// Describes the groups in the order in which they were added, as in "threads 0..63 (warps 0..1) wait at the barrier
  /// on line 12, and threads 64..127 (warps 2..3) wait at the barrier on line 17".
  [[nodiscard]] std::string text() const;
  /// Gives a finding these groups, with their lines and a remark under each line. The finding's file must be set.
  void attachTo(Finding& finding) const;

 private:
  void add(uint32_t warp, LaneMask lanes, const ThreadGroup& newGroup, uint32_t site);
  [[nodiscard]] std::string threadsText(const ThreadGroup& group) const;
  [[nodiscard]] std::string sentenceOf(const ThreadGroup& group) const;

  const Launch& launch_;
  std::vector<ThreadGroup> groups_;
  std::vector<uint32_t> sites_;  ///< The site of each group, or kNone.
};

/// Names a barrier or a warp function for a message: "barrier", "shuffle" and so on.
std::string_view syncPointName(const Site& site);
/// Returns words such as "wait at the barrier on line 9", for a barrier or a warp function.
std::string waitingText(const Program& program, uint32_t site);

}  // namespace warpwalk::analysis
