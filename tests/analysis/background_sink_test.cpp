#include "analysis/background_sink.hpp"

#include <numeric>

#include "base/error.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

/// Remembers the site of each batch's first event, and throws when it gets the site `failsAt`.
struct SiteCollector final : EventSink {
  void consume(const EventLog& batch) override {
    if (batch.events[0].site == failsAt) fail("no more");
    sites.push_back(batch.events[0].site);
  }

  uint32_t failsAt = kNone;
  std::vector<uint32_t> sites;
};

void sendBatches(uint32_t count, EventSink& sink) {
  analysis::BackgroundSink background(sink, /*hasSpareCore=*/true);
  // The batches have all sizes, so that some go to the other thread alone and some together.
  for (uint32_t site = 0; site < count; ++site) {
    background.consume({.events = {{site}}, .words = std::vector<uint64_t>(size_t{1} << site % 16)});
  }
  background.finish();
}

TEST(BackgroundSink, PassesOnEveryBatchInOrder) {
  for (const uint32_t count : {0, 3, 5, 9, 20'000}) {
    SiteCollector collector;
    sendBatches(count, collector);
    std::vector<uint32_t> expected(count);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(collector.sites, expected);
  }
}

TEST(BackgroundSink, ThrowsWhatItsSinkThrows) {
  for (const uint32_t batch : {1, 50, 99}) {
    SiteCollector collector;
    collector.failsAt = batch;
    EXPECT_THROW(sendBatches(100, collector), Error);
    EXPECT_EQ(collector.sites.size(), batch);
  }
}

}  // namespace
}  // namespace warpwalk::test
