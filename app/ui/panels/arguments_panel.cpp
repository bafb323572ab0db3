#include "ui/panels/arguments_panel.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "ui/panels/launch_slider.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

using lesson::Fill;

/// A buffer with more cells than this is not written out for editing.
constexpr uint64_t kMostTypedCells = 256;

/// The ways to fill a buffer, in the order of their menu. `Declared` is not in the menu.
enum class Filling : uint8_t { Unset, Zeros, Ramp, Random, Constant, Typed, Table, Photo, Declared };

/// Returns the menu's labels. Those up to "constant" are also the words of the settings.
const std::vector<std::string>& fillingLabels() {
  static const std::vector<std::string> kLabels{"unset",    "zeros", "ramp", "random",
                                                "constant", "typed", "file", "sample photo"};
  return kLabels;
}

struct BufferContents {
  Filling filling = Filling::Declared;
  std::string detail;  ///< The seed, the constant, the list or the file that goes with the filling.
};

BufferContents contentsOfSpec(const lesson::BufferSpec& spec) {
  if (!spec.fill) return {Filling::Declared, ""};
  switch (*spec.fill) {
    case Fill::Unset: return {Filling::Unset, ""};
    case Fill::Zeros: return {Filling::Zeros, ""};
    case Fill::Ramp: return {Filling::Ramp, ""};
    case Fill::Random: return {Filling::Random, fmt::to_string(spec.seed)};
    case Fill::Sorted:
    case Fill::Permutation:
    case Fill::Offsets:
    case Fill::Image: return {Filling::Typed, ""};
    case Fill::Values: break;
  }
  if (spec.values.setting.starts_with('@')) return {Filling::Table, spec.values.setting.substr(1)};
  if (!spec.values.setting.empty()) return {Filling::Photo, ""};
  if (spec.values.entries.size() == 1) return {Filling::Constant, spec.values.entries[0].text};
  return {Filling::Typed, ""};
}

/// `setting` is the user's, and may be empty. `spec` is what the buffer was run with.
BufferContents contentsOf(const std::string& setting, const lesson::BufferSpec& spec) {
  if (setting.starts_with('@')) return {Filling::Table, setting.substr(1)};
  if (setting.starts_with(lesson::kSamplePhoto)) return {Filling::Photo, ""};
  if (setting.starts_with("constant:")) return {Filling::Constant, setting.substr(setting.find(':') + 1)};
  if (setting.starts_with("random:")) return {Filling::Random, setting.substr(setting.find(':') + 1)};
  if (!setting.empty() && std::ranges::count(lesson::kFillNames, setting) == 0) return {Filling::Typed, setting};
  return contentsOfSpec(spec);
}

/// Lists the buffer's values before the first launch, with a line for each row of a matrix. Returns an empty text for a
/// large buffer.
std::string initialValuesText(const KernelRun& run, size_t index) {
  const Array& buffer = run.buffers[index];
  if (buffer.cellCount() > kMostTypedCells) return "";
  const uint64_t rowLength =
      buffer.shape.size() > 1 ? buffer.shape.back() * buffer.element.fields.size() : kMostTypedCells;

  std::string text;
  for (uint64_t cell = 0; cell < buffer.cellCount(); ++cell) {
    if (cell > 0) text += cell % rowLength == 0 ? "\n" : ", ";
    const auto value = run.memory[0][index].cell(buffer, cell);
    text += value ? value->text() : "0";
  }
  return text;
}

std::string valueOr(const std::map<std::string, std::string>& values, const std::string& name,
                    const std::string& otherwise) {
  return values.contains(name) ? values.at(name) : otherwise;
}

void setOrErase(std::map<std::string, std::string>& values, const std::string& name, const std::string& text) {
  if (text.empty()) {
    values.erase(name);
  } else {
    values[name] = text;
  }
}

}  // namespace

void ArgumentsPanel::setArgument(const std::string& name, const std::string& setting, Length length) const {
  protocol::Request request = target_.request;
  if (length == Length::FromSetting) request.shapes.erase(name);
  setOrErase(request.settings, name, setting);
  runs_.change(std::move(request));
}

void ArgumentsPanel::setShape(const std::string& name, const std::string& shape) const {
  protocol::Request request = target_.request;
  setOrErase(request.shapes, name, shape);
  runs_.change(std::move(request));
}

void ArgumentsPanel::chooseContents(const KernelRun& run, size_t index, size_t item) const {
  const std::string name = run.buffers[index].name;
  switch (static_cast<Filling>(item)) {
    case Filling::Table:
      return dialogs_.chooseTable([this, name](const std::filesystem::path& path) {
        setArgument(name, "@" + path.string(), Length::FromSetting);
      });
    case Filling::Typed: {
      // The user starts from the present values, or from a short list if there are too many.
      const std::string values = initialValuesText(run, index);
      if (values.empty()) return setArgument(name, "1, 2, 3, 4", Length::FromSetting);
      return setArgument(name, values);
    }
    case Filling::Photo: return setArgument(name, std::string(lesson::kSamplePhoto), Length::FromSetting);
    case Filling::Constant: return setArgument(name, "constant:1");
    default: return setArgument(name, fillingLabels()[item]);
  }
}

