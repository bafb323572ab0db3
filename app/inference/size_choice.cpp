#include "inference/size_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

namespace warpwalk::inference {
namespace {

using lesson::Names;

/// No guessed size, and no unit of one, is larger than this.
constexpr int64_t kLargestSize = 1 << 16;
/// Two tiles of this side in each direction are slow to run and too many to look at.
constexpr int64_t kLargeTile = 64;

/// The magnitude of a formula, within sensible bounds. One that cannot be evaluated gives 1.
int64_t magnitudeOf(const std::string& formula, const Names& names) {
  return std::clamp<int64_t>(std::abs(lesson::tryEvaluate(formula, names).value_or(1)), 1, kLargestSize);
}

int64_t commonMultiple(int64_t multiple, const std::vector<std::string>& formulas, const Names& names) {
  for (const std::string& formula : formulas) {
    const int64_t value = magnitudeOf(formula, names);
    multiple = std::lcm(multiple, value) <= kLargestSize ? std::lcm(multiple, value) : std::max(multiple, value);
  }
  return multiple;
}

/// The least size that every block and loop along it divides.
int64_t unitOf(const SizeRules& rules, const Names& names) {
  return commonMultiple(granuleOf(rules, names), rules.paces, names);
}

/// The ranges of the loops and the spans. A block's step counts its halo in.
std::vector<Span> withHalos(const Geometry& geometry, const Names& names) {
  std::vector<Span> ranges = geometry.loops;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const std::string side = fmt::format("blockDim.{}", "xyz"[axis]);
    for (Span span : geometry.spans[axis]) {
      if (span.byThread && magnitudeOf(span.pace(), names) < magnitudeOf(side, names)) span.step = side;
      ranges.push_back(std::move(span));
    }
  }
  return ranges;
}

/// Raises the `open` sizes until each range takes more than one block or pass, and each exceeds what it should. The
/// sizes of a product take turns. `stepOf` says by how much a size may grow at a time.
template <class StepOf>
void raiseToFill(const Geometry& geometry, const std::vector<std::string>& open, Names& names, StepOf stepOf) {
  constexpr int kMostRaises = 200;
  const auto isOpen = [&](const std::string& size) {
    return std::ranges::count(open, size) != 0 && geometry.tieOf(size) == nullptr &&
           geometry.rules.at(size).follows.empty();
  };
  settleFollowers(geometry, names);

  for (Span range : withHalos(geometry, names)) {
    std::erase_if(range.sizes, std::not_fn(isOpen));
    for (int raise = 0; raise < kMostRaises && !range.sizes.empty(); ++raise) {
      const int64_t limit = lesson::tryEvaluate(range.limit, names).value_or(kLargestSize);
      const int64_t pace = magnitudeOf(range.pace(), names);
      const std::string& size = range.sizes[raise % range.sizes.size()];
      if (limit > pace || (limit == pace && pace >= kLargeTile)) break;

      // A limit such as `min(n, 16)` stops growing.
      Names far = names;
      for (const std::string& each : range.sizes) far[each] = kLargestSize;
      if (lesson::tryEvaluate(range.limit, far).value_or(0) <= pace || names[size] >= kLargestSize) break;
      names[size] += stepOf(size);
      settleFollowers(geometry, names);
    }
  }

  for (const std::string& size : open) {
    const std::string& floor = geometry.rules.at(size).exceeds;
    if (floor.empty() || !isOpen(size)) continue;
    const int64_t shortfall = magnitudeOf(floor, names) + 1 - names[size];
    if (shortfall > 0) names[size] += alignUp(shortfall, stepOf(size));
  }
  settleFollowers(geometry, names);
}

/// Puts the sizes last whose units may depend on other sizes.
std::vector<std::string> divisorsFirst(const Geometry& geometry, std::vector<std::string> sizes, const Names& names) {
  Names launchOnly = names;
  for (const auto& [size, rules] : geometry.rules) launchOnly.erase(size);
  std::ranges::stable_partition(sizes, [&](const std::string& size) {
    const auto isKnown = [&](const std::string& formula) {
      return lesson::tryEvaluate(formula, launchOnly).has_value();
    };
    const SizeRules& rules = geometry.rules.at(size);
    return std::ranges::all_of(rules.multiples, isKnown) && std::ranges::all_of(rules.paces, isKnown);
  });
  return sizes;
}

}  // namespace

void settleFollowers(const Geometry& geometry, Names& names) {
  // A size may follow one that follows a third.
  for (int pass = 0; pass < 2; ++pass) {
    for (const auto& [size, rules] : geometry.rules) {
      if (!rules.follows.empty()) names[size] = lesson::tryEvaluate(rules.follows, names).value_or(1);
    }
  }
}

