#pragma once

#include "ui/widgets/canvas.hpp"

namespace warpwalk::ui {

struct MenuItem {
  std::string label;
  std::string note;              ///< At the right, such as its keys.
  bool heading = false;          ///< It cannot be chosen.
  std::function<void()> action;  ///< If it has one, it runs when the item is chosen.
};

/// Opens the menu of that name, which must be drawn later in the same panel.
void openMenu(const std::string& name);
/// While it is open: a list beside `anchor`, for the mouse or the arrows and Enter. Returns the item that is chosen.
std::optional<size_t> drawMenu(const Canvas& canvas, const std::string& name, Rect anchor,
                               const std::function<std::vector<MenuItem>()>& items, size_t current = SIZE_MAX);

/// A button that shows `label` and offers the options.
std::optional<size_t> drawChoice(const Canvas& canvas, Rect rect, const std::string& name, const std::string& label,
                                 const std::vector<std::string>& options, size_t current, const char* help = nullptr);

bool anyMenuOpen();

}  // namespace warpwalk::ui
