#pragma once

#include "protocol/make_small.hpp"
#include "ui/state/running/run_control.hpp"

namespace warpwalk::ui {

/// Swaps the shown launch for a small stand-in, and goes back to where the real run was left.
class Shrinker {
 public:
  Shrinker(const Target& target, const Document& document, Walk& walk, Place& place, RunControl& runs)
      : target_(target), document_(document), walk_(walk), place_(place), runs_(runs) {}

  /// For a job with --small: returns the job to start with, and goes on to the stand-in once that has run.
  protocol::WindowJob beginWithRealRun(protocol::WindowJob job);
  /// Call once a frame, after RunControl::update.
  void update();

  [[nodiscard]] bool canMakeSmall() const;
  /// Whether the stand-in is shown, or has been asked for.
  [[nodiscard]] bool isSmall() const { return target_.request.small.has_value(); }
  /// Makes the shown launch small, or goes back. Does nothing if neither can be done.
  void toggle();

  /// Why the shown launch could not be made small. Empty unless that has just been tried.
  [[nodiscard]] std::string refusal() const;

 private:
  /// The real run as the user left it.
  struct LeftRun {
    protocol::WindowJob place;
    std::shared_ptr<const Recording> recording;
    lesson::LaunchPlan plan;
    uint64_t opening = 0;      ///< Target::openings at that time.
    uint64_t fileChanges = 0;  ///< Target::fileChanges at that time.
  };

  void leaveFor(protocol::Request small, protocol::WindowJob destination);
  void goBack();

  const Target& target_;
  const Document& document_;
  Walk& walk_;
  Place& place_;
  RunControl& runs_;

  std::optional<LeftRun> left_;
  bool returnsOnFailure_ = false;
  std::string refusal_;
  uint64_t refusedVersion_ = 0;  ///< Walk::version when the refusal came.

  // What --small waits for.
  std::optional<protocol::SmallOptions> options_;
  protocol::WindowJob wantedPlace_;
};

}  // namespace warpwalk::ui
