#include "analysis/background_sink.hpp"

namespace warpwalk::analysis {
namespace {

/// A launch that ends within these is not worth a thread.
constexpr uint64_t kBatchesInPlace = 4;

}  // namespace

void BackgroundSink::consume(const EventLog& batch) {
  static const bool kHasSpareCore = std::thread::hardware_concurrency() > 1;
  if (given_ < kBatchesInPlace || !kHasSpareCore) {
    done_ = ++given_;
    return sink_.consume(batch);
  }
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
  // Waking a thread takes about as long as a batch, so each side is woken only for half a ring.
  std::unique_lock lock(mutex_);
  awaitBacklogOf(given_ - done_ < ring_.size() ? ring_.size() : ring_.size() / 2, lock);
  lock.unlock();
  ring_[given_ % ring_.size()] = batch;
  lock.lock();
  if (++given_ - done_ >= ring_.size() / 2) arrived_.notify_one();
}

void BackgroundSink::finish() {
  std::unique_lock lock(mutex_);
  arrived_.notify_one();
  awaitBacklogOf(0, lock);
}

void BackgroundSink::awaitBacklogOf(uint64_t batches, std::unique_lock<std::mutex>& lock) {
  drained_.wait(lock, [&] { return given_ - done_ <= batches || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

void BackgroundSink::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!failure_ && arrived_.wait(lock, stop, [this] { return done_ < given_; })) {
    lock.unlock();
    std::exception_ptr failure;
    try {
      sink_.consume(ring_[done_ % ring_.size()]);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    if (given_ - ++done_ <= ring_.size() / 2 || failure_) drained_.notify_one();
  }
}

}  // namespace warpwalk::analysis
