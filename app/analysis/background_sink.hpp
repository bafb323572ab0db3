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
  explicit BackgroundSink(EventSink& sink) : sink_(sink) {}

  /// Queues a copy of the batch. Rethrows an exception that the sink has thrown.
  void consume(const EventLog& batch) override;
  /// Waits until the sink has consumed every batch. Rethrows an exception that the sink has thrown.
  void finish();

 private:
  /// The loop of the background thread.
  void work(const std::stop_token& stop);
  /// Waits until at most this many batches are still to be consumed.
  void awaitBacklogOf(uint64_t batches, std::unique_lock<std::mutex>& lock);

  EventSink& sink_;
  std::array<EventLog, 8> ring_;  ///< A ring buffer of the queued batches.
  uint64_t queued_ = 0;           ///< The number of batches that have come in.
  uint64_t consumed_ = 0;         ///< The number of batches that the sink has finished.
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;  ///< Wakes the background thread.
  std::condition_variable drained_;      ///< Wakes the device's thread.
  std::jthread thread_;
};

}  // namespace warpwalk::analysis
