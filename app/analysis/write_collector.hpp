#pragma once

#include <set>

#include "analysis/ahead/block_digest.hpp"
#include "trace/global_writes.hpp"

namespace warpwalk::analysis {

/// Collects the indices of the buffers that a run writes.
class WriteCollector final : public DigestSink {
 public:
  explicit WriteCollector(const Program& program) : program_(program) {}

  void consume(const EventLog& batch) override { collect(batch, batch.events); }
  void consumeDigest(const BlockDigest& digest) override { collect(digest.outward, digest.outward.events()); }

  std::set<uint32_t> buffers;

 private:
  template <class Log>
  void collect(const Log& batch, std::span<const Event> events) {
    for (const Event& event : events) {
      forEachGlobalWrite(batch, event, program_.sites[event.site], [&](uint64_t address, WrittenSpan /*span*/) {
        buffers.insert(static_cast<uint32_t>(arrayIndexOf(address)));
      });
    }
  }

  const Program& program_;
};

}  // namespace warpwalk::analysis
