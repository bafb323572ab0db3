#include "support/comparison.hpp"

#include <fmt/format.h>

#include "replay/replay.hpp"

namespace warpwalk::test {
namespace {

/// One thread's share of a warp's event.
struct LaneEvent {
  uint32_t site;
  bool flagged;
  std::vector<uint64_t> words;
};

std::map<ThreadId, std::vector<LaneEvent>> eventsByThread(const EventLog& log) {
  std::map<ThreadId, std::vector<LaneEvent>> threads;
  for (const Event& event : log.events) {
    log.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
      threads[event.threadOf(lane)].push_back(
          {event.site, hasLane(event.flagged, lane), {words, words + event.columns}});
    });
  }
  return threads;
}

/// Whether the first launch's kernel has such a site.
bool hasSite(const Recording& recording, bool (*matches)(const Site&)) {
  return std::ranges::any_of(recording.launches[0].launch.program.sites, matches);
}

}  // namespace

std::vector<std::string> launchNames() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(inCheckout("tests/data/launches"))) {
    names.push_back(entry.path().stem().string());
  }
  std::ranges::sort(names);
  return names;
}

Request launchRequest(const std::string& name, DeviceKind device) {
  return {.target = inCheckout("tests/data/launches/" + name + ".toml").string(), .device = device};
}

void expectSameResults(const Recording& expected, const MemoryImage& actual) {
  const bool approximate = hasSite(expected, [](const Site& site) { return site.kind == SiteKind::Opaque; });
  for (size_t i = 0; i < expected.kernels().buffers.size(); ++i) {
    const Array& buffer = expected.kernels().buffers[i];
    for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
      const auto wanted = expected.kernels().memory.back()[i].cell(buffer, cell);
      const auto found = actual[i].cell(buffer, cell);
      ASSERT_EQ(found.has_value(), wanted.has_value()) << cellName(buffer, cell);
      if (wanted && approximate && isFloat(wanted->type)) {
        EXPECT_NEAR(found->number(), wanted->number(), 1e-5 * std::abs(wanted->number())) << cellName(buffer, cell);
      } else if (wanted) {
        EXPECT_EQ(fmt::format("{:x}", found->bits), fmt::format("{:x}", wanted->bits)) << cellName(buffer, cell);
      }
    }
  }
}

void expectSameEvents(const Recording& expected, const Recording& actual, size_t launch) {
  const Program& program = expected.launches[launch].launch.program;
  const auto wanted = eventsByThread(expected.launches[launch].log);
  const auto found = eventsByThread(actual.launches[launch].log);
  ASSERT_EQ(wanted.size(), expected.launches[launch].launch.threadCount());
  ASSERT_EQ(found.size(), wanted.size());

  for (const auto& [thread, events] : wanted) {
    const std::vector<LaneEvent>& others = found.at(thread);
    for (size_t i = 0; i < events.size(); ++i) {
      const Site& site = program.sites[events[i].site];
      const std::string place =
          fmt::format("block {}, thread {}, event {}, line {}", thread.block, thread.thread, i, site.line.line);
      ASSERT_LT(i, others.size()) << place;
      ASSERT_EQ(others[i].site, events[i].site) << place;
      ASSERT_EQ(others[i].flagged, events[i].flagged) << place;

      // An approximate result may differ, and so may what a synchronising access finds at the same address.
      const bool mayDiffer =
          site.kind == SiteKind::Opaque || (site.synchronising && others[i].words[0] == events[i].words[0]);
      if (mayDiffer && others[i].words != events[i].words) break;
      ASSERT_EQ(others[i].words, events[i].words) << place;
    }
  }

  // Threads that synchronise through memory may loop a different number of times.
  if (hasSite(expected, [](const Site& site) { return site.synchronising; })) return;
  EXPECT_TRUE(actual.launches[launch].cost == expected.launches[launch].cost);
}

void expectReplayAgrees(const Recording& recording, uint32_t launch) {
  const replay::Replay replay(std::make_shared<Recording>(recording), launch);
  for (const uint32_t block : replay.record().keptBlocks) {
    for (uint32_t thread = 0; thread < replay.launch().threadsPerBlock(); ++thread) {
      const replay::ThreadTrace trace = replay.wholeTraceOf({block, thread});
      ASSERT_FALSE(trace.mismatchesLog) << "block " << block << ", thread " << thread << ", event "
                                        << trace.moments.size();
      ASSERT_EQ(trace.moments.size(), replay.timeline().eventsOf({block, thread}).size());
    }
  }
}

}  // namespace warpwalk::test
