#include "ui/widgets/menus.hpp"

#include <imgui.h>

#include "base/basics.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kItemHeight = 30;

/// The item that the arrow keys have reached. ImGui keeps it with the menu.
size_t followKeys(const std::vector<MenuItem>& items, size_t current, bool& moved) {
  int& place = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("under keys"));
  moved = ImGui::IsWindowAppearing();
  if (moved) place = current < items.size() ? static_cast<int>(current) : -1;
  const int way = ImGui::IsKeyPressed(ImGuiKey_DownArrow) ? 1 : ImGui::IsKeyPressed(ImGuiKey_UpArrow) ? -1 : 0;
  const auto count = static_cast<int>(items.size());
  for (int tries = 0; way != 0 && tries < count && (tries == 0 || items[place].heading); ++tries) {
    place = (std::max(place, way > 0 ? -1 : 0) + way + count) % count;
    moved = true;
  }
  return static_cast<size_t>(place);
}

}  // namespace

void openMenu(const std::string& name) { ImGui::OpenPopup(name.c_str()); }
bool anyMenuOpen() { return ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopup); }

std::optional<size_t> drawMenu(const Canvas& canvas, const std::string& name, Rect anchor,
                               const std::function<std::vector<MenuItem>()>& listItems, size_t current) {
  if (!ImGui::IsPopupOpen(name.c_str())) return std::nullopt;
  const Theme& theme = canvas.theme;
  const std::vector<MenuItem> items = listItems();
  const TextStyle noteStyle{Face::Plain, 16, theme.faint, Align::Right};
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  Rect rect{anchor.x, anchor.bottom() + 4, anchor.width, kItemHeight * real(items.size()) + 22};
  for (const MenuItem& item : items) {
    const float wanted = canvas.widthOf(item.label, {}) + canvas.widthOf(item.note, noteStyle) + 76;
    rect.width = std::max(rect.width, std::min(wanted, 760.0F));
  }
  const bool above = anchor.y > screen.y / 2;
  const float mostHeight = (above ? anchor.y : screen.y - rect.y) - 12;
  const size_t columns = rect.height > mostHeight && 2 * rect.width < screen.x - 16 ? 2 : 1;
  const size_t rows = divideRoundingUp(items.size(), columns);
  rect.width *= real(columns);
  rect.height = std::min(kItemHeight * real(rows) + 22, mostHeight);
  rect.x = std::min(rect.x, screen.x - rect.width - 8);
  if (above) rect.y = anchor.y - rect.height - 4;
  ImGui::SetNextWindowPos({rect.x, rect.y});
  ImGui::SetNextWindowSize({rect.width, rect.height});
  if (!ImGui::BeginPopup(name.c_str(), ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav)) return std::nullopt;

  std::optional<size_t> chosen;
  bool moved = false;
  const size_t underKeys = followKeys(items, current, moved);
  canvas.scrolling(rect.inset(1), "items", [&](Rect& room) {
    const Rect all = room.takeTop(kItemHeight * real(rows));
    const float pitch = (all.width + 32) / real(columns);
    for (size_t i = 0; i < items.size(); ++i) {
      Rect row{all.x + pitch * real(i / rows), all.y + kItemHeight * real(i % rows), pitch - 32, kItemHeight};
      if (items[i].heading) {
        canvas.text(row.moved({0, 4}), items[i].label, {Face::Bold, 14, theme.faint});
        continue;
      }
      if (canvas.clickable(row.inset(-8, 0), items[i].label)) chosen = i;
      if (i == underKeys && ImGui::IsKeyPressed(ImGuiKey_Enter)) chosen = i;
      if (i == underKeys && moved) Canvas::scrollIntoView(row);
      if (i == underKeys || ImGui::IsItemHovered()) {
        Canvas::fill(row.inset(-8, 1), i == underKeys ? mix(theme.panel, theme.accent, 0.5F) : theme.controlHover, 5);
      }
      const float noteWidth = std::max(row.width - canvas.widthOf(items[i].label, {}) - 12, row.width * 0.6F);
      row.takeRight(canvas.text(Rect(row).takeRight(noteWidth), items[i].note, noteStyle), 12);
      canvas.text(row, items[i].label, {Face::Plain, 19, theme.text});
    }
  });
  if (chosen || ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  if (chosen && items[*chosen].action) items[*chosen].action();
  return chosen;
}

std::optional<size_t> drawChoice(const Canvas& canvas, Rect rect, const std::string& name, const std::string& label,
                                 const std::vector<std::string>& options, size_t current, const char* help) {
  if (canvas.clickable(rect, name)) openMenu(name + " menu");
  const bool hovered = ImGui::IsItemHovered();
  Canvas::fill(rect, hovered ? canvas.theme.controlHover : canvas.theme.control, 6);
  Rect room = rect.inset(9, 0);
  const Point mark = room.takeRight(10, 4).centre();
  Canvas::triangle(mark + Point{-5, -2}, mark + Point{5, -2}, mark + Point{0, 4}, canvas.theme.soft);
  canvas.text(room, label, {Face::Plain, Canvas::labelSizeFor(rect), canvas.theme.text}, 12);
  if (hovered && help != nullptr && !ImGui::IsItemActive()) canvas.tooltip(help);
  const auto items = [&] {
    std::vector<MenuItem> list;
    list.reserve(options.size());
    for (const std::string& option : options) list.push_back({option});
    return list;
  };
  return drawMenu(canvas, name + " menu", rect, items, current);
}

}  // namespace warpwalk::ui
