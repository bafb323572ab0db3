#pragma once

#include "ui/widgets/canvas.hpp"

namespace warpwalk::ui {

struct MenuItem {
  std::string label;
  std::string note;              ///< Faint words at the right, such as the item's keys.
  bool heading = false;          ///< A heading cannot be chosen.
  std::function<void()> action;  ///< If the item has one, it runs when the item is chosen.
  std::string lead;              ///< Words in a column of their own before the label, such as a lesson's topic.
};

struct Menu {
  std::vector<MenuItem> items;
  size_t current = SIZE_MAX;  ///< The item that is highlighted when the menu opens, if any.
};

/// Makes a menu's contents. It is called only while the menu is open, so a closed menu costs nothing.
using ListMenu = std::function<Menu()>;

/// A menu of plain options, which opens at `current`.
Menu menuOf(const std::vector<std::string>& options, size_t current);

/// Draws a menu's items in one column that scrolls, for a pop-up that has more than those. Returns the chosen item.
std::optional<size_t> drawMenuList(const Canvas& canvas, const Menu& menu, Rect rect, PopupState& state);

/// Opens the menu of that name, which must be drawn later in the same panel.
void openMenu(const Canvas& canvas, const std::string& name);
/// While the menu is open, draws it beside `anchor`, for the mouse or the arrows and Enter. Returns the chosen item.
std::optional<size_t> drawMenu(const Canvas& canvas, const std::string& name, Rect anchor, const ListMenu& list);

/// Draws a button that shows `label` and opens a menu. Returns the chosen item.
std::optional<size_t> drawChoice(const Canvas& canvas, Rect rect, const std::string& name, const std::string& label,
                                 const ListMenu& list, const char* help = nullptr);
/// Draws such a button for a menu of plain options, which opens at `current`.
std::optional<size_t> drawChoice(const Canvas& canvas, Rect rect, const std::string& name, const std::string& label,
                                 const std::vector<std::string>& options, size_t current, const char* help = nullptr);

}  // namespace warpwalk::ui
