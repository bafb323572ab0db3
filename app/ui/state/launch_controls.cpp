#include "ui/state/launch_controls.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cmath>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "lesson/formula.hpp"
#include "source/tokens.hpp"

namespace warpwalk::ui {
namespace {

using Kind = LaunchControl::Kind;

constexpr size_t kMostParameters = 8;
constexpr size_t kMostConstantsInBar = 2;
/// A larger constant is a mask or a limit, which nobody wants to slide.
constexpr int64_t kLargestSlidingConstant = 1 << 26;

/// Puts what the user typed in place of what was run, so that a new number shows before its run is back.
void preferTyped(LaunchControl& control, const std::optional<std::string>& typed) {
  if (!typed) return;
  try {
    control.formulas = lesson::splitDimensions(*typed);
  } catch (const Error&) {
    control.formulas = {*typed};
  }

  control.values.resize(control.formulas.size(), "1");
  for (size_t axis = 0; axis < control.formulas.size(); ++axis) {
    if (Value::parse(Scalar::F64, control.formulas[axis])) control.values[axis] = control.formulas[axis];
  }
}

LaunchControl dimensionsControl(Kind kind, std::string label, const std::vector<std::string>& formulas, Dim3 extent,
                                lesson::SliderRange range) {
  LaunchControl control{kind, std::move(label), formulas, {}, range};
  for (uint32_t axis = 0; axis < formulas.size(); ++axis) control.values.push_back(fmt::to_string(extent[axis]));
  return control;
}

/// The sliders' ranges for a lesson that gives none.
struct DefaultRanges {
  lesson::SliderRange grid;
  lesson::SliderRange block;
  lesson::SliderRange parameter;
};

/// The ranges are shorter for blocks of two or three dimensions, where the sizes multiply.
DefaultRanges defaultRangesFor(const Launch& launch) {
  if (launch.block.rank() == 1) return {.grid = {1, 16}, .block = {1, 64}, .parameter = {1, 128}};
  return {.grid = {1, 8}, .block = {1, 32}, .parameter = {1, 64}};
}

LaunchControl gridControl(const Target& target, const Recording& recording) {
  const LaunchRecord& record = recording.launches[0];
  const lesson::SliderRange range = target.file().gridRange.value_or(defaultRangesFor(record.launch).grid);
  LaunchControl control = dimensionsControl(Kind::Grid, "blocks", record.formulas.grid, record.launch.grid, range);
  control.guessed = recording.isGuessed("grid");
  preferTyped(control, target.request.grid);
  return control;
}

LaunchControl blockControl(const Target& target, const Recording& recording) {
  const LaunchRecord& record = recording.launches[0];
  const lesson::SliderRange range = target.file().blockRange.value_or(defaultRangesFor(record.launch).block);
  LaunchControl control =
      dimensionsControl(Kind::Block, lesson::kBlockSlider, record.formulas.block, record.launch.block, range);
  control.guessed = recording.isGuessed("block");
  preferTyped(control, target.request.block);
  return control;
}

LaunchControl parameterControl(const Target& target, const Recording& recording, const std::string& name,
                               const Value& value) {
  LaunchControl control{.kind = Kind::Parameter, .label = name, .formulas = {value.text()}, .values = {value.text()}};
  control.guessed = recording.isGuessed(name);

  const auto spec = target.file().parameters.find(name);
  if (spec != target.file().parameters.end()) control.range = spec->second.range;
  if (!control.range && isInteger(value.type)) control.range = defaultRangesFor(recording.launches[0].launch).parameter;

  if (target.request.settings.contains(name)) preferTyped(control, target.request.settings.at(name));
  return control;
}

LaunchControl sharedBytesControl(const Target& target, const Recording& recording) {
  const LaunchRecord& record = recording.launches[0];
  LaunchControl control{.kind = Kind::Shared,
                        .label = "shared bytes",
                        .formulas = {record.formulas.shared},
                        .values = {fmt::to_string(record.launch.sharedBytes)},
                        .guessed = recording.isGuessed("shared")};
  preferTyped(control, target.request.shared);
  return control;
}

/// The values for a constant's slider. Code that is written for a power of two often needs one, so that slides by
/// powers.
std::vector<int64_t> stopsFor(int64_t inSource) {
  constexpr int64_t kLargestCountedOut = 32;
  std::vector<int64_t> stops;
  if (inSource >= 4 && std::has_single_bit(static_cast<uint64_t>(inSource))) {
    for (int64_t stop = 1; stop <= std::max(2 * inSource, kLargestCountedOut); stop *= 2) stops.push_back(stop);
    return stops;
  }

  for (int64_t stop = std::min<int64_t>(inSource, 1); stop <= std::clamp<int64_t>(2 * inSource, 8, kLargestCountedOut);
       ++stop) {
    stops.push_back(stop);
  }
  for (int64_t stop = 2 * inSource; stop > kLargestCountedOut; stop /= 2) stops.push_back(stop);
  std::ranges::sort(stops);
  return stops;
}

LaunchControl constantControl(const Target& target, const Constant& constant) {
  const std::string value = fmt::to_string(constant.value);
  LaunchControl control{.kind = Kind::Constant, .label = constant.name, .formulas = {value}, .values = {value}};
  if (constant.inSource >= 0 && constant.inSource <= kLargestSlidingConstant) {
    control.stops = stopsFor(constant.inSource);
    control.range = {control.stops.front(), control.stops.back()};
  }

  const auto& settings = target.request.settings;
  if (settings.contains(constant.name)) preferTyped(control, settings.at(constant.name));
  if (control.values[0] != fmt::to_string(constant.inSource)) control.inSource = constant.inSource;
  return control;
}

/// The few constants that the top bar has room for: those that a stand-in has shrunk, and then the source's first.
std::vector<LaunchControl> barConstantsOf(const Target& target, const Recording& recording) {
  // A slider must not change its place while it is dragged, so the choice does not depend on the user's values.
  const auto isScaled = [&](const Constant& constant) {
    const auto& small = target.request.small;
    return small && small->choice && small->choice->constants.contains(constant.name);
  };
  std::vector<Constant> constants = recording.constants;
  std::erase_if(constants, [&](const Constant& constant) {
    // A lesson says itself which sliders it has. A number that the kernel writes out has no name to show.
    return constant.derived || constant.inSource < 2 || constant.inSource > kLargestSlidingConstant ||
           target.isLesson() || !source::isName(constant.name);
  });
  std::ranges::stable_partition(constants, isScaled);

  std::vector<LaunchControl> controls;
  for (const Constant& constant : constants | std::views::take(kMostConstantsInBar)) {
    controls.push_back(constantControl(target, constant));
  }
  return controls;
}

/// Leaves a slider that needs a compiler only the values that have been compiled ahead.
void offerReadyValues(const Target& target, LaunchControl& control) {
  const auto ofLesson = target.compiling.readyValues.find(target.request.target);
  if (!control.range || ofLesson == target.compiling.readyValues.end()) return;
  const auto values = ofLesson->second.find(control.label);
  if (values != ofLesson->second.end()) control.stops = values->second;
}

}  // namespace

float LaunchControl::positionOf(int64_t value) const {
  const auto [lowest, highest] = range.value_or(lesson::SliderRange{});
  if (stops.empty()) return static_cast<float>(value - lowest) / static_cast<float>(highest - lowest);
  return static_cast<float>(std::ranges::lower_bound(stops, value) - stops.begin()) /
         static_cast<float>(stops.size() - 1);
}

int64_t LaunchControl::valueAt(float position) const {
  const auto [lowest, highest] = range.value_or(lesson::SliderRange{});
  if (stops.empty()) return lowest + std::lround(position * static_cast<float>(highest - lowest));
  return stops[std::lround(position * static_cast<float>(stops.size() - 1))];
}

std::string LaunchControl::text() const { return fmt::format("{}", fmt::join(formulas, ", ")); }

protocol::Request LaunchControl::with(protocol::Request request, const std::string& typed) const {
  // An emptied field goes back to the lesson's value, or the guess.
  switch (kind) {
    case Kind::Grid: request.grid = unlessEmpty(typed); break;
    case Kind::Block: request.block = unlessEmpty(typed); break;
    case Kind::Shared: request.shared = unlessEmpty(typed); break;
    case Kind::Parameter:
    case Kind::Constant:
      request.settings[label] = typed;
      if (typed.empty()) request.settings.erase(label);
      break;
  }
  return request;
}

protocol::Request LaunchControl::with(protocol::Request request, size_t axis, int64_t value) const {
  LaunchControl changed = *this;
  changed.formulas[axis] = fmt::to_string(value);
  return with(std::move(request), changed.text());
}

std::vector<LaunchControl> constantControlsOf(const Target& target, const Recording& recording) {
  if (target.compiling.by == Compiling::By::Nothing) return {};
  std::vector<LaunchControl> controls;
  for (const Constant& constant : recording.constants) controls.push_back(constantControl(target, constant));
  return controls;
}

std::vector<LaunchControl> controlsOf(const Session& session) {
  const Target& target = session.target;
  if (session.walk.replay() == nullptr || target.isRecording()) return {};
  const Recording& recording = session.walk.replay()->recording();
  if (recording.isProgram() != session.runs.isProgram()) return {};
  std::vector<LaunchControl> constants = barConstantsOf(target, recording);
  if (recording.isProgram()) return constants;

  // A block that is made of constants is changed through them, since the kernel would not follow it otherwise.
  const auto isConstant = [&](const std::string& name) {
    return std::ranges::count(recording.constants, name, &Constant::name) != 0;
  };
  const auto hasSlider = [&](const std::string& side) {
    return std::ranges::count(constants, side, &LaunchControl::label) != 0;
  };
  std::vector<LaunchControl> controls{gridControl(target, recording)};
  if (!std::ranges::all_of(recording.launches[0].formulas.block, hasSlider)) {
    controls.push_back(blockControl(target, recording));
  }
  controls.insert(controls.end(), constants.begin(), constants.end());
  for (const auto& [name, value] : recording.settings | std::views::take(kMostParameters)) {
    if (!isConstant(name) || target.isLesson()) controls.push_back(parameterControl(target, recording, name, value));
  }

  // A lesson's formula for the shared size follows the block by itself, so it gets a control only if it is overridden.
  const bool hasDynamicShared = !recording.launches[0].formulas.shared.empty();
  if (hasDynamicShared && (target.file().launches[0].formulas.shared.empty() || target.request.shared)) {
    controls.push_back(sharedBytesControl(target, recording));
  }

  // A lesson hides a control by giving it an empty range.
  std::erase_if(controls, [](const LaunchControl& control) { return control.range && control.range->isEmpty(); });
  for (LaunchControl& control : controls) offerReadyValues(target, control);
  return controls;
}

}  // namespace warpwalk::ui
