#include "trace/range_log.hpp"

#include <gmock/gmock.h>

#include <random>

#include "trace/address.hpp"

namespace warpwalk::test {
namespace {

/// Returns one access whose lanes mostly continue or repeat their neighbour's address.
EventLog randomAccess(std::mt19937& random, uint32_t bytes, bool isAtomic) {
  const auto someLanes = [&] { return static_cast<LaneMask>(random()); };
  const LaneMask lanes = random() % 2 == 0 ? kAllLanes : someLanes() | 0x00FF00F1;
  const LaneMask flagged = random() % 2 == 0 ? 0 : lanes & someLanes() & someLanes();
  const auto columns = static_cast<uint16_t>(isAtomic ? kAtomicResultColumn + 1 : 1 + divideRoundingUp(bytes, 8));

  EventLog log;
  uint64_t* words = log.add({.columns = columns, .lanes = lanes, .flagged = flagged});
  uint64_t address = baseOf(Space::Global, 1);
  uint64_t step = 0;
  for (uint32_t index = 0; index < laneCount(lanes); ++index, words += columns) {
    if (random() % 5 == 0) step = random() % 3 * bytes;
    words[kAddressColumn] = address += step;
    for (uint32_t column = kValueColumn; column < columns; ++column) words[column] = lowBytes(random(), bytes);
  }
  return log;
}

template <class Log>
auto runsOf(const Log& log, const Event& event, uint32_t bytes) {
  std::vector<std::tuple<uint32_t, uint32_t, uint32_t, uint64_t, Bytes>> runs;
  log.forEachRun(event, bytes, [&](const AccessRun& run) {
    const uint8_t* last = run.valuesOf(run.count - 1);
    runs.emplace_back(run.lane, run.count, run.bytes, run.address(run.count - 1), Bytes(last, last + bytes));
  });
  return runs;
}

TEST(RangeLog, GivesBackTheWordsAndTheRunsOfAnyAccess) {
  for (uint32_t seed = 0; seed < 3000; ++seed) {
    std::mt19937 random(seed);
    const uint32_t bytes = 1U << random() % 6;
    const EventLog log = randomAccess(random, bytes, bytes <= 8 && random() % 4 == 0);
    RangeLog first;
    first.addCopy(log, log.events[0], bytes);
    RangeLog ranges;
    ranges.addCopy(first, first.events()[0], bytes);
    ASSERT_EQ(ranges.packed.words, first.packed.words);

    EventLog unpacked;
    ranges.unpackInto(unpacked, ranges.events()[0], bytes);
    ASSERT_EQ(unpacked.words, log.words);
    ASSERT_EQ(runsOf(ranges, ranges.events()[0], bytes), runsOf(log, log.events[0], bytes));
  }
}

TEST(RangeLog, KeepsOneAddressForAWarpOfConsecutiveFloats) {
  EventLog log;
  uint64_t* words = log.add({.columns = 2, .lanes = kAllLanes});
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) words[2 * lane] = baseOf(Space::Global, 0) + 4 * lane;

  RangeLog ranges;
  ranges.addCopy(log, log.events[0], 4);
  EXPECT_EQ(ranges.packed.words.size(), 18);
}

}  // namespace
}  // namespace warpwalk::test
