#include "protocol/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace warpwalk::protocol {
namespace {

/// A point is about as fast as the best if it takes at most this many times as long.
constexpr double kAboutAsFast = 1.1;
/// A point does all the work if it touches this share of what the others do. Edges and halos make small differences.
constexpr double kAllTheWork = 0.9;
constexpr size_t kMostNamedPoints = 3;

/// Returns a sentence on what limits a point, with `subject` first, or "" if that is not known.
std::string limitOf(const SweepPoint& point, const std::string& subject, bool isAboutBlocks) {
  if (!point.estimate) return "";
  const Bound bound = point.estimate->bound;
  const bool startsThem = isAboutBlocks && bound == Bound::StartingBlocks;
  return fmt::format(" {} limited by {}.", subject, startsThem ? "starting them" : wordsFor(bound).cause);
}

}  // namespace

struct Advice::Scale {
  std::vector<size_t> points;
  std::function<std::string(const SweepPoint&)> numberOf;
  std::string before;  ///< The words before the numbers.
  std::string after;
  std::string things;  ///< What "smaller" and "larger" are said of.
};

Advice::Advice(const Sweep& sweep)
    : sweep_(sweep),
      isMeasured_(std::ranges::any_of(sweep.points, [](const SweepPoint& point) { return point.timing.has_value(); })) {
  double mostCovered = 0;
  for (size_t index = 0; index < sweep.points.size(); ++index) {
    const SweepPoint& point = sweep.points[index];
    if (!point.isSound() || !millisecondsOf(point)) continue;
    candidates_.push_back(index);
    mostCovered = std::max(mostCovered, point.coveredBytes);
  }

  const auto doesLess = [&](size_t index) { return sweep.points[index].coveredBytes < kAllTheWork * mostCovered; };
  differInWork_ = !sweep.varied.empty() && std::ranges::any_of(candidates_, doesLess);
  std::erase_if(candidates_, doesLess);
  if (differInWork_ || candidates_.empty()) return;
  recommended_ = std::ranges::min(candidates_, {}, [&](size_t index) { return *millisecondsOf(sweep.points[index]); });
}

std::optional<double> Advice::millisecondsOf(const SweepPoint& point) const {
  if (isMeasured_) return point.timing ? std::optional(point.timing->median) : std::nullopt;
  return point.estimate ? std::optional(point.estimate->milliseconds) : std::nullopt;
}

bool Advice::isGood(size_t point) const {
  return recommended_ && std::ranges::count(candidates_, point) != 0 &&
         *millisecondsOf(sweep_.points[point]) <= kAboutAsFast * *millisecondsOf(sweep_.points[*recommended_]);
}

std::optional<Advice::Scale> Advice::scale() const {
  const std::vector<SweepPoint>& points = sweep_.points;
  const auto varies = [&](const std::string SweepPoint::* part) {
    return std::ranges::any_of(points, [&](const SweepPoint& point) { return point.*part != points[0].*part; });
  };
  const std::array parts{&SweepPoint::blockText, &SweepPoint::gridText, &SweepPoint::value};
  if (std::ranges::count_if(parts, varies) != 1) return std::nullopt;

  const std::string SweepPoint::* part = *std::ranges::find_if(parts, varies);
  const auto numberIn = [&](size_t index) { return Value::parse(Scalar::F64, points[index].*part); };
  if (!std::ranges::all_of(candidates_, [&](size_t index) { return numberIn(index).has_value(); })) return std::nullopt;

  Scale made{candidates_, [part](const SweepPoint& point) { return point.*part; }, sweep_.varied + " = ", "", "values"};
  if (part == &SweepPoint::blockText) made = {candidates_, made.numberOf, "", " threads", "blocks"};
  if (part == &SweepPoint::gridText) made = {candidates_, made.numberOf, "", " blocks", "grids"};
  std::ranges::sort(made.points, {}, [&](size_t index) { return numberIn(index)->number(); });
  return made;
}

