#include <fmt/ranges.h>

#include "ui/panels.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kMostHeight = 240;
constexpr float kButtonHeight = 34;

std::string guessesText(const Session& session) {
  std::vector<std::string> texts;
  if (session.replay() == nullptr) return "";
  for (const Guess& guess : session.replay()->recording().guesses) texts.push_back(guess.text);
  return fmt::format("{}", fmt::join(texts, "\n"));
}

}  // namespace

void drawLessonPanel(Frame& frame, Rect& room) {
  const Canvas& canvas = frame.canvas;
  const Theme& theme = canvas.theme;
  // A copy, since a button may open another variant.
  const lesson::LaunchFile file = frame.session.file();
  const std::string guesses = guessesText(frame.session);
  // A template asks for its arguments here, and goes on showing them once they are given.
  const std::string& kernel = frame.session.completed().launches[0].kernel;
  const bool asks = file.launches[0].kernel.empty() && kernel.ends_with('>');
  if (file.text.empty() && guesses.empty() && file.suggestions.empty() && !asks) return;

  const TextStyle textStyle{Face::Plain, 19, theme.text};
  const TextStyle guessStyle{Face::Plain, 17, theme.soft};
  const float width = room.width - 32;
  const auto heightOf = [&](const std::string& words, const TextStyle& style) {
    return words.empty() ? 0
                         : static_cast<float>(canvas.wrap(words, style, width).size()) * style.size * kLineSpacing + 8;
  };
  std::vector<Rect> buttons;
  Point next;
  for (const lesson::Suggestion& suggestion : file.suggestions) {
    const float buttonWidth = std::min(canvas.buttonWidth(suggestion.label), width);
    if (next.x + buttonWidth > width) next = {0, next.y + kButtonHeight + 8};
    buttons.push_back({next.x, next.y, buttonWidth, kButtonHeight});
    next.x += buttonWidth + 10;
  }
  const float buttonsHeight = buttons.empty() ? 0 : buttons.back().bottom() + 4;
  const float height = 24 + (asks ? 24 + 35 * real(std::ranges::count(kernel, ',') + 1) : 0) +
                       heightOf(file.text, textStyle) + (buttons.empty() ? 0 : 24 + buttonsHeight) +
                       (guesses.empty() ? 0 : 24 + heightOf(guesses, guessStyle));

  canvas.scrolling(room.takeTop(std::min(height, kMostHeight), 12), "lesson", [&](Rect& inside) {
    if (!file.text.empty()) canvas.paragraph(inside, file.text, textStyle);
    if (!buttons.empty()) canvas.heading(inside, "TRY THIS");
    const Point corner = inside.takeTop(buttonsHeight).corner();
    for (size_t i = 0; i < buttons.size(); ++i) {
      if (canvas.button(buttons[i].moved(corner), file.suggestions[i].label)) frame.session.follow(file.suggestions[i]);
    }
    if (asks) {
      canvas.heading(inside, "THE TEMPLATE'S ARGUMENTS");
      drawTemplateArguments(frame, inside);
    }
    if (guesses.empty()) return;
    canvas.text(inside.takeTop(20, 4), "GUESSED FROM THE CODE AND A TRIAL RUN", {Face::Bold, 14, theme.warning});
    canvas.paragraph(inside, guesses, guessStyle);
  });
}

}  // namespace warpwalk::ui
