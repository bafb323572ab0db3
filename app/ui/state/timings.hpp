#pragma once

#include "protocol/backend.hpp"
#include "ui/state/background.hpp"
#include "ui/state/comparison.hpp"
#include "ui/state/place.hpp"
#include "ui/state/running/run_control.hpp"

namespace warpwalk::ui {

/// Estimates the time of the shown launch, and of those that it is compared with, in the background. Each result is a
/// sweep, whose points are those launches. It is null until it is ready, and also after an error.
class Timings {
 public:
  Timings(const Target& target, const Walk& walk, const ExperimentOptions& options, const RunControl& runs,
          protocol::MakeBackend makeBackend)
      : target_(target), walk_(walk), options_(options), runs_(runs), makeBackend_(std::move(makeBackend)) {}

  /// The shown launch is the first point. Its `timedSizes` are empty unless the problem was enlarged.
  const protocol::Sweep* shown();
  /// The lesson's other variants and the pinned run, each with a title. Call it only once `shown` has its result.
  const protocol::Sweep* rivals(const Comparison& comparison);

  /// Whether the shown launch can be estimated again, for another card or size.
  [[nodiscard]] bool canChoose() const { return !target_.isRecording() && !runs_.isProgram(); }
  /// Whether a larger problem is estimated. With a small one, all that counts is the cost of launching.
  [[nodiscard]] bool enlarges() const;

  [[nodiscard]] const std::string& error() const { return shown_.error(); }
  [[nodiscard]] bool busy() const { return shown_.busy() || rivals_.busy(); }
  /// Call once a frame. Work that is not in view stops.
  void update();

 private:
  struct Key {
    uint64_t version = 0;  ///< As Walk::version counts the shown launches.
    std::optional<std::string> card;
    bool enlarges = false;
    uint64_t pinnedVersion = 0;
    bool operator==(const Key&) const = default;
  };

  [[nodiscard]] protocol::Request withCard(protocol::Request request) const;

  const Target& target_;
  const Walk& walk_;
  const ExperimentOptions& options_;
  const RunControl& runs_;
  protocol::MakeBackend makeBackend_;
  Background<Key, protocol::Sweep> shown_;
  Background<Key, protocol::Sweep> rivals_;
};

}  // namespace warpwalk::ui
