#include "protocol/sweep.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "protocol/messages.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::protocol {
namespace {

constexpr size_t kMostPoints = 256;

/// Each as --block takes it.
std::vector<std::string> shapesIn(const std::string& list, std::string_view what) {
  if (trim(list).empty()) return {""};
  std::vector<std::string> shapes;
  for (const std::string& item : split(list, ',')) {
    std::string shape = replaced(replaced(replaced(replaced(item, " ", ""), "×", "x"), "X", "x"), "x", ",");
    if (!parsePoint(shape)) {
      fail("{} are a list such as 32,64,128 or 16x16,32x8, and '{}' is no size", what, trim(item));
    }
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

}  // namespace

std::vector<SweepPoint> pointsOf(const std::string& blocks, const std::string& grids) {
  std::vector<SweepPoint> points;
  for (const std::string& block : shapesIn(blocks, "the blocks")) {
    for (const std::string& grid : shapesIn(grids, "the grids")) points.push_back({block, grid});
  }
  if (points.size() > kMostPoints) {
    fail("a sweep has at most {} launches, and this one has {}", kMostPoints, points.size());
  }
  return points;
}

Sweep sweepOf(const lesson::Ladder& ladder, const Request& request) {
  Sweep sweep{.request = request.following({}), .timedSizes = ladder.timedSizes};
  if (!request.editedSource && !request.sourceFile) sweep.request.variant.reset();
  for (const lesson::Ladder::Rung& rung : ladder.rungs) {
    sweep.points.push_back({.variant = rung.variant, .title = rung.label});
  }
  return sweep;
}

std::string sizesText(const Sizes& sizes) {
  std::vector<std::string> parts;
  for (const auto& [name, text] : sizes) {
    const auto number = Value::parse(Scalar::U64, text);
    parts.push_back(fmt::format("{} = {}", name, number ? grouped(number->bits) : text));
  }
  return listed(parts);
}

void SweepPoint::describe(const Recording& recording, uint32_t launch) {
  const Finding* error = recording.firstError();
  warned = recording.hasWarnings();
  verdict = error != nullptr ? Verdict::Mistaken : recording.hasSerialVersion() ? Verdict::Right : Verdict::NoMistake;
  if (error != nullptr) std::tie(problemKind, problem) = std::pair(nameOf(error->kind), error->message());
  if (launch >= recording.launches.size()) return;
  const LaunchRecord& record = recording.launches[launch];
  std::tie(grid, block, sharedBytes) = std::tie(record.launch.grid, record.launch.block, record.launch.sharedBytes);
  ran = !record.refused && record.end == RunEnd::Finished;
  std::tie(idleThreads, onCard, traffic) = std::tie(record.idleThreads, record.onCard, record.traffic);
  cost = variant.empty() ? record.cost : recording.cost();
}

void store(Sweep sweep, Recording& recording) {
  // It has the paths of the machine that it was made on.
  sweep.request = {};
  recording.sweep = encodeMessage(sweep);
}

Sweep sweepIn(const Recording& recording, uint32_t launch) {
  if (!recording.sweep.empty()) {
    auto stored = decodeMessage<Sweep>(recording.sweep);
    const auto isDamaged = [](const SweepPoint& point) {
      return point.verdict > SweepPoint::Verdict::CouldNotRun ||
             (point.onCard && point.onCard->card.threads < kWarpSize);
    };
    if (stored.points.empty() || std::ranges::any_of(stored.points, isDamaged)) {
      fail("the recording's sweep is damaged");
    }
    if (stored.launch == launch) return stored;
  }
  Sweep own{.launch = launch, .stage = Sweep::Stage::Done};
  own.points.push_back({replaced(extentText(recording.launches[launch].launch.block), " x ", ",")});
  own.points[0].describe(recording, launch);
  return own;
}

std::string SweepPoint::verdictText() const {
  constexpr std::array kTexts{"", "right", "no mistake", "", "could not run"};
  if (warned && isCorrect()) return "has warnings";
  return verdict == Verdict::Mistaken ? problemKind : kTexts.at(static_cast<size_t>(verdict));
}

std::string SweepPoint::shapeText(Dim3 extent, const std::string& asked) const {
  return wasLaunched() ? replaced(extentText(extent), " ", "") : replaced(asked, ",", "x");
}

std::string SweepPoint::label() const {
  if (!title.empty()) return title;
  std::vector<std::string> parts;
  if (!blockText.empty()) parts.push_back("blocks of " + replaced(blockText, ",", " x "));
  if (!gridText.empty()) parts.push_back("a grid of " + replaced(gridText, ",", " x "));
  return listed(parts);
}

Sizes Sweep::allTimedSizes() const {
  Sizes sizes = timedSizes;
  sizes.insert(checkedSizes.begin(), checkedSizes.end());
  return sizes;
}

Request Sweep::requestFor(const SweepPoint& point) const {
  Request changed = request;
  if (!point.variant.empty() && point.variant != request.variant.value_or(std::string(lesson::kDefaultVariant))) {
    changed.variant = point.variant;
    changed.editedSource.reset();
    changed.sourceFile.reset();
  }
  LaunchChoice choice = request.choiceFor(launch);
  if (!point.blockText.empty()) choice.block = point.blockText;
  if (!point.gridText.empty()) choice.grid = point.gridText;
  changed.choose(launch, choice);
  return changed;
}

SweepPoint* Sweep::nextPoint() {
  const auto next = std::ranges::find_if(points, [this](const SweepPoint& point) {
    return stage == Stage::Checking ? point.verdict == SweepPoint::Verdict::Pending : point.awaitsTime();
  });
  return next != points.end() ? &*next : nullptr;
}

void Sweep::skip(const std::string& why) {
  SweepPoint& point = *nextPoint();
  if (stage == Stage::Checking) point.verdict = SweepPoint::Verdict::CouldNotRun;
  (stage == Stage::Checking ? point.problem : point.whyUntimed) = why;
  settle();
}

void Sweep::settle() {
  if (stage == Stage::Checking && nextPoint() == nullptr) stage = gpu.empty() ? Stage::Done : Stage::Growing;
  if (isTiming() && nextPoint() == nullptr) stage = Stage::Done;
}

}  // namespace warpwalk::protocol
