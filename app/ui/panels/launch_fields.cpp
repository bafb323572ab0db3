#include "ui/panels/launch_fields.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kRowHeight = 30;
constexpr float kLabelWidth = 130;

uint32_t shownLaunch(const Walk& walk) { return walk.replay() != nullptr ? walk.replay()->launchIndex() : 0; }

}  // namespace

Rect labelledRow(const Canvas& canvas, Rect& room, std::string_view label) {
  Rect row = room.takeTop(kRowHeight, 5);
  canvas.text(row.takeLeft(kLabelWidth, kControlGap), label, {Face::Code, kDetailText, canvas.theme.soft},
              kShrunkDigits);
  return row;
}

bool isGuessed(const Walk& walk, std::string_view subject) {
  return walk.recording() != nullptr && walk.recording()->isGuessed(subject);
}

lesson::LaunchSpec LaunchFields::completedLaunch(const Walk& walk) const {
  const std::vector<lesson::LaunchSpec>& launches = runs_.shownPlan().launches;
  return shownLaunch(walk) < launches.size() ? launches[shownLaunch(walk)] : lesson::LaunchSpec{};
}

std::string LaunchFields::kernelInstance(const Walk& walk) const {
  return target_.request.choiceFor(shownLaunch(walk)).kernel.value_or(completedLaunch(walk).kernel);
}

std::optional<std::string> LaunchFields::drawKernelChoice(const Frame& frame, Rect& room) {
  const std::string instance = kernelInstance(frame.walk);
  const std::string current = instance.substr(0, instance.find('<'));
  const auto list = [&] {
    std::vector<std::string> names;
    for (const source::Signature& kernel : kernels(frame.walk)) names.push_back(kernel.name);
    return menuOf(names, std::ranges::find(names, current) - names.begin());
  };

  const auto picked = drawChoice(frame.canvas, labelledRow(frame.canvas, room, "kernel"), "kernel", current, list);
  if (!picked || kernels(frame.walk)[*picked].name == current) return std::nullopt;
  return kernels(frame.walk)[*picked].name;
}

void LaunchFields::draw(Frame& frame, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const uint32_t launch = shownLaunch(frame.walk);
  canvas.heading(room, runs_.shownPlan().launches.size() > 1 ? fmt::format("LAUNCH {}", launch) : "LAUNCH");

  protocol::Request request = target_.request;
  protocol::LaunchChoice choice = request.choiceFor(launch);
  // A small stand-in is made for one kernel.
  if (const auto kernel = request.small ? std::nullopt : drawKernelChoice(frame, room)) {
    // Another kernel has other parameters.
    choice = {kernel};
    request.settings.clear();
    request.shapes.clear();
  }
  drawTemplateArguments(frame, room);

  // Each field shows what the user chose, or else what ran. Emptying it takes the choice back.
  const auto formulaField = [&](const char* label, const char* subject, std::optional<std::string>& chosen,
                                const std::vector<std::string>& ran) {
    const std::string text = chosen.value_or(fmt::format("{}", fmt::join(ran, ", ")));
    const auto typed = frame.fields.field(canvas, labelledRow(canvas, room, label), std::string(subject) + " field",
                                          text, {"none", isGuessed(frame.walk, subject)});
    if (typed) chosen = unlessEmpty(*typed);
  };
  const LaunchFormulas formulas = completedLaunch(frame.walk).formulas;
  formulaField("blocks", "grid", choice.grid, formulas.grid);
  formulaField("threads", "block", choice.block, formulas.block);
  formulaField("shared bytes", "shared", choice.shared, {formulas.shared});

  if (choice == request.choiceFor(launch)) return;
  request.choose(launch, choice);
  runs_.change(std::move(request));
}

void LaunchFields::drawTemplateArguments(Frame& frame, Rect& room) {
  // An instance of a template has the tokens `name < arguments >`.
  const std::string instance = kernelInstance(frame.walk);
  const source::Tokens tokens = source::tokenise(instance);
  if (tokens.size() < 3 || tokens[1] != "<") return;
  const std::vector<source::Signature>& signatures = kernels(frame.walk);
  const auto kernel = std::ranges::find(signatures, tokens[0], &source::Signature::name);
  if (kernel == signatures.end()) return;
  const auto given = source::splitAtCommas(source::TokenSpan(tokens).subspan(2, tokens.size() - 3), true);

  std::vector<std::string> arguments;
  bool changed = false;
  for (const source::Declarator& parameter : kernel->templateParameters) {
    const size_t index = arguments.size();
    std::string text = index < given.size() ? source::joined(given[index]) : parameter.defaultValue;
    const auto typed = frame.fields.field(frame.canvas, labelledRow(frame.canvas, room, "<" + parameter.name + ">"),
                                          "template " + parameter.name, text, {"", isGuessed(frame.walk, "template")});
    if (typed && !typed->empty()) {
      text = *typed;
      changed = true;
    }
    arguments.push_back(std::move(text));
  }
  if (!changed) return;

  protocol::Request request = target_.request;
  protocol::LaunchChoice choice = request.choiceFor(shownLaunch(frame.walk));
  choice.kernel = fmt::format("{}<{}>", kernel->name, fmt::join(arguments, ", "));
  request.choose(shownLaunch(frame.walk), choice);
  runs_.change(std::move(request));
}

}  // namespace warpwalk::ui