void ArgumentsPanel::drawContents(Frame& frame, Rect& room, const KernelRun& run, size_t index,
                                  const lesson::BufferSpec& spec) const {
  const Canvas& canvas = frame.canvas;
  const std::string& name = run.buffers[index].name;
  const auto [filling, detail] = contentsOf(valueOr(target_.request.settings, name, ""), spec);
  const auto current = static_cast<size_t>(filling);
  const std::string label = filling == Filling::Declared ? "as declared" : fillingLabels()[current];

  Rect row = labelledRow(canvas, room, " contents");
  const auto picked =
      drawChoice(canvas, row.takeLeft(130, kItemGap), "contents of " + name, label, fillingLabels(), current);

  // The filling's detail goes beside the menu, or below it if it is a list.
  if (filling == Filling::Random || filling == Filling::Constant) {
    const bool random = filling == Filling::Random;
    canvas.text(row.takeLeft(44), random ? "seed" : "value", {Face::Plain, kNoteText, canvas.theme.faint});
    if (const auto typed = frame.fields.field(canvas, row, (random ? "seed of " : "constant of ") + name, detail, {})) {
      setArgument(name, typed->empty() ? "" : label + ":" + *typed);
    }
  } else if (filling == Filling::Table) {
    canvas.text(row, std::filesystem::path(detail).filename().string(), {Face::Code, kSecondaryText, canvas.theme.soft},
                kShrunkText);
  } else if (filling == Filling::Typed) {
    const std::string values = detail.empty() ? initialValuesText(run, index) : detail;
    const Rect box = room.takeTop(10 + 19 * real(std::clamp<size_t>(linesOf(values).size(), 2, 8)), 5);
    if (const auto typed = frame.fields.field(canvas, box, "values of " + name, values,
                                              {"1, 2, 3: a row to a line; Ctrl+Enter ends", false, true})) {
      setArgument(name, *typed, Length::FromSetting);
    }
  }

  if (picked) chooseContents(run, index, *picked);
}

void ArgumentsPanel::drawBuffer(Frame& frame, Rect& room, const KernelRun& run, size_t index) const {
  const Canvas& canvas = frame.canvas;
  const Array& buffer = run.buffers[index];
  const std::string& name = buffer.name;
  const auto& specs = runs_.shownPlan().buffers;
  const lesson::BufferSpec spec = specs.contains(name) ? specs.at(name) : lesson::BufferSpec{};

  Rect title = room.takeTop(24, kLineGap);
  title.takeLeft(canvas.text(title, name, {Face::BoldCode, kBodyText, canvas.theme.text}, kShrunkText), kItemGap);
  canvas.text(title, buffer.element.name, {Face::Plain, kNoteText, canvas.theme.faint}, kShrunkText);

  if (!spec.shape.empty()) {
    const std::string shape = valueOr(target_.request.shapes, name, fmt::format("{}", fmt::join(buffer.shape, "x")));
    if (const auto typed = frame.fields.field(canvas, labelledRow(canvas, room, " shape"), "shape of " + name, shape,
                                              {"such as 4x5", isGuessed(frame.walk, name)})) {
      setShape(name, *typed);
    }
  }

  drawContents(frame, room, run, index, spec);
  room.takeTop(kTightGap);
}

void ArgumentsPanel::drawScalars(Frame& frame, Rect& room) const {
  const Canvas& canvas = frame.canvas;
  const Recording& recording = *frame.walk.recording();
  if (!recording.settings.empty()) canvas.heading(room, "SCALARS");
  for (const auto& [name, value] : recording.settings) {
    if (std::ranges::count(recording.constants, name, &Constant::name) != 0) continue;
    const std::string text = valueOr(target_.request.settings, name, value.text());
    if (const auto typed = frame.fields.field(canvas, labelledRow(canvas, room, name), "scalar " + name, text,
                                              {"", isGuessed(frame.walk, name)})) {
      setArgument(name, *typed);
    }
  }
}

void ArgumentsPanel::draw(Frame& frame, Rect rect) const {
  const Canvas& canvas = frame.canvas;
  canvas.scrolling(rect, "arguments", [&](Rect& room) {
    // solve() makes its own launches.
    const Recording* recording = frame.walk.recording();
    const bool callsSolve = recording != nullptr && recording->solveCall;
    if (!callsSolve && !runs_.isProgram()) launchFields_.draw(frame, room);
    drawConstants(frame, target_, runs_, room);

    // The picture may still be of a whole program whose main() has just been deleted.
    if (!callsSolve && (frame.walk.replay() == nullptr || recording->isProgram())) return;
    const KernelRun& run = *recording->madeBuffers();

    room.takeTop(kControlGap);
    drawScalars(frame, room);

    room.takeTop(kControlGap);
    if (!std::ranges::all_of(run.buffers, &Array::hidden)) canvas.heading(room, "BUFFERS");
    for (size_t index = 0; index < run.buffers.size(); ++index) {
      if (!run.buffers[index].hidden) drawBuffer(frame, room, run, index);
    }

    Rect buttons = room.takeTop(34, kTightGap);
    if (!callsSolve && canvas.button(buttons.takeLeft(210, kGroupGap), "Save as a launch file", true)) {
      dialogs_.saveLaunch();
    }
    if (target_.launchIsChanged() && canvas.button(buttons.takeLeft(110), "Reset all")) runs_.resetLaunch();
  });
}

}  // namespace warpwalk::ui
