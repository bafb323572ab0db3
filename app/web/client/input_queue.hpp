#pragma once

#include <deque>
#include <variant>

#include "ui/widgets/input.hpp"

namespace warpwalk::web {

/// Turns the page's events into each frame's Input, which has at most one press.
class InputQueue {
 public:
  // Positions are in CSS pixels.
  struct Move {
    ui::Point position;
  };
  struct Button {
    bool isDown = false;
    bool isDouble = false;
    bool isTouch = false;
    bool isCancelled = false;  ///< The button comes up without a click, as when a second finger joins.
  };
  struct Wheel {
    float notches = 0;
  };
  struct Keystroke {
    std::string key;  ///< As KeyboardEvent.key names it, with letters in lower case. It may be one that we do not know.
    bool repeats = false;
    std::u32string typed;
  };

  struct Event {
    std::variant<Move, Button, Wheel, Keystroke> what;
    ui::EnumSet<ui::Modifier> modifiers;
  };

  void push(Event event) { events_.push_back(std::move(event)); }
  [[nodiscard]] bool isEmpty() const { return events_.empty(); }

  /// Takes the next frame's events. `scale` is the CSS pixels for each layout unit.
  ui::Input next(float scale);

  /// Whether the button came up in the latest frame.
  [[nodiscard]] bool wasReleased() const { return wasReleased_; }
  /// Whether a finger made the latest press.
  [[nodiscard]] bool isTouch() const { return isTouch_; }

 private:
  std::deque<Event> events_;
  ui::Point position_{-1e6F, -1e6F};
  ui::Point pressedAt_;
  ui::Input latest_;
  bool wasReleased_ = false;
  bool isTouch_ = false;
};

}  // namespace warpwalk::web
