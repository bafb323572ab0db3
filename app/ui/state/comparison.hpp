#pragma once

#include <filesystem>

#include "protocol/request.hpp"
#include "ui/state/walk.hpp"

namespace warpwalk::ui {

/// A pinned run, which plays in step with the current one. It outlasts edits, and opening something else.
class Comparison {
 public:
  /// With the request that made the run, its time can be estimated for any card and size.
  void pin(const replay::Replay& replay, std::optional<protocol::Request> request = std::nullopt);
  /// Pins the launch with that index in a recording's file, or the last launch if there are fewer. Throws an Error if
  /// the file cannot be read or has no launch.
  void pinFile(const std::filesystem::path& path, uint32_t launch);
  void unpin() { pinned.clear(); }
  [[nodiscard]] bool hasPin() const { return pinned.replay() != nullptr; }
  [[nodiscard]] const std::optional<protocol::Request>& pinnedRequest() const { return pinnedRequest_; }

  /// Returns the walk that the playback controls move. While both are in view, that is the one with more steps.
  Walk& leaderOf(Walk& current);
  /// Moves the other walk to the leader's step. Call once a frame.
  void update(Walk& current, float seconds);

  Walk pinned;

 private:
  void pinLaunch(const std::shared_ptr<const Recording>& recording, uint32_t launch);

  /// The step at which the current run was left when it last followed the pinned one, or kNone while it leads.
  uint32_t mirroredStep_ = kNone;
  std::optional<protocol::Request> pinnedRequest_;
};

}  // namespace warpwalk::ui
