#pragma once

#include <bitset>
#include <cstdint>
#include <string>

#include "ui/widgets/geometry.hpp"

namespace warpwalk::ui {

/// The keys that commands are bound to. Enter, Plus and Minus stand for their twins on the numeric keypad too.
// clang-format off
enum class Key : uint8_t {
  A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
  Left, Right, Up, Down, Home, End, PageUp, PageDown,
  Enter, Escape, Tab, Space, Backspace, Delete, Plus, Minus, F1, F5,
  Count
};
// clang-format on

enum class Modifier : uint8_t { Shift, Control, Alt, Count };

/// A set of the values of an enum that ends in `Count`.
template <class Enum>
class EnumSet {
 public:
  void add(Enum value) { bits_.set(static_cast<size_t>(value)); }
  [[nodiscard]] bool has(Enum value) const { return bits_.test(static_cast<size_t>(value)); }

 private:
  std::bitset<static_cast<size_t>(Enum::Count)> bits_;
};

/// The state of the mouse and its primary button, whatever it is over.
struct Mouse {
  Point position;
  Point movement;          ///< The change of position since the previous frame.
  float wheel = 0;         ///< Notches turned in this frame. Positive is away from the user.
  float dragDistance = 0;  ///< The farthest that the mouse has been from where its button last went down.
  bool down = false;
  bool pressed = false;        ///< The button went down in this frame.
  bool doublePressed = false;  ///< That press was the second of a double click.
};

/// What the user did in one frame.
///
/// A frame has at most one press of a key or button, and a surface keeps later ones for later frames. Otherwise a quick
/// Ctrl+O would lose its Ctrl, and a letter and an Enter their order.
struct Input {
  Mouse mouse;
  EnumSet<Key> presses;  ///< The keys that went down.
  EnumSet<Key> repeats;  ///< The keys that are held, and whose auto-repeat fired.
  EnumSet<Modifier> modifiers;
  std::u32string typed;  ///< The characters that the keys made, under the user's keyboard layout.

  /// Whether the key went down or repeated.
  [[nodiscard]] bool pressed(Key key) const { return presses.has(key) || repeats.has(key); }
  /// Whether the key went down. Holding it does not count again.
  [[nodiscard]] bool pressedAfresh(Key key) const { return presses.has(key); }
  [[nodiscard]] bool holds(Modifier modifier) const { return modifiers.has(modifier); }
  /// Whether letters are commands. Ctrl with Alt is AltGr, which types characters on some keyboards.
  [[nodiscard]] bool holdsCommand() const { return holds(Modifier::Control) && !holds(Modifier::Alt); }
};

}  // namespace warpwalk::ui
