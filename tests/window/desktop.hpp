// What a window manager and a file manager do to a window, for an X server that has neither.
#pragma once

#include <string>

namespace warpwalk::test {

struct DesktopWindow {
  std::string display;  ///< Such as ":1".
  unsigned long id = 0;

  /// Drags a file onto it by the XDND protocol. `uri` is as a file manager writes it, with escapes.
  void drop(const std::string& uri) const;
  void pressCloseButton() const;
};

}  // namespace warpwalk::test
