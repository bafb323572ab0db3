#include "trace/device/estimate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace warpwalk {

const BoundWords& wordsFor(Bound bound) {
  static constexpr std::array<BoundWords, kBoundCount> kWords{{
      {"memory", "memory", "the speed of memory",
       "Only moving fewer bytes helps: use smaller types, use all of each sector, or do more with each value."},
      {"l2", "L2 cache", "traffic to the L2 cache",
       "Let neighbouring lanes access neighbouring elements, or keep values that are used again in shared memory."},
      {"l1", "L1 and shared memory", "the L1 cache and shared memory",
       "Avoid scattered accesses and bank conflicts, or keep values that are used again in registers."},
      {"instructions", "instructions", "the number of instructions",
       "Do less for each element: share index arithmetic between several, and keep all of a warp's lanes active."},
      {"double-precision", "double precision", "arithmetic in double precision",
       "Use float where it is exact enough. A literal such as 0.5 is a double, and 0.5f is not."},
      {"special-functions", "special functions", "special functions and conversions",
       "Take divisions, roots, sines, exponentials and conversions out of the inner loop."},
      {"tensor-cores", "tensor cores", "the tensor cores", "They are busy, so only a narrower type would help."},
      {"atomics", "atomics", "atomics that take turns",
       "Combine values within a warp or a block first, or spread the atomics over more addresses."},
      {"starting-blocks", "starting blocks", "starting the blocks",
       "Use fewer blocks: make them larger, or give each thread more to do."},
      {"waiting", "waiting", "waiting that other warps do not hide",
       "Keep more warps on each multiprocessor, or give each thread several loads that do not depend on each other."},
      {"last-wave", "idle multiprocessors", "multiprocessors that stand idle",
       "Use more and smaller blocks, so that every multiprocessor has work until the end."},
      {"launch", "the launch itself", "the cost of a launch",
       "The problem is too small for a GPU. Give one launch more to do."},
  }};
  return kWords.at(static_cast<size_t>(bound));
}

std::vector<Bound> Estimate::notableBounds() const {
  constexpr double kLeastShare = 0.005;
  std::vector<Bound> notable;
  for (size_t index = 0; index < kBoundCount; ++index) {
    if (boundMilliseconds[index] >= kLeastShare * milliseconds) notable.push_back(static_cast<Bound>(index));
  }
  std::ranges::stable_sort(notable, std::greater{}, [this](Bound each) { return millisecondsOf(each); });
  return notable;
}

void Estimate::add(const Estimate& next) {
  milliseconds += next.milliseconds;
  flops += next.flops;
  memoryBytes += next.memoryBytes;
  staysInL2 = staysInL2 && next.staysInL2;
  for (size_t index = 0; index < kBoundCount; ++index) boundMilliseconds[index] += next.boundMilliseconds[index];
  bound = largestBound();
}

Bound Estimate::largestBound() const {
  return static_cast<Bound>(std::ranges::max_element(boundMilliseconds) - boundMilliseconds.begin());
}

bool Estimate::isPossible() const {
  const auto isAmount = [](double amount) { return amount >= 0 && amount < 1e30; };
  const auto isStretch = [&](const WarpStretch& stretch) {
    return stretch.wait <= WarpStretch::Wait::Barrier && isAmount(stretch.issueNs) && isAmount(stretch.waitNs);
  };
  return bound <= Bound::Launch && milliseconds > 0 && peakGflops > 0 && peakGBs > 0 &&
         std::ranges::all_of(std::array{milliseconds, flops, memoryBytes, peakGflops, peakGBs, warp.memoryNs,
                                        warp.turnoverNs, warp.startNs},
                             isAmount) &&
         std::ranges::all_of(boundMilliseconds, isAmount) && std::ranges::all_of(warp.stretches, isStretch);
}

std::string Estimate::label() const {
  return fmt::format("estimated for the {}{}", card, cardWasMeasured ? "" : " from published figures, unchecked");
}

std::string roughDurationText(double milliseconds) {
  if (milliseconds <= 0) return durationText(0);
  const double lastPlace = std::pow(10.0, std::floor(std::log10(milliseconds)) - 1);
  return durationText(std::round(milliseconds / lastPlace) * lastPlace);
}

}  // namespace warpwalk
