#include "web/client/input_queue.hpp"

#include <cmath>
#include <map>

namespace warpwalk::web {
namespace {

using ui::Key;

std::optional<Key> keyNamed(const std::string& name) {
  static const std::map<std::string, Key> kKeys{
      {"ArrowLeft", Key::Left},      {"ArrowRight", Key::Right}, {"ArrowUp", Key::Up},    {"ArrowDown", Key::Down},
      {"Home", Key::Home},           {"End", Key::End},          {"PageUp", Key::PageUp}, {"PageDown", Key::PageDown},
      {"Enter", Key::Enter},         {"Escape", Key::Escape},    {"Tab", Key::Tab},       {" ", Key::Space},
      {"Backspace", Key::Backspace}, {"Delete", Key::Delete},    {"F1", Key::F1}};
  if (name.size() == 1 && name[0] >= 'a' && name[0] <= 'z') {
    return static_cast<Key>(static_cast<int>(Key::A) + name[0] - 'a');
  }
  const auto known = kKeys.find(name);
  return known != kKeys.end() ? std::optional(known->second) : std::nullopt;
}

}  // namespace

ui::Input InputQueue::next(float scale) {
  ui::Input input{.mouse = {.dragDistance = latest_.mouse.dragDistance, .down = latest_.mouse.down},
                  .modifiers = latest_.modifiers};
  ui::Mouse& mouse = input.mouse;
  const ui::Point before = position_;
  wasReleased_ = false;

  // A press ends the frame's events. The button comes up only in a frame of its own, so that a slider sees the last
  // move.
  for (bool hasPress = false; !hasPress && !events_.empty(); events_.pop_front()) {
    const Event& event = events_.front();
    if (const auto* move = std::get_if<Move>(&event.what)) {
      position_ = move->position;
    } else if (const auto* wheel = std::get_if<Wheel>(&event.what)) {
      mouse.wheel += wheel->notches;
    } else if (const auto* button = std::get_if<Button>(&event.what)) {
      if (position_ != before) break;
      wasReleased_ = mouse.down && !button->isDown && !button->isCancelled;
      mouse.down = mouse.pressed = button->isDown;
      mouse.doublePressed = button->isDown && button->isDouble;
      isTouch_ = button->isTouch;
      hasPress = true;
    } else {
      const auto& stroke = std::get<Keystroke>(event.what);
      if (const std::optional<Key> key = keyNamed(stroke.key)) {
        (stroke.repeats ? input.repeats : input.presses).add(*key);
      }
      input.typed = stroke.typed;
      hasPress = true;
    }
    input.modifiers = event.modifiers;
  }

  mouse.position = position_ * (1 / scale);
  mouse.movement = (position_ - before) * (1 / scale);
  if (mouse.pressed) {
    pressedAt_ = mouse.position;
    mouse.dragDistance = 0;
  }
  const ui::Point dragged = mouse.position - pressedAt_;
  if (mouse.down) mouse.dragDistance = std::max(mouse.dragDistance, std::hypot(dragged.x, dragged.y));
  return latest_ = input;
}

}  // namespace warpwalk::web
