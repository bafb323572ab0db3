#pragma once

#include <filesystem>

#include "ui/state/walk.hpp"

namespace warpwalk::ui {

/// A pinned run, which plays in step with the current one. It outlasts edits, and opening something else.
class Comparison {
 public:
  void pin(const replay::Replay& replay);
  /// Its launch of that number, or its last. Throws an Error if the file cannot be read or has no launch.
  void pinFile(const std::filesystem::path& path, uint32_t launch);
  void unpin() { pinned.clear(); }
  [[nodiscard]] bool hasPin() const { return pinned.replay() != nullptr; }

  /// The walk that the controls move: while both are in view, the one with more steps.
  Walk& leaderOf(Walk& current);
  /// Call once a frame.
  void update(Walk& current, float seconds);

  Walk pinned;

 private:
  void pinLaunch(const std::shared_ptr<const Recording>& recording, uint32_t launch);

  uint32_t mirroredStep_ = kNone;  ///< That the current run was last given by the pinned one.
};

}  // namespace warpwalk::ui
