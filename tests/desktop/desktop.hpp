// What a window manager and a file manager do to a window, for an X server that has neither.
#pragma once

#include <chrono>
#include <string>

namespace warpwalk::test {

struct DesktopWindow {
  std::string display;  ///< Such as ":1".
  unsigned long id = 0;

  /// Drags a file onto the window by the XDND protocol. `uri` is as a file manager writes it, with escapes.
  void drop(const std::string& uri) const;
  void pressCloseButton() const;
  /// Whether the window answers a ping within that time. If so, it has taken all the input that came before.
  [[nodiscard]] bool answers(std::chrono::milliseconds patience) const;
};

}  // namespace warpwalk::test
