#include "protocol/sweep.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "protocol/messages.hpp"
#include "source/tokens.hpp"
#include "trace/dimensions.hpp"

namespace warpwalk::protocol {
namespace {

constexpr size_t kMostPoints = 256;

/// Splits a list such as "16x16,32x8" into shapes as --block takes them, such as "16,16". An empty list gives one empty
/// shape, which leaves the request's own. `what` names the list in an error.
std::vector<std::string> shapesIn(const std::string& list, std::string_view what) {
  if (trim(list).empty()) return {""};

  std::vector<std::string> shapes;
  for (const std::string& item : split(list, ',')) {
    std::string shape = replaced(item, " ", "");
    for (const char* times : {"×", "X", "x"}) shape = replaced(shape, times, ",");
    if (!parsePoint(shape)) {
      fail("{} are a list such as 32,64,128 or 16x16,32x8, and '{}' is no size", what, trim(item));
    }
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

/// Splits a text such as "TILE=8,16" into its name and its values. An empty text gives one empty value.
std::pair<std::string, std::vector<std::string>> variedIn(const std::string& text) {
  if (trim(text).empty()) return {"", {""}};

  const size_t equals = text.find('=');
  const std::string name(trim(text.substr(0, equals)));
  if (equals == text.npos || !source::isName(name)) {
    fail("what varies is a name and its values, such as TILE=8,16,32, and not '{}'", trim(text));
  }

  std::vector<std::string> values;
  for (const std::string& item : split(text.substr(equals + 1), ',')) {
    values.emplace_back(trim(item));
    if (!Value::parse(Scalar::F64, values.back())) {
      fail("the values of {} are numbers, and '{}' is none", name, values.back());
    }
  }
  return {name, values};
}

/// Whether a point from a file has values that no run gives, and that the views could not show.
bool isDamaged(const SweepPoint& point) {
  constexpr auto kLastVerdict = SweepPoint::Verdict::CouldNotRun;
  return point.verdict > kLastVerdict || (point.onCard && point.onCard->card.threads < kWarpSize) ||
         (point.estimate && !(point.onCard && point.estimate->isPossible()));
}

}  // namespace

bool SweepLists::isEmpty() const { return trim(blocks).empty() && trim(grids).empty() && trim(varied).empty(); }

Sweep sweepOf(const SweepLists& lists, const Request& request, uint32_t launch) {
  const std::vector<std::string> blocks = shapesIn(lists.blocks, "the blocks");
  const std::vector<std::string> grids = shapesIn(lists.grids, "the grids");
  const auto [name, values] = variedIn(lists.varied);
  if (const uint64_t count = uint64_t{blocks.size()} * grids.size() * values.size(); count > kMostPoints) {
    fail("a sweep has at most {} launches, and this one has {}", kMostPoints, count);
  }

  Sweep sweep{.request = request, .launch = launch, .varied = name};
  for (const std::string& value : values) {
    for (const std::string& block : blocks) {
      for (const std::string& grid : grids) {
        sweep.points.push_back({.blockText = block, .gridText = grid, .value = value});
      }
    }
  }
  return sweep;
}

Sweep sweepOf(const lesson::Ladder& ladder, const Request& request) {
  Sweep sweep{.request = request.following({}), .timedSizes = ladder.timedSizes};
  // The variant matters only to say which rung an edit belongs to.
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
  warned = recording.hasWarnings();
  if (const Finding* error = recording.firstObstacle()) {
    verdict = Verdict::Mistaken;
    problemKind = nameOf(error->kind);
    problem = error->message();
  } else {
    verdict = recording.hasSerialVersion() ? Verdict::Right : Verdict::NoMistake;
  }

  // The launch is missing if an earlier one never ended.
  if (launch >= recording.launches.size()) return;

  const LaunchRecord& record = recording.launches[launch];
  grid = record.launch.grid;
  block = record.launch.block;
  sharedBytes = record.launch.sharedBytes;
  ran = !record.refused && record.end == RunEnd::Finished;
  idleThreads = record.idleThreads;
  onCard = record.onCard;
  traffic = record.traffic;
  cost = variant.empty() ? record.cost : recording.cost();
}

void store(Sweep sweep, Recording& recording) {
  // The request has paths from this machine, which do not belong in a file that is shared.
  sweep.request = {};
  recording.sweep = encodeMessage(sweep);
}

Sweep sweepIn(const Recording& recording, uint32_t launch) {
  if (!recording.sweep.empty()) {
    auto stored = decodeMessage<Sweep>(recording.sweep);
    if (stored.points.empty() || std::ranges::any_of(stored.points, isDamaged)) {
      fail("the recording's sweep is damaged");
    }
    if (stored.launch == launch) return stored;
  }
  return sweepOfLaunch(recording, launch);
}

Sweep sweepOfLaunch(const Recording& recording, uint32_t launch) {
  Sweep own{.launch = launch, .stage = Sweep::Stage::Done};
  own.points.push_back({replaced(extentText(recording.launches[launch].launch.block), " x ", ",")});
  own.points[0].describe(recording, launch);
  own.points[0].estimate = recording.launches[launch].estimate;
  own.points[0].whyUnestimated = recording.launches[launch].whyUnestimated;
  return own;
}

std::string SweepPoint::verdictText() const {
  if (warned && isCorrect()) return "has warnings";
  switch (verdict) {
    case Verdict::Pending: return "";
    case Verdict::Right: return "right";
    case Verdict::NoMistake: return "no mistake";
    case Verdict::Mistaken: return problemKind;
    case Verdict::CouldNotRun: return "could not run";
  }
  return "";
}

std::string SweepPoint::shapeText(Dim3 extent, const std::string& asked) const {
  return wasLaunched() ? replaced(extentText(extent), " ", "") : replaced(asked, ",", "x");
}

std::string Sweep::labelOf(const SweepPoint& point) const {
  if (!point.title.empty()) return point.title;
  std::vector<std::string> parts;
  if (!point.value.empty()) parts.push_back(fmt::format("{} = {}", varied, point.value));
  if (!point.blockText.empty()) parts.push_back("blocks of " + replaced(point.blockText, ",", " x "));
  if (!point.gridText.empty()) parts.push_back("a grid of " + replaced(point.gridText, ",", " x "));
  return listed(parts);
}

Sizes Sweep::allTimedSizes() const {
  Sizes sizes = timedSizes;
  sizes.insert(checkedSizes.begin(), checkedSizes.end());
  return sizes;
}

Request Sweep::requestFor(const SweepPoint& point) const {
  Request changed = request;

  // An edit applies only to the rung that it was made on.
  if (!point.variant.empty() && point.variant != request.variant.value_or(std::string(lesson::kDefaultVariant))) {
    changed.variant = point.variant;
    changed.editedSource.reset();
    changed.sourceFile.reset();
  }

  LaunchChoice choice = request.choiceFor(launch);
  if (!point.value.empty() && !following.kernel) changed.settings[varied] = point.value;
  for (const auto part : {&LaunchChoice::kernel, &LaunchChoice::grid, &LaunchChoice::block}) {
    if (following.*part) choice.*part = source::withTokenReplaced(*(following.*part), varied, point.value);
  }
  if (!point.blockText.empty()) choice.block = point.blockText;
  if (!point.gridText.empty()) choice.grid = point.gridText;
  changed.choose(launch, choice);
  return changed;
}

SweepPoint* Sweep::nextPoint() {
  const auto next = std::ranges::find_if(points, [this](const SweepPoint& point) {
    if (stage == Stage::Checking) return point.verdict == SweepPoint::Verdict::Pending;
    return stage == Stage::Estimating ? point.awaitsEstimate() : point.awaitsTime();
  });
  return next != points.end() ? &*next : nullptr;
}

void Sweep::skip(const std::string& why) {
  SweepPoint& point = *nextPoint();
  if (stage == Stage::Checking) {
    point.verdict = SweepPoint::Verdict::CouldNotRun;
    point.problem = why;
  } else if (stage == Stage::Estimating) {
    point.whyUnestimated = why;
  } else {
    point.whyUntimed = why;
  }
  settle();
}

void Sweep::settle() {
  if (stage == Stage::Checking && nextPoint() == nullptr) stage = Stage::Growing;
  if (stage == Stage::Growing && nextPoint() == nullptr) stage = Stage::Estimating;
  if (stage == Stage::Estimating && nextPoint() == nullptr) stage = gpu.empty() ? Stage::Done : Stage::Timing;
  if (stage == Stage::Timing && nextPoint() == nullptr) stage = Stage::Done;
}

}  // namespace warpwalk::protocol
