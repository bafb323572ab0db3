#pragma once

#include <map>

#include "trace/recording.hpp"

namespace warpwalk::analysis {

/// Sorts the threads of one block by what they are doing.
class Parties {
 public:
  explicit Parties(const Launch& launch) : launch_(launch) {}

  /// `doing` begins with a verb in the plural, such as "wait on line 12". `site` is where they are, if anywhere.
  void add(uint32_t warp, LaneMask lanes, const std::string& doing, bool atFault, uint32_t site = kNone);

  [[nodiscard]] uint64_t threadsAtFault() const;
  /// "threads 0..63 (warps 0..1) wait on line 12, and threads 64..127 (warps 2..3) wait on line 17"
  [[nodiscard]] std::string text() const;
  /// Gives a finding these parties and their lines. Its file must be set.
  void describeIn(Finding& finding) const;

 private:
  [[nodiscard]] std::string sentenceOf(const ThreadGroup& party) const;

  const Launch& launch_;
  std::vector<ThreadGroup> parties_;
  std::vector<uint32_t> sites_;
};

/// "wait at the barrier on line 9", or at a collective.
std::string waitingText(const Program& program, uint32_t site);
/// "barrier", "shuffle" and so on.
std::string_view meetingName(const Site& site);

}  // namespace warpwalk::analysis
