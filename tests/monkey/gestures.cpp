#include "monkey/gestures.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

// Nothing that is typed or copied begins with a slash or a tilde, so a file dialog stays in the test's own folders.

namespace warpwalk::test {
namespace {

Gestures::Command operator+(Gestures::Command first, const Gestures::Command& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

void Gestures::aimAt(unsigned long window) {
  window_ = std::to_string(window);
  width_ = 1296;
  height_ = 729;
}

Gestures::Command Gestures::pointAt(double across, double down) {
  return {"mousemove", "--window", window_, fmt::format("{:.0f}", across * width_),
          fmt::format("{:.0f}", down * height_)};
}

Gestures::Command Gestures::point() {
  struct Area {
    int left, right, top, bottom;  // In thousandths of the window.
  };
  // The top bar, the tabs, the lesson, the source, the picture, the side panels, the transport bar, and anywhere.
  constexpr std::array<Area, 9> kAreas{{{0, 1000, 15, 50},
                                        {300, 1000, 80, 115},
                                        {300, 820, 115, 200},
                                        {10, 300, 80, 450},
                                        {10, 300, 400, 860},
                                        {310, 810, 150, 860},
                                        {810, 990, 80, 860},
                                        {10, 990, 925, 975},
                                        {0, 1000, 0, 1000}}};
  const Area& area = kAreas[random_() % kAreas.size()];
  const int across = between(area.left, area.right);
  return pointAt(across / 1000.0, between(area.top, area.bottom) / 1000.0);
}

/// Some pauses are long, since the window goes to sleep after 0.4 s, and its first frame after that takes no time.
std::string Gestures::pause() { return between(0, 7) == 0 ? oneOf({"0.6", "1", "2"}) : oneOf({"0", "0.02", "0.1"}); }

Gestures::Command Gestures::click() {
  const Command move = point();
  return move + Command{"sleep",
                        pause(),
                        "click",
                        "--repeat",
                        oneOf({"1", "1", "1", "1", "2"}),
                        "--delay",
                        "30",
                        oneOf({"1", "1", "1", "1", "1", "1", "2", "3"})};
}

Gestures::Command Gestures::drag() {
  Command command = point() + Command{"mousedown", "1"};
  for (int moves = between(1, 4); moves > 0; --moves) {
    command = command + Command{"sleep",
                                "0.03",
                                "mousemove_relative",
                                "--",
                                std::to_string(between(-200, 200)),
                                std::to_string(between(-120, 120))};
  }
  return command + Command{"sleep", pause(), "mouseup", "1"};
}

Gestures::Command Gestures::dragEdge() {
  // The edges of the left column, of the inspector, and of the findings or the output, each open and shut.
  constexpr std::array<std::pair<double, double>, 6> kEdges{
      {{0.298, 0.5}, {0.002, 0.5}, {0.817, 0.5}, {0.998, 0.5}, {0.15, 0.804}, {0.6, 0.888}}};
  const auto [across, down] = kEdges.at(random_() % kEdges.size());
  const Command grab = pointAt(across, down) + Command{"sleep", "0.1", "mousedown", "1", "sleep", "0.1"};
  return grab + point() + Command{"sleep", "0.1", "mouseup", "1"};
}

/// Turns the wheel, mostly after a rest on the picture, as when someone reads it and then zooms.
Gestures::Command Gestures::turnWheel() {
  const bool reads = between(0, 2) != 0;
  const double across = between(400, 750) / 1000.0;
  const Command rest = reads ? pointAt(across, between(250, 750) / 1000.0) + Command{"sleep", "0.8"} : point();
  return rest + Command{"click",   "--repeat", oneOf({"1", "1", "3", "12"}),
                        "--delay", "10",       oneOf({"4", "4", "4", "5", "5", "6", "7"})};
}

Gestures::Command Gestures::pressKeys() {
  static const std::vector<std::string> kPlain = split(
      "Right Right Right Left shift+Right shift+Left Home End Up Down space Next Next Prior BackSpace Delete Return "
      "Tab "
      "shift+Tab Escape Escape Escape a b shift+b c f g l m n o p r t shift+t 1 2 3 4 5 plus minus bracketleft "
      "bracketright F5",
      ' ');
  static const std::vector<std::string> kCommands = split(
      "ctrl+o ctrl+s ctrl+shift+s ctrl+e ctrl+d ctrl+t ctrl+Return ctrl+v ctrl+z ctrl+y ctrl+a ctrl+equal ctrl+minus "
      "F1",
      ' ');
  Command command{"key", "--delay", oneOf({"0", "12", "60"})};
  for (int keys = between(1, 5); keys > 0; --keys) command.push_back(oneOf(between(0, 9) == 0 ? kCommands : kPlain));
  return command;
}

Gestures::Command Gestures::edit() {
  switch (between(0, 5)) {
    case 0: return {"key", "ctrl+Home", "semicolon", "ctrl+a", "ctrl+c", "Escape"};
    case 1:
      return {"key", "Tab",  "sleep",
              "0.2", "type", oneOf({"0", "1", "3", "33", "200", "1025", "4,4", "n+1", "x"}) + "\r"};
    case 2:
      return {"key", "g", "sleep", "0.2", "type", oneOf({"0:0", "1:3", "9:99", "out[0]", "in[5]", "x[-1]"}) + "\r"};
    case 3: {
      Command menu{"key", "l", "sleep", "0.2", "key"};
      menu.insert(menu.end(), between(1, 6), oneOf({"Down", "Up"}));
      return menu + Command{"Return"};
    }
    default:
      return {"type",
              oneOf({"1", "0", " ", ";", "+1", "(", "i", "größe", "__syncthreads();", "int unused;", "ramp\r"})};
  }
}

/// Clicks about where a question or the file dialog has its buttons.
Gestures::Command Gestures::answerDialog() {
  const int across = between(450, 710);
  return pointAt(across / 1000.0, between(0, 3) == 0 ? 0.755 : between(530, 575) / 1000.0) +
         Command{"sleep", "0.05", "click", "1"};
}

Gestures::Command Gestures::resize() {
  const bool usual = between(0, 1) == 0;
  width_ = usual ? 1296 : between(120, 1440);
  height_ = usual ? 729 : between(90, 810);
  return {"windowsize", window_, std::to_string(width_), std::to_string(height_)};
}

Gestures::Command Gestures::next() {
  const int roll = between(0, 99);
  if (roll < 32) return click();
  if (roll < 37) return drag();
  if (roll < 40) return dragEdge();
  if (roll < 51) return turnWheel();
  if (roll < 55) return {"key", "alt+" + oneOf({"c", "f", "i", "l", "o", "p", "r", "s", "w"})};
  if (roll < 56) return {"key", "--repeat", oneOf({"5", "10"}), oneOf({"ctrl+equal", "ctrl+equal", "ctrl+minus"})};
  if (roll < 73) return pressKeys();
  if (roll < 83) return edit();
  // Most dialogs wait for an answer, and nothing else would be tried meanwhile.
  if (roll < 87) return answerDialog();
  if (roll < 95) return {"key", "Escape"};
  if (roll < 98) return resize();
  return {"sleep", "1.5"};
}

}  // namespace warpwalk::test
