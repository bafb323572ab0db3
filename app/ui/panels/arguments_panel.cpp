#include <fmt/ranges.h>

#include "base/text.hpp"
#include "source/signature.hpp"
#include "ui/panels/panels.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

using lesson::Fill;

constexpr float kRowHeight = 30;
constexpr float kLabelWidth = 130;
constexpr uint64_t kMostTyped = 256;

uint32_t shownLaunch(const Frame& frame) {
  return frame.walk.replay() != nullptr ? frame.walk.replay()->launchIndex() : 0;
}

lesson::LaunchSpec completedLaunch(const Frame& frame) {
  const std::vector<lesson::LaunchSpec>& launches = frame.session.runs.shownPlan().launches;
  return shownLaunch(frame) < launches.size() ? launches[shownLaunch(frame)] : lesson::LaunchSpec{};
}

std::string kernelOf(const Frame& frame) {
  return frame.session.target.request.choiceFor(shownLaunch(frame)).kernel.value_or(completedLaunch(frame).kernel);
}

const std::vector<source::Signature>& kernelsOf(const Frame& frame, KernelList& kernels) {
  return kernels.of(frame.session.document.buffer.text(), frame.walk);
}

bool isGuessed(const Frame& frame, std::string_view subject) {
  return frame.walk.replay() != nullptr && frame.walk.replay()->recording().isGuessed(subject);
}

/// Draws the label, and returns the room for the control.
Rect labelledRow(const Canvas& canvas, Rect& room, std::string_view label) {
  Rect row = room.takeTop(kRowHeight, 5);
  canvas.text(row.takeLeft(kLabelWidth, kControlGap), label, {Face::Code, kDetailText, canvas.theme.soft},
              kShrunkDigits);
  return row;
}

/// An emptied value goes back to the file's, or the guess.
void change(Session& session, protocol::Request request, std::map<std::string, std::string> protocol::Request::* values,
            const std::string& name, const std::string& text) {
  (request.*values)[name] = text;
  if (text.empty()) (request.*values).erase(name);
  session.runs.change(std::move(request));
}

std::string valueOr(const std::map<std::string, std::string>& values, const std::string& name,
                    const std::string& otherwise) {
  return values.contains(name) ? values.at(name) : otherwise;
}

void drawLaunch(Frame& frame, KernelList& kernels, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const uint32_t launch = shownLaunch(frame);
  canvas.heading(room,
                 frame.session.runs.shownPlan().launches.size() > 1 ? fmt::format("LAUNCH {}", launch) : "LAUNCH");
  protocol::Request request = frame.session.target.request;
  protocol::LaunchChoice choice = request.choiceFor(launch);
  const std::string name = kernelOf(frame).substr(0, kernelOf(frame).find('<'));
  const auto list = [&] {
    std::vector<std::string> names;
    for (const source::Signature& kernel : kernelsOf(frame, kernels)) names.push_back(kernel.name);
    return menuOf(names, std::ranges::find(names, name) - names.begin());
  };
  const auto picked = drawChoice(canvas, labelledRow(canvas, room, "kernel"), "kernel", name, list);
  if (picked && kernelsOf(frame, kernels)[*picked].name != name) {
    // Another kernel has other parameters.
    choice = {kernelsOf(frame, kernels)[*picked].name};
    request.settings.clear();
    request.shapes.clear();
  }
  drawTemplateArguments(frame, kernels, room);

  const LaunchFormulas formulas = completedLaunch(frame).formulas;
  const auto formulaField = [&](const char* label, const char* subject, std::optional<std::string>& chosen,
                                const std::vector<std::string>& ran) {
    const std::string text = chosen.value_or(fmt::format("{}", fmt::join(ran, ", ")));
    const auto typed = frame.fields.field(canvas, labelledRow(canvas, room, label), std::string(subject) + " field",
                                          text, {"none", isGuessed(frame, subject)});
    if (typed) chosen = unlessEmpty(*typed);
  };
  formulaField("blocks", "grid", choice.grid, formulas.grid);
  formulaField("threads", "block", choice.block, formulas.block);
  formulaField("shared bytes", "shared", choice.shared, {formulas.shared});
  if (choice == request.choiceFor(launch)) return;
  request.choose(launch, choice);
  frame.session.runs.change(std::move(request));
}

enum class Filling : uint8_t { Unset, Zeros, Ramp, Random, Constant, Typed, Table, Declared };

