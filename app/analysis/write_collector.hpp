#pragma once

#include <set>

#include "analysis/ahead/block_digest.hpp"
#include "trace/global_writes.hpp"

namespace warpwalk::analysis {

/// Collects the indices of the buffers that a run writes.
class WriteCollector final : public DigestSink {
 public:
  explicit WriteCollector(const Program& program) : program_(program) {}

  void consumeDigest(const BlockDigest& digest) override { consume(digest.outward); }
  void consume(const EventLog& batch) override {
    for (const Event& event : batch.events) {
      forEachGlobalWrite(batch, event, program_.sites[event.site], [&](uint64_t address, WrittenSpan /*span*/) {
        buffers.insert(static_cast<uint32_t>(arrayIndexOf(address)));
      });
    }
  }

  std::set<uint32_t> buffers;

 private:
  const Program& program_;
};

}  // namespace warpwalk::analysis
