#pragma once

#include <array>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "trace/events.hpp"

namespace warpwalk::analysis {

/// Lets a sink work on another core while the device goes on. The sink gets the same batches in the same order, so it
/// finds the same as without this.
class BackgroundSink final : public EventSink {
 public:
  explicit BackgroundSink(EventSink& sink) : sink_(sink) {}

  /// Both throw what the sink has thrown.
  void consume(const EventLog& batch) override;
  /// Waits until the sink has had every batch.
  void finish();

 private:
  void work(const std::stop_token& stop);
  void awaitBacklogOf(uint64_t batches, std::unique_lock<std::mutex>& lock);

  EventSink& sink_;
  std::array<EventLog, 8> ring_;
  uint64_t given_ = 0;
  uint64_t done_ = 0;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::condition_variable drained_;
  std::jthread thread_;
};

}  // namespace warpwalk::analysis