/// How a buffer is filled, and the seed, constant, list or file that goes with that.
std::pair<Filling, std::string> fillingOf(const std::string& setting, const lesson::BufferSpec& spec) {
  if (setting.starts_with('@')) return {Filling::Table, setting.substr(1)};
  if (setting.starts_with("constant:")) return {Filling::Constant, setting.substr(setting.find(':') + 1)};
  if (setting.starts_with("random:")) return {Filling::Random, setting.substr(setting.find(':') + 1)};
  if (!setting.empty() && std::ranges::count(lesson::kFillNames, setting) == 0) return {Filling::Typed, setting};
  if (!spec.fill) return {Filling::Declared, ""};
  if (spec.fill != Fill::Values) return {static_cast<Filling>(*spec.fill), fmt::to_string(spec.seed)};
  return spec.values.entries.size() == 1 ? std::pair(Filling::Constant, spec.values.entries[0].text)
                                         : std::pair(Filling::Typed, std::string());
}

/// The buffer's values before the first launch, a row of a matrix to a line.
std::string typedValues(const Recording& recording, size_t index) {
  const Array& buffer = recording.kernels().buffers[index];
  const bool whole = buffer.cellCount() <= kMostTyped;
  const uint64_t rowLength =
      buffer.shape.size() > 1 && whole ? buffer.shape.back() * buffer.element.fields.size() : kMostTyped;
  std::string text;
  for (uint64_t cell = 0; cell < buffer.cellCount() && whole; ++cell) {
    const auto value = recording.kernels().memory[0][index].cell(buffer, cell);
    text += (cell == 0 ? "" : cell % rowLength == 0 ? "\n" : ", ") + (value ? value->text() : "0");
  }
  return text;
}

void drawBuffer(Frame& frame, Dialogs& dialogs, Rect& room, size_t index) {
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  const Recording& recording = frame.walk.replay()->recording();
  const Array& buffer = recording.kernels().buffers[index];
  const std::string name = buffer.name;
  const auto known = session.runs.shownPlan().buffers.find(name);
  const lesson::BufferSpec spec =
      known != session.runs.shownPlan().buffers.end() ? known->second : lesson::BufferSpec{};
  const auto fillWith = [&session, name](const std::string& setting, bool givesLength) {
    protocol::Request request = session.target.request;
    if (givesLength) request.shapes.erase(name);
    change(session, std::move(request), &protocol::Request::settings, name, setting);
  };

  Rect title = room.takeTop(24, kLineGap);
  title.takeLeft(canvas.text(title, name, {Face::BoldCode, kBodyText, canvas.theme.text}, kShrunkText), kItemGap);
  canvas.text(title, buffer.element.name, {Face::Plain, kNoteText, canvas.theme.faint}, kShrunkText);
  if (!spec.shape.empty()) {
    const std::string shape =
        valueOr(session.target.request.shapes, name, fmt::format("{}", fmt::join(buffer.shape, "x")));
    if (const auto typed = frame.fields.field(canvas, labelledRow(canvas, room, " shape"), "shape of " + name, shape,
                                              {"such as 4x5", isGuessed(frame, name)})) {
      change(session, session.target.request, &protocol::Request::shapes, name, *typed);
    }
  }

  static const std::vector<std::string> kFillings{"unset", "zeros", "ramp", "random", "constant", "typed", "CSV file"};
  auto [filling, detail] = fillingOf(valueOr(session.target.request.settings, name, ""), spec);
  const auto current = static_cast<size_t>(filling);
  Rect row = labelledRow(canvas, room, " contents");
  const auto picked = drawChoice(canvas, row.takeLeft(130, kItemGap), "contents of " + name,
                                 current < kFillings.size() ? kFillings[current] : "as declared", kFillings, current);
  if (filling == Filling::Random || filling == Filling::Constant) {
    const bool random = filling == Filling::Random;
    canvas.text(row.takeLeft(44), random ? "seed" : "value", {Face::Plain, kNoteText, canvas.theme.faint});
    if (const auto typed = frame.fields.field(canvas, row, (random ? "seed of " : "constant of ") + name, detail, {})) {
      fillWith(typed->empty() ? "" : kFillings[current] + ":" + *typed, false);
    }
  } else if (filling == Filling::Table) {
    canvas.text(row, std::filesystem::path(detail).filename().string(), {Face::Code, kSecondaryText, canvas.theme.soft},
                kShrunkText);
  } else if (filling == Filling::Typed) {
    if (detail.empty()) detail = typedValues(recording, index);
    const Rect box = room.takeTop(10 + 19 * real(std::clamp<size_t>(linesOf(detail).size(), 2, 8)), 5);
    if (const auto typed = frame.fields.field(canvas, box, "values of " + name, detail,
                                              {"1, 2, 3: a row to a line; Ctrl+Enter ends", false, true})) {
      fillWith(*typed, true);
    }
  }
  if (picked == static_cast<size_t>(Filling::Table)) {
    dialogs.chooseTable([fillWith](const std::filesystem::path& path) { fillWith("@" + path.string(), true); });
  } else if (picked == static_cast<size_t>(Filling::Typed)) {
    const std::string values = typedValues(recording, index);
    fillWith(values.empty() ? "1, 2, 3, 4" : values, values.empty());
  } else if (picked) {
    fillWith(kFillings[*picked] + (*picked == static_cast<size_t>(Filling::Constant) ? ":1" : ""), false);
  }
  room.takeTop(kTightGap);
}

}  // namespace

