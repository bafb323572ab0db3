#include "ui/widgets/menus.hpp"

#include "base/basics.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kItemHeight = 30;
constexpr float kMenuPadding = 22;  ///< Above and below the items, together.
constexpr float kWidestColumn = 760;
constexpr float kColumnGap = 32;

struct MenuLayout {
  Rect rect;
  size_t columns = 1;
  size_t rows = 0;
};

TextStyle noteStyleOf(const Theme& theme) { return {Face::Plain, kNoteText, theme.faint, Align::Right}; }

MenuLayout layOutMenu(const Canvas& canvas, const std::vector<MenuItem>& items, Rect anchor) {
  const Rect screen = canvas.bounds();
  Rect rect{anchor.x, anchor.bottom() + kTightGap, anchor.width, kItemHeight * real(items.size()) + kMenuPadding};
  for (const MenuItem& item : items) {
    const float wanted = canvas.widthOf(item.label, {}) + canvas.widthOf(item.note, noteStyleOf(canvas.theme)) + 76;
    rect.width = std::max(rect.width, std::min(wanted, kWidestColumn));
  }

  // The menu opens towards the middle of the screen. If it is too tall, it takes two columns, and then scrolls.
  const bool above = anchor.y > screen.height / 2;
  const float mostHeight = (above ? anchor.y : screen.height - rect.y) - kSectionGap;
  const size_t columns = rect.height > mostHeight && 2 * rect.width < screen.width - 2 * kItemGap ? 2 : 1;
  const size_t rows = divideRoundingUp(items.size(), columns);
  rect.width *= real(columns);
  rect.height = std::min(kItemHeight * real(rows) + kMenuPadding, mostHeight);
  rect.x = std::min(rect.x, screen.width - rect.width - kItemGap);
  if (above) rect.y = anchor.y - rect.height - kTightGap;
  return {rect, columns, rows};
}

/// Moves the highlight with the arrow keys, past headings and around the ends. Returns whether it moved.
bool followArrowKeys(const Input& input, const std::vector<MenuItem>& items, int& highlighted) {
  const bool down = input.pressed(Key::Down);
  if ((!down && !input.pressed(Key::Up)) || items.empty()) return false;

  const auto count = static_cast<int>(items.size());
  for (int tries = 0; tries < count; ++tries) {
    if (down) {
      highlighted = (highlighted + 1) % count;
    } else {
      highlighted = highlighted > 0 ? highlighted - 1 : count - 1;
    }
    if (!items[highlighted].heading) break;
  }
  return true;
}

/// Draws one row of a menu, and returns whether it was chosen.
bool drawMenuItem(const Canvas& canvas, const MenuItem& item, Rect row, bool highlighted) {
  const Theme& theme = canvas.theme;
  if (item.heading) {
    canvas.text(row.moved({0, 4}), item.label, {Face::Bold, kLabelText, theme.faint});
    return false;
  }

  const Interaction use = canvas.control(row.inset(-8, 0), item.label);
  if (highlighted || use.hovered) {
    canvas.fill(row.inset(-8, 1), highlighted ? mix(theme.panel, theme.accent, 0.5F) : theme.controlHover,
                kFieldRadius);
  }

  if (!item.lead.empty()) {
    constexpr float kLeadShare = 0.34F;
    canvas.text(row.takeLeft(row.width * kLeadShare, kItemGap), item.lead, {Face::Bold, kDetailText, theme.text},
                kShrunkText);
  }

  // The note gets what the label leaves, but at least most of the row.
  const float noteWidth = std::max(row.width - canvas.widthOf(item.label, {}) - kSectionGap, row.width * 0.6F);
  row.takeRight(canvas.text(Rect(row).takeRight(noteWidth), item.note, noteStyleOf(theme)), kSectionGap);
  canvas.text(row, item.label, {Face::Plain, kBodyText, theme.text}, item.lead.empty() ? 0 : kShrunkText);
  return use.clicked || (highlighted && canvas.input().pressed(Key::Enter));
}

