#pragma once

#include <atomic>

#include "engine/sweep.hpp"
#include "replay/replay.hpp"
#include "ui/background.hpp"

namespace warpwalk::ui {

/// Asks workers of its own what other launches, and other cards, would make of the launch that is shown.
class Explorer {
 public:
  /// Both are for a launch that `request` gave, and are null at first and after an error.
  const KernelOnCard* kernelOnCard(engine::Request request, const replay::Replay& replay);
  /// As far as it has come.
  std::shared_ptr<const engine::Sweep> sweep(engine::Request request, const replay::Replay& replay);
  std::shared_ptr<const engine::Sweep> climb(const lesson::Ladder& ladder, const engine::Request& request);

  [[nodiscard]] const std::string& cardError() const { return kernel_.error(); }
  [[nodiscard]] const std::string& sweepError() const { return sweep_.error(); }
  [[nodiscard]] bool busy() const { return kernel_.busy() || sweep_.busy(); }
  /// Call once a frame. A sweep that is not in view stops, so that it leaves the device to the picture.
  void update(bool showsSweep);
  /// For when the files may have changed.
  void forget() { ++readings_; }

  /// `card` and `blocks`, or where they are empty, what suits the launch.
  [[nodiscard]] std::string cardFor(const Recording& recording) const;
  [[nodiscard]] std::string blocksFor(const Launch& launch) const;

  std::string card;
  std::string blocks;  ///< Both as `engine::pointsOf` takes them.
  std::string grids;
  std::string lessonsBlocks;

 private:
  using SweepKey = std::tuple<uint64_t, engine::Request, uint32_t, std::string, std::string>;
  using Progress = std::atomic<std::shared_ptr<const engine::Sweep>>;

  /// `plan` is called on another thread, and only if the key is new.
  std::shared_ptr<const engine::Sweep> follow(const SweepKey& key, const std::function<engine::Sweep()>& plan);

  Background<std::tuple<uint64_t, size_t, std::string, std::string>, KernelOnCard> kernel_;
  Background<SweepKey, engine::Sweep> sweep_;
  std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
  engine::Request swept_;
  uint64_t readings_ = 0;
};

}  // namespace warpwalk::ui
