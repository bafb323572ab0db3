#pragma once

#include <mutex>

#include "experiments/marks.hpp"
#include "experiments/other_orders.hpp"
#include "protocol/backend.hpp"
#include "ui/state/navigator.hpp"
#include "ui/state/timings.hpp"

namespace warpwalk::ui {

/// Runs experiments on the code that is shown: other launches, other schedules, other cards, and an exercise's cases.
/// Each runs in the background, on a backend of its own.
///
/// A view asks for its experiment in every frame. The first call starts the work, and the result is null until it is
/// ready, and also after an error.
class Explorer {
 public:
  struct Parts {
    const Target& target;
    const Document& document;
    Walk& walk;
    ExperimentOptions& options;
    RunControl& runs;
    Navigator& navigator;
  };

  Explorer(Parts parts, protocol::MakeBackend makeBackend);

  /// The optimised kernel of the shown launch, as built for `card()`. A recording gives the one that it has, if any.
  const KernelOnCard* kernelOnCard();
  /// The sweep over the shown launch, as far as it has come. A recording or a whole program gives what it has stored.
  std::shared_ptr<const protocol::Sweep> sweep();
  /// The sweep over the rungs of the lesson's ladder, as far as it has come. The lesson must have a ladder.
  std::shared_ptr<const protocol::Sweep> ladder();
  /// What the shown code gives with other schedules. A whole program gets the input of its latest run again.
  const experiments::OrderTable* orders();
  /// How the editor's text does as the answer to the exercise. The target must be an exercise.
  const experiments::Marks* marks();

  /// Runs one point of a sweep in the picture.
  void loadPoint(const protocol::Sweep& sweep, const protocol::SweepPoint& point);

  // Each is empty unless that experiment has failed.
  [[nodiscard]] const std::string& ordersError() const { return orders_.error(); }
  [[nodiscard]] const std::string& cardError() const { return kernel_.error(); }
  [[nodiscard]] const std::string& sweepError() const { return sweep_.error(); }

  /// The name of the card that the user chose, or else of the one that suits the recording.
  [[nodiscard]] std::string card() const;
  /// What the user chose to sweep, or else what suits the lesson or the launch.
  [[nodiscard]] protocol::SweepLists sweptLists() const;

  [[nodiscard]] bool busy() const {
    return kernel_.busy() || sweep_.busy() || orders_.busy() || marks_.busy() || timings.busy();
  }
  /// Call once a frame. Work that is not in view stops, so that it leaves the device to the picture.
  void update();

  ExperimentOptions& options;
  Timings timings;

 private:
  // What each experiment depends on. It starts again when that changes.
  struct KernelKey {
    uint64_t fileChanges = 0;
    size_t codeHash = 0;
    std::string symbol;
    std::string card;
    bool operator==(const KernelKey&) const = default;
  };
  struct SweepKey {
    uint64_t fileChanges = 0;
    protocol::Request request;
    uint32_t launch = 0;
    protocol::SweepLists lists;
    bool operator==(const SweepKey&) const = default;
  };
  struct OrdersKey {
    uint64_t recording = 0;  ///< As Walk::recordings counts them.
    uint32_t launch = 0;
    bool operator==(const OrdersKey&) const = default;
  };
  struct MarksKey {
    uint64_t fileChanges = 0;
    protocol::Request request;
    std::string savedText;  ///< The answer, if the request does not hold it.
    bool operator==(const MarksKey&) const = default;
  };

  /// The latest state of a sweep, which its thread replaces and the window's thread reads.
  class SweepSoFar {
   public:
    void store(std::shared_ptr<const protocol::Sweep> sweep) {
      const std::scoped_lock lock(mutex_);
      sweep_ = std::move(sweep);
    }
    [[nodiscard]] std::shared_ptr<const protocol::Sweep> load() const {
      const std::scoped_lock lock(mutex_);
      return sweep_;
    }

   private:
    mutable std::mutex mutex_;
    std::shared_ptr<const protocol::Sweep> sweep_;
  };

  /// A hash of the shown recording's PTX and sources.
  size_t codeHash();
  std::shared_ptr<const protocol::Sweep> storedSweep();
  [[nodiscard]] protocol::Request requestToLoad(const protocol::Sweep& sweep, const protocol::SweepPoint& point) const;
  /// Runs the sweep that `plan` returns, unless the key is that of the latest one. `plan` is called on another thread.
  std::shared_ptr<const protocol::Sweep> follow(const SweepKey& key, const std::function<protocol::Sweep()>& plan);

  const Target& target_;
  const Document& document_;
  Walk& walk_;
  RunControl& runs_;
  Navigator& navigator_;
  protocol::MakeBackend makeBackend_;

  Background<KernelKey, KernelOnCard> kernel_;
  size_t codeHash_ = 0;
  uint64_t hashedRecording_ = 0;  ///< The value of Walk::recordings that `codeHash_` is for.

  Background<SweepKey, protocol::Sweep> sweep_;
  std::shared_ptr<SweepSoFar> sweepSoFar_ = std::make_shared<SweepSoFar>();
  protocol::Request sweptRequest_;
  std::shared_ptr<const protocol::Sweep> storedSweep_;
  uint64_t storedSweepVersion_ = 0;  ///< The value of Walk::version that `storedSweep_` is for.

  Background<OrdersKey, experiments::OrderTable> orders_;
  Background<MarksKey, experiments::Marks> marks_;
};

}  // namespace warpwalk::ui