void drawTemplateArguments(Frame& frame, KernelList& kernels, Rect& room) {
  const std::string instance = kernelOf(frame);
  const source::Tokens tokens = source::tokenise(instance);
  if (tokens.size() < 3 || tokens[1] != "<") return;
  const std::vector<source::Signature>& signatures = kernelsOf(frame, kernels);
  const auto kernel = std::ranges::find(signatures, tokens[0], &source::Signature::name);
  if (kernel == signatures.end()) return;
  const auto given = source::splitAtCommas(source::TokenSpan(tokens).subspan(2, tokens.size() - 3), true);
  std::vector<std::string> arguments;
  bool changed = false;
  for (const source::Declarator& parameter : kernel->templateParameters) {
    const std::string text =
        arguments.size() < given.size() ? source::joined(given[arguments.size()]) : parameter.defaultValue;
    const auto typed = frame.fields.field(frame.canvas, labelledRow(frame.canvas, room, "<" + parameter.name + ">"),
                                          "template " + parameter.name, text, {"", isGuessed(frame, "template")});
    changed = changed || (typed && !typed->empty());
    arguments.push_back(typed && !typed->empty() ? *typed : text);
  }
  if (!changed) return;
  protocol::Request request = frame.session.target.request;
  protocol::LaunchChoice choice = request.choiceFor(shownLaunch(frame));
  choice.kernel = fmt::format("{}<{}>", kernel->name, fmt::join(arguments, ", "));
  request.choose(shownLaunch(frame), choice);
  frame.session.runs.change(std::move(request));
}

void drawArgumentsPanel(Frame& frame, Dialogs& dialogs, KernelList& kernels, Rect rect) {
  const Canvas& canvas = frame.canvas;
  Session& session = frame.session;
  canvas.scrolling(rect, "arguments", [&](Rect& room) {
    drawLaunch(frame, kernels, room);
    // The picture may still be of a whole program whose main() has just been deleted.
    if (frame.walk.replay() == nullptr || frame.walk.recording()->isProgram()) return;
    const Recording& recording = frame.walk.replay()->recording();
    room.takeTop(kControlGap);
    if (!recording.settings.empty()) canvas.heading(room, "SCALARS");
    for (const auto& [name, value] : recording.settings) {
      const std::string text = valueOr(session.target.request.settings, name, value.text());
      if (const auto typed = frame.fields.field(canvas, labelledRow(canvas, room, name), "scalar " + name, text,
                                                {"", isGuessed(frame, name)})) {
        change(session, session.target.request, &protocol::Request::settings, name, *typed);
      }
    }
    room.takeTop(kControlGap);
    if (!std::ranges::all_of(recording.kernels().buffers, &Array::hidden)) canvas.heading(room, "BUFFERS");
    for (size_t index = 0; index < recording.kernels().buffers.size(); ++index) {
      if (!recording.kernels().buffers[index].hidden) drawBuffer(frame, dialogs, room, index);
    }
    Rect buttons = room.takeTop(34, kTightGap);
    if (canvas.button(buttons.takeLeft(210, kGroupGap), "Save as a launch file", true)) dialogs.saveLaunch();
    if (session.target.launchIsChanged() && canvas.button(buttons.takeLeft(110), "Reset all"))
      session.runs.resetLaunch();
  });
}

}  // namespace warpwalk::ui