std::string Advice::textAlong(const Scale& scale) const {
  // The range goes out from the best point, for as long as the points are good and no mistaken one lies between them.
  const auto joins = [&](size_t one, size_t other) {
    return isGood(one) && isGood(other) && std::max(one, other) - std::min(one, other) == 1;
  };
  auto first = std::ranges::find(scale.points, *recommended_);
  auto last = first;
  while (first != scale.points.begin() && joins(*(first - 1), *first)) --first;
  while (last + 1 != scale.points.end() && joins(*last, *(last + 1))) ++last;

  const auto numberAt = [&](auto place) { return scale.numberOf(sweep_.points[*place]); };
  const std::string range = first == last ? numberAt(first) : fmt::format("{} to {}", numberAt(first), numberAt(last));
  std::string text = fmt::format("Use {}{}{}.", scale.before, range, scale.after);

  // What limits the best point too explains nothing.
  const std::optional<Estimate>& best = sweep_.points[*recommended_].estimate;
  const auto explain = [&](size_t index, const char* side) {
    const SweepPoint& point = sweep_.points[index];
    if (isGood(index) || !point.estimate) return;
    const std::string subject = fmt::format("{} {}", side, scale.things);
    const bool hasOwnLimit = !best || best->bound != point.estimate->bound || best->bound == Bound::StartingBlocks;
    text += hasOwnLimit ? limitOf(point, subject + " are", scale.things == "blocks")
                        : fmt::format(" {} are slower.", subject);
  };
  if (first != scale.points.begin()) explain(scale.points.front(), "Smaller");
  if (last + 1 != scale.points.end()) explain(scale.points.back(), "Larger");
  return text;
}

std::string Advice::textOfList() const {
  std::vector<size_t> ranked = candidates_;
  std::ranges::stable_sort(ranked, {}, [&](size_t index) { return *millisecondsOf(sweep_.points[index]); });
  const SweepPoint& best = sweep_.points[ranked[0]];
  const bool isLadder = !best.title.empty();
  std::string text = fmt::format(fmt::runtime(isLadder ? "The fastest is “{}”" : "Use {}"), sweep_.labelOf(best));
  for (size_t rank = 1; !isLadder && rank < std::min(ranked.size(), kMostNamedPoints) && isGood(ranked[rank]); ++rank) {
    const SweepPoint& point = sweep_.points[ranked[rank]];
    const bool isOnlyBlock = point.gridText.empty() && point.value.empty();
    text += isOnlyBlock ? " or " + extentText(point.block) : ", or " + sweep_.labelOf(point);
  }
  text += '.';

  const SweepPoint& slowest = sweep_.points[ranked.back()];
  if (isGood(ranked.back())) return text;
  const std::string label = sweep_.labelOf(slowest);
  return text +
         limitOf(slowest,
                 fmt::format(fmt::runtime(isLadder ? "The slowest, “{}”, is" : "The slowest, with {}, is"), label),
                 false);
}

std::string Advice::text() const {
  if (differInWork_) {
    return fmt::format("The values of {} do different amounts of work, so none is the best.", sweep_.varied);
  }
  if (!recommended_) {
    const bool anyIsCorrect = std::ranges::any_of(sweep_.points, &SweepPoint::isSound);
    return anyIsCorrect ? "No launch has a time, so none is recommended."
                        : "Every launch goes wrong, so none is recommended.";
  }

  const auto isOfLaunch = [&](size_t index) {
    const std::optional<Estimate>& estimate = sweep_.points[index].estimate;
    return estimate && estimate->bound == Bound::Launch;
  };
  if (candidates_.size() > 1 && std::ranges::all_of(candidates_, isOfLaunch)) {
    return "At this size the launch itself takes most of the time, so the choice hardly matters.";
  }
  if (sweep_.points.size() == 1) return std::string(trim(limitOf(sweep_.points[0], "This launch is", false)));

  const std::optional<Scale> along = scale();
  return along ? textAlong(*along) : textOfList();
}

}  // namespace warpwalk::protocol
