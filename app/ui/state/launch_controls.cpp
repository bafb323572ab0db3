#include "ui/state/launch_controls.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "lesson/formula.hpp"

namespace warpwalk::ui {
namespace {

using Kind = LaunchControl::Kind;

constexpr size_t kMostParameters = 8;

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
  LaunchControl control = dimensionsControl(Kind::Block, "threads", record.formulas.block, record.launch.block, range);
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

}  // namespace

std::string LaunchControl::text() const { return fmt::format("{}", fmt::join(formulas, ", ")); }

protocol::Request LaunchControl::with(protocol::Request request, const std::string& typed) const {
  // An emptied field goes back to the lesson's value, or the guess.
  switch (kind) {
    case Kind::Grid: request.grid = unlessEmpty(typed); break;
    case Kind::Block: request.block = unlessEmpty(typed); break;
    case Kind::Shared: request.shared = unlessEmpty(typed); break;
    case Kind::Parameter:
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

std::vector<LaunchControl> controlsOf(const Session& session) {
  const Target& target = session.target;
  if (session.walk.replay() == nullptr || target.isRecording() || session.runs.isProgram()) return {};
  const Recording& recording = session.walk.replay()->recording();
  if (recording.isProgram()) return {};

  std::vector<LaunchControl> controls{gridControl(target, recording), blockControl(target, recording)};
  for (const auto& [name, value] : recording.settings | std::views::take(kMostParameters)) {
    controls.push_back(parameterControl(target, recording, name, value));
  }

  // A lesson's formula for the shared size follows the block by itself, so it gets a control only if it is overridden.
  const bool hasDynamicShared = !recording.launches[0].formulas.shared.empty();
  if (hasDynamicShared && (target.file().launches[0].formulas.shared.empty() || target.request.shared)) {
    controls.push_back(sharedBytesControl(target, recording));
  }

  // A lesson hides a control by giving it an empty range.
  std::erase_if(controls, [](const LaunchControl& control) { return control.range && control.range->isEmpty(); });
  return controls;
}

}  // namespace warpwalk::ui
