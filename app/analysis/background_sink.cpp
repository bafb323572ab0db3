#include "analysis/background_sink.hpp"

namespace warpwalk::analysis {
namespace {

/// The first batches are consumed on the caller's thread, since a launch that ends within them is not worth another.
constexpr uint64_t kBatchesInPlace = 4;

}  // namespace

void BackgroundSink::consume(const EventLog& batch) {
  static const bool kHasSpareCore = std::thread::hardware_concurrency() > 1;
  if (queued_ < kBatchesInPlace || !kHasSpareCore) {
    ++queued_;
    ++consumed_;
    return sink_.consume(batch);
  }
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });

  // Waking a thread takes about as long as a batch, so each side is woken only when it has half a ring to work on.
  std::unique_lock lock(mutex_);
  const bool ringIsFull = queued_ - consumed_ >= ring_.size();
  awaitBacklogOf(ringIsFull ? ring_.size() / 2 : ring_.size(), lock);

  // The background thread does not touch a free slot, so the copy needs no lock.
  lock.unlock();
  ring_[queued_ % ring_.size()] = batch;
  lock.lock();

  ++queued_;
  if (queued_ - consumed_ >= ring_.size() / 2) arrived_.notify_one();
}

void BackgroundSink::finish() {
  std::unique_lock lock(mutex_);
  arrived_.notify_one();
  awaitBacklogOf(0, lock);
}

void BackgroundSink::awaitBacklogOf(uint64_t batches, std::unique_lock<std::mutex>& lock) {
  drained_.wait(lock, [&] { return queued_ - consumed_ <= batches || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

void BackgroundSink::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!failure_ && arrived_.wait(lock, stop, [this] { return consumed_ < queued_; })) {
    lock.unlock();
    std::exception_ptr failure;
    try {
      sink_.consume(ring_[consumed_ % ring_.size()]);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();

    failure_ = failure;
    ++consumed_;
    if (queued_ - consumed_ <= ring_.size() / 2 || failure_) drained_.notify_one();
  }
}

}  // namespace warpwalk::analysis
