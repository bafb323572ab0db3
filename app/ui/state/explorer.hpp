#pragma once

#include <atomic>

#include "experiments/marks.hpp"
#include "experiments/other_orders.hpp"
#include "protocol/sweep.hpp"
#include "ui/state/live_run.hpp"
#include "ui/state/walk.hpp"

namespace warpwalk::ui {

/// Asks workers of its own what other launches, orders and cards would make of the code that is shown.
class Explorer {
 public:
  /// Both are for a launch that `request` gave, and are null at first and after an error.
  const KernelOnCard* kernelOnCard(protocol::Request request, const replay::Replay& replay);
  /// As far as it has come.
  std::shared_ptr<const protocol::Sweep> sweep(protocol::Request request, const replay::Replay& replay);
  std::shared_ptr<const protocol::Sweep> climb(const lesson::Ladder& ladder, const protocol::Request& request);
  /// The one that a recording brings along.
  std::shared_ptr<const protocol::Sweep> storedSweep(const Walk& walk);
  /// Both are null while they run. A whole program gets the input that `live` gave it.
  const experiments::OrderTable* orders(const protocol::Request& request, const Walk& walk, const LiveRun& live);
  /// `savedText` is that of the answer's file, if the request does not hold it.
  const experiments::Marks* marks(const protocol::Request& request, const lesson::Exercise& exercise,
                                  const std::string& savedText);

  [[nodiscard]] const std::string& ordersError() const { return orders_.error(); }
  [[nodiscard]] const std::string& cardError() const { return kernel_.error(); }
  [[nodiscard]] const std::string& sweepError() const { return sweep_.error(); }
  [[nodiscard]] bool busy() const { return kernel_.busy() || sweep_.busy() || orders_.busy() || marks_.busy(); }
  /// Call once a frame. Work that is not in view stops, so that it leaves the device to the picture.
  void update(ViewKind view);
  /// For when the files may have changed.
  void forget() { ++readings_; }

  /// `card` and `blocks`, or where they are empty, what suits the launch.
  [[nodiscard]] std::string cardFor(const Recording& recording) const;
  [[nodiscard]] std::string blocksFor(const Launch& launch) const;

  std::string card;
  std::string blocks;  ///< Both as `protocol::pointsOf` takes them.
  std::string grids;
  std::string lessonsBlocks;

 private:
  using SweepKey = std::tuple<uint64_t, protocol::Request, uint32_t, std::string, std::string>;
  using Progress = std::atomic<std::shared_ptr<const protocol::Sweep>>;

  /// `plan` is called on another thread, and only if the key is new.
  std::shared_ptr<const protocol::Sweep> follow(const SweepKey& key, const std::function<protocol::Sweep()>& plan);

  Background<std::tuple<uint64_t, size_t, std::string, std::string>, KernelOnCard> kernel_;
  Background<SweepKey, protocol::Sweep> sweep_;
  std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
  Background<std::pair<uint64_t, uint32_t>, experiments::OrderTable> orders_;
  Background<std::tuple<uint64_t, protocol::Request, std::string>, experiments::Marks> marks_;
  std::pair<uint64_t, std::shared_ptr<const protocol::Sweep>> storedSweep_;  ///< By the walk's version.
  protocol::Request swept_;
  uint64_t readings_ = 0;
};

}  // namespace warpwalk::ui
