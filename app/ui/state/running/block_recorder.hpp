#pragma once

#include "replay/replay.hpp"

namespace warpwalk::ui {

class RunControl;
class Target;

/// Runs the target again, without asking, when a view needs steps that the recording does not have.
class BlockRecorder {
 public:
  /// The steps that a view needs in order to explain one cell.
  struct Need {
    uint32_t launch = 0;
    uint32_t repeat = 0;
    std::vector<uint32_t> blocks;  ///< The most important first.
  };

  enum class Status : uint8_t { Recorded, UnderWay, Impossible };

  BlockRecorder(const Target& target, RunControl& runs) : target_(target), runs_(runs) {}

  /// Starts a run if the recording lacks any of the steps. `element` names the cell, which is selected afterwards.
  Status require(const Recording& recording, const Need& need, const std::string& element);
  /// A sentence for the user, if the latest `require` did not return Status::Recorded.
  [[nodiscard]] const std::string& remark() const { return remark_; }

 private:
  const Target& target_;
  RunControl& runs_;
  std::string element_;    ///< What the latest runs were for.
  uint32_t attempts_ = 0;  ///< How many of those there were.
  std::string remark_;
};

/// Whether a recording has the launch of a need, in the right repeat.
bool hasLaunchOf(const Recording& recording, const BlockRecorder::Need& need);

}  // namespace warpwalk::ui
