#include "ui/state/launch_controls.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "lesson/catalogue.hpp"
#include "lesson/formula.hpp"

namespace warpwalk::ui {
namespace {

using Kind = LaunchControl::Kind;

constexpr size_t kMostParameters = 8;

/// A number that was just asked for shows at once, before its run is back.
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
  const protocol::Request& request = session.target.request;
  if (session.walk.replay() == nullptr || lesson::isRecording(request.target) || session.runs.isProgram() ||
      session.walk.replay()->recording().isProgram()) {
    return {};
  }
  const Recording& recording = session.walk.replay()->recording();
  const LaunchRecord& record = recording.launches[0];
  const lesson::LaunchFile& file = session.target.file();
  const bool flat = record.launch.block.rank() == 1;
  std::vector<LaunchControl> controls{
      dimensionsControl(Kind::Grid, "blocks", record.formulas.grid, record.launch.grid,
                        file.gridRange.value_or(lesson::SliderRange{1, flat ? 16 : 8})),
      dimensionsControl(Kind::Block, "threads", record.formulas.block, record.launch.block,
                        file.blockRange.value_or(lesson::SliderRange{1, flat ? 64 : 32}))};
  preferTyped(controls[0], request.grid);
  preferTyped(controls[1], request.block);
  controls[0].guessed = recording.isGuessed("grid");
  controls[1].guessed = recording.isGuessed("block");

  for (const auto& [name, value] : recording.settings) {
    if (controls.size() == 2 + kMostParameters) break;
    LaunchControl& control =
        controls.emplace_back(Kind::Parameter, name, std::vector{value.text()}, std::vector{value.text()});
    const auto spec = file.parameters.find(name);
    if (spec != file.parameters.end()) control.range = spec->second.range;
    if (!control.range && isInteger(value.type)) control.range = {1, flat ? 128 : 64};
    if (request.settings.contains(name)) preferTyped(control, request.settings.at(name));
    control.guessed = recording.isGuessed(name);
  }
  // A lesson's shared size follows its block by itself.
  if (!record.formulas.shared.empty() && (file.launches[0].formulas.shared.empty() || request.shared)) {
    controls.push_back({Kind::Shared,
                        "shared bytes",
                        {record.formulas.shared},
                        {fmt::to_string(record.launch.sharedBytes)},
                        std::nullopt,
                        recording.isGuessed("shared")});
    preferTyped(controls.back(), request.shared);
  }
  std::erase_if(controls, [](const LaunchControl& control) { return control.range && control.range->isEmpty(); });
  return controls;
}

}  // namespace warpwalk::ui
