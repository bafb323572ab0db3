#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "trace/events.hpp"

namespace warpwalk::analysis {

/// Lets a sink work on another core while the device goes on. The sink gets the same batches in the same order, so its
/// results do not change.
class BackgroundSink final : public EventSink {
 public:
  /// Without a spare core, the sink works on the caller's thread.
  BackgroundSink(EventSink& sink, bool hasSpareCore) : sink_(sink), hasSpareCore_(hasSpareCore) {}

  /// Queues a copy of the batch. Rethrows an exception that the sink has thrown.
  void consume(const EventLog& batch) override;
  /// Waits until the sink has consumed every batch. Rethrows an exception that the sink has thrown.
  void finish();

 private:
  /// Batches that go to the other thread together, and are about kBatchBytes in all.
  struct Parcel {
    std::vector<EventLog> batches;  ///< Those beyond `count` are kept for their memory.
    size_t count = 0;
    size_t bytes = 0;
  };

  /// Queues the parcel that is being filled, and waits until there is room for another.
  void send();
  /// Gives a parcel's batches to the sink, and empties it.
  void deliver(Parcel& parcel);
  /// The loop of the background thread.
  void work(const std::stop_token& stop);
  /// Waits until at most this many parcels are still to be consumed.
  void awaitBacklogOf(uint64_t parcels, std::unique_lock<std::mutex>& lock);

  EventSink& sink_;
  bool hasSpareCore_;
  size_t bytesInPlace_ = 0;     ///< What the sink has consumed on the caller's thread.
  std::array<Parcel, 8> ring_;  ///< A ring buffer of the queued parcels. The one after them is being filled.
  uint64_t queued_ = 0;         ///< The number of parcels that have been sent.
  uint64_t consumed_ = 0;       ///< The number of parcels that the sink has finished.
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;  ///< Wakes the background thread.
  std::condition_variable drained_;      ///< Wakes the device's thread.
  std::jthread thread_;
};

}  // namespace warpwalk::analysis
