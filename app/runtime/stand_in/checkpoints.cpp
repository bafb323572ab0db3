// A program's reference values may exist only for a moment, between their computation and the end of its check. The
// program prints, frees them or aborts at that moment, so these are the times at which warpwalk gets to look for them.
#include <algorithm>
#include <atomic>
#include <bit>

#include "runtime/stand_in/stand_in.hpp"

namespace warpwalk::stand_in {
namespace {

/// A loop may print or free millions of times, so each new result allows only this many calls of either kind.
constexpr size_t kMostCheckpoints = 64;

/// The latest few sizes. Threads may race for these tables, which at worst costs or saves one call.
std::array<std::atomic<uint64_t>, 64> watchedSizes;
std::atomic<size_t> watchedSizeCount = 0;
std::atomic<size_t> freesTold = 0;
std::array<std::atomic<uint64_t>, kMostCheckpoints> printingPlaces;
std::atomic<size_t> printingPlaceCount = 0;

bool isAmong(uint64_t value, const auto& table, size_t count) {
  const auto end = table.begin() + std::min(count, table.size());
  return std::find(table.begin(), end, value) != end;
}

}  // namespace

void watchBlocksOf(uint64_t bytes) {
  if (!isAmong(bytes, watchedSizes, watchedSizeCount)) watchedSizes[watchedSizeCount++ % watchedSizes.size()] = bytes;
  freesTold = 0;
  printingPlaceCount = 0;
}

bool watchesBlocks() { return watchedSizeCount != 0 && freesTold < kMostCheckpoints; }

void beforeFreeing(uint64_t bytes) {
  if (!isAmong(bytes, watchedSizes, watchedSizeCount) || !mayCall()) return;
  ++freesTold;
  Call call = callOf(kFreeCall);
  call.words[0] = bytes;
  exchange(call);
}

void beforeAborting() {
  if (watchedSizeCount != 0 && mayCall()) exchange(callOf(kAbortCall));
}

/// compile/executable.cpp generates the wrappers that call this. `place` is the return address in the program.
extern "C" void warpwalkBeforePrinting(const void* place) {
  const auto address = std::bit_cast<uint64_t>(place);
  const size_t count = printingPlaceCount;
  if (watchedSizeCount == 0 || count >= kMostCheckpoints || isAmong(address, printingPlaces, count) || !mayCall()) {
    return;
  }
  printingPlaces[count] = address;
  printingPlaceCount = count + 1;
  exchange(callOf(kPrintCall));
}

}  // namespace warpwalk::stand_in