int64_t granuleOf(const SizeRules& rules, const Names& names) {
  int64_t checked = 0;
  for (const std::string& formula : rules.checkedEvery) checked = std::gcd(checked, magnitudeOf(formula, names));
  return commonMultiple(std::max<int64_t>(checked, 1), rules.multiples, names);
}

int64_t justShortOf(int64_t whole, int64_t pace, int64_t granule) {
  const int64_t granules = pace / granule;
  return granules < 2 || whole < pace ? whole : whole - granule * ((granules * 3 / 8) | 1);
}

Names wholeSizes(const KernelTraits& traits, const Geometry& geometry, Dim3 block, Names settings) {
  Names names = std::move(settings);
  for (uint32_t axis = 0; axis < 3; ++axis) {
    names[fmt::format("blockDim.{}", "xyz"[axis])] = block[axis];
    names[fmt::format("gridDim.{}", "xyz"[axis])] = magnitudeOf(geometry.plainGrid[axis], {});
  }
  const std::vector<std::string> sizes = traits.sizes();
  for (const std::string& size : sizes) names[size] = 1;
  for (const Tie& tie : geometry.ties) names[tie.size] = block[tie.axis] * std::min(tie.perThread, kLargeTile);

  // Sizes that no block divides are small, and odd so that their product is too. Many of them must be smaller still.
  constexpr size_t kFewSizes = 4;
  const std::vector<int64_t> small = sizes.size() <= kFewSizes && !geometry.isLean ? std::vector<int64_t>{3, 5, 7, 9}
                                                                                   : std::vector<int64_t>{2, 3, 5, 4};
  size_t smallOnes = 0;
  for (const std::string& size : divisorsFirst(geometry, sizes, names)) {
    if (geometry.tieOf(size) != nullptr || !geometry.rules.at(size).follows.empty()) continue;
    const int64_t unit = unitOf(geometry.rules.at(size), names);
    const bool isLargeTile = unit >= kLargeTile && traits.rank > 1;
    names[size] = unit == 1 ? small[smallOnes++ % small.size()] : unit * (isLargeTile ? 1 : 2);
  }

  raiseToFill(geometry, sizes, names, [&](const std::string& size) {
    const int64_t unit = unitOf(geometry.rules.at(size), names);
    return unit == 1 ? 2 : unit;
  });
  return names;
}

Names raggedSizes(const Geometry& geometry, const std::vector<std::string>& open, Names whole) {
  Names names = std::move(whole);
  std::set<int64_t> taken;
  size_t tiled = 0;
  for (const std::string& size : divisorsFirst(geometry, open, names)) {
    const SizeRules& rules = geometry.rules.at(size);
    if (!rules.follows.empty()) continue;
    const int64_t granule = granuleOf(rules, names);
    int64_t& value = names[size];
    value = alignUp(value, granule);

    // One block cannot take more than it has threads.
    if (const Tie* tie = geometry.tieOf(size)) {
      if (tie->guarded) value = justShortOf(value, value, granule);
      while (tie->guarded && taken.contains(value) && value > 2 * granule) value -= granule;
      taken.insert(value);
      continue;
    }

    // The second size takes one block more, so that the grid is not square either.
    const int64_t unit = unitOf(rules, names);
    if (unit > 1 && (++tiled == 2 || (value == unit && granule < unit))) value += unit;
    value = justShortOf(value, unit, granule);
    const auto isExact = [&] { return granule < unit && value % unit == 0; };
    const bool hasFewSizes = open.size() <= 4;
    while ((taken.contains(value) && (hasFewSizes || unit > 1)) || isExact()) value += granule;
    taken.insert(value);
  }

  const auto stepOf = [&](const std::string& size) { return granuleOf(geometry.rules.at(size), names); };
  raiseToFill(geometry, open, names, [&](const std::string& size) { return 2 * stepOf(size); });

  // A product of sizes may still fill its blocks exactly. With odd factors, it fills no block of an even size.
  for (const Span& range : withHalos(geometry, names)) {
    const int64_t pace = magnitudeOf(range.pace(), names);
    for (const std::string& size : range.sizes) {
      const bool fillsExactly = range.sizes.size() > 1 && pace > 1 && magnitudeOf(range.limit, names) % pace == 0;
      const bool isFree = std::ranges::count(open, size) != 0 && stepOf(size) == 1 && geometry.tieOf(size) == nullptr;
      if (fillsExactly && isFree && names[size] % 2 == 0) names[size] += taken.contains(names[size] + 1) ? 3 : 1;
    }
  }
  settleFollowers(geometry, names);
  return names;
}

}  // namespace warpwalk::inference