/// Draws a menu's rows, column by column, and returns the item that was chosen, if any.
std::optional<size_t> drawMenuItems(const Canvas& canvas, const Menu& menu, const MenuLayout& layout,
                                    PopupState& state) {
  if (state.justOpened) state.highlightedRow = menu.current < menu.items.size() ? static_cast<int>(menu.current) : -1;
  const bool moved = followArrowKeys(canvas.input(), menu.items, state.highlightedRow) || state.justOpened;

  std::optional<size_t> chosen;
  canvas.scrolling(layout.rect.inset(1), "items", [&](Rect& room) {
    const Rect all = room.takeTop(kItemHeight * real(layout.rows));
    const float pitch = (all.width + kColumnGap) / real(layout.columns);
    for (size_t i = 0; i < menu.items.size(); ++i) {
      const Rect row{all.x + pitch * real(i / layout.rows), all.y + kItemHeight * real(i % layout.rows),
                     pitch - kColumnGap, kItemHeight};
      const bool highlighted = static_cast<int>(i) == state.highlightedRow;
      if (highlighted && moved) canvas.scrollIntoView(row);
      if (drawMenuItem(canvas, menu.items[i], row, highlighted)) chosen = i;
    }
  });
  return chosen;
}

}  // namespace

Menu menuOf(const std::vector<std::string>& options, size_t current) {
  Menu menu{.current = current};
  menu.items.reserve(options.size());
  for (const std::string& option : options) menu.items.push_back({option});
  return menu;
}

std::optional<size_t> drawMenuList(const Canvas& canvas, const Menu& menu, Rect rect, PopupState& state) {
  return drawMenuItems(canvas, menu, {rect, 1, menu.items.size()}, state);
}

void openMenu(const Canvas& canvas, const std::string& name) { canvas.surface().openPopup(name); }

std::optional<size_t> drawMenu(const Canvas& canvas, const std::string& name, Rect anchor, const ListMenu& list) {
  if (canvas.isExport() || !canvas.surface().isPopupOpen(name)) return std::nullopt;
  const Menu menu = list();
  const MenuLayout layout = layOutMenu(canvas, menu.items, anchor);

  std::optional<size_t> chosen;
  canvas.surface().popup(name, PopupKind::Menu, layout.rect, [&](PopupState& state) {
    chosen = drawMenuItems(canvas, menu, layout, state);
    state.closes = chosen || canvas.input().pressed(Key::Escape);
  });
  if (chosen && menu.items[*chosen].action) menu.items[*chosen].action();
  return chosen;
}

std::optional<size_t> drawChoice(const Canvas& canvas, Rect rect, const std::string& name, const std::string& label,
                                 const ListMenu& list, const char* help) {
  if (canvas.isExport()) {
    canvas.text(rect.inset(9, 0), label, {Face::Plain, Canvas::labelSizeFor(rect), canvas.theme.soft}, kShrunkText);
    return std::nullopt;
  }

  const std::string menuName = name + " menu";
  const Interaction use = canvas.control(rect, name);
  if (use.clicked) openMenu(canvas, menuName);

  canvas.fill(rect, use.hovered ? canvas.theme.controlHover : canvas.theme.control, kButtonRadius);
  Rect room = rect.inset(9, 0);
  const Point mark = room.takeRight(10, kTightGap).centre();
  canvas.triangle(mark + Point{-5, -2}, mark + Point{5, -2}, mark + Point{0, 4}, canvas.theme.soft);
  canvas.text(room, label, {Face::Plain, Canvas::labelSizeFor(rect), canvas.theme.text}, kShrunkText);
  if (use.hovered && help != nullptr && !use.held) canvas.tooltip(help);

  return drawMenu(canvas, menuName, rect, list);
}

std::optional<size_t> drawChoice(const Canvas& canvas, Rect rect, const std::string& name, const std::string& label,
                                 const std::vector<std::string>& options, size_t current, const char* help) {
  return drawChoice(canvas, rect, name, label, [&] { return menuOf(options, current); }, help);
}

}  // namespace warpwalk::ui
