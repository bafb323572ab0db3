#include "analysis/background_sink.hpp"

#include <utility>

namespace warpwalk::analysis {
namespace {

/// The first batches are consumed on the caller's thread, since a launch that ends within them is not worth another.
constexpr size_t kBytesInPlace = 4 * kBatchBytes;
/// Each batch of a parcel keeps the memory that it has once needed, so there may not be many.
constexpr size_t kMostParcelBatches = 16;

}  // namespace

void BackgroundSink::consume(const EventLog& batch) {
  if (bytesInPlace_ < kBytesInPlace || !hasSpareCore_) {
    bytesInPlace_ += batch.byteSize();
    return sink_.consume(batch);
  }

  // The background thread does not touch a parcel until it is sent, so the copy needs no lock.
  Parcel& parcel = ring_[queued_ % ring_.size()];
  if (parcel.count == parcel.batches.size()) parcel.batches.emplace_back();
  parcel.batches[parcel.count++] = batch;
  parcel.bytes += batch.byteSize();
  if (parcel.bytes >= kBatchBytes || parcel.count == kMostParcelBatches) send();
}

void BackgroundSink::send() {
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });

  // Waking a thread takes about as long as a parcel, so each side is woken only when it has half a ring to work on.
  std::unique_lock lock(mutex_);
  ++queued_;
  if (queued_ - consumed_ >= ring_.size() / 2) arrived_.notify_one();
  const bool ringIsFull = queued_ - consumed_ >= ring_.size();
  awaitBacklogOf(ringIsFull ? ring_.size() / 2 : ring_.size(), lock);
}

void BackgroundSink::finish() {
  std::unique_lock lock(mutex_);
  arrived_.notify_one();
  awaitBacklogOf(0, lock);
  deliver(ring_[queued_ % ring_.size()]);
}

void BackgroundSink::deliver(Parcel& parcel) {
  for (const EventLog& batch : std::span(parcel.batches).first(std::exchange(parcel.count, 0))) sink_.consume(batch);
  parcel.bytes = 0;
}

void BackgroundSink::awaitBacklogOf(uint64_t parcels, std::unique_lock<std::mutex>& lock) {
  drained_.wait(lock, [&] { return queued_ - consumed_ <= parcels || failure_; });
  if (failure_) std::rethrow_exception(failure_);
}

void BackgroundSink::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!failure_ && arrived_.wait(lock, stop, [this] { return consumed_ < queued_; })) {
    lock.unlock();
    std::exception_ptr failure;
    try {
      deliver(ring_[consumed_ % ring_.size()]);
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
