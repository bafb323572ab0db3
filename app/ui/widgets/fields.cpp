#include "ui/widgets/fields.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <utility>

#include "base/text.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kLineHeight = 19;

}  // namespace

void Fields::begin(const std::string& name) {
  editing_ = name;
  framesEdited_ = 0;
  drawn_ = true;
}

bool Fields::isEditing(const std::string& name) {
  if (std::exchange(nextWanted_, false)) begin(name);
  return editing_ == name;
}

void Fields::endFrame() {
  if (!std::exchange(drawn_, false)) editing_.clear();
  nextWanted_ = false;
  entered_.clear();
}

std::optional<std::string> Fields::edit(const Canvas& canvas, Rect rect, const std::string& text, bool manyLines) {
  drawn_ = true;
  if (framesEdited_++ == 0) {
    draft_ = text;
    ImGui::SetKeyboardFocusHere();
  }
  const float size = manyLines ? kLineHeight - 2 : std::min(rect.height - 10, 20.0F);
  ImGui::PushID(editing_.c_str());
  ImGui::PushFont(canvas.fontOf(Face::Code), size);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {6, manyLines ? 4 : (rect.height - size) / 2});
  ImGui::SetCursorScreenPos({rect.x, rect.y});
  ImGui::SetNextItemWidth(rect.width);
  manyLines
      ? ImGui::InputTextMultiline("##field", &draft_, {rect.width, rect.height}, ImGuiInputTextFlags_AutoSelectAll)
      : ImGui::InputText("##field", &draft_, ImGuiInputTextFlags_AutoSelectAll);
  const bool active = ImGui::IsItemActive();
  ImGui::PopStyleVar();
  ImGui::PopFont();
  ImGui::PopID();
  Canvas::outline(rect, canvas.theme.accent, 5, 2);

  // The field takes the keyboard a frame or two after it is asked to.
  nextWanted_ = framesEdited_ > 1 && ImGui::IsKeyPressed(ImGuiKey_Tab, false);
  if (!nextWanted_ && (active || framesEdited_ < 4)) return std::nullopt;
  if (ImGui::IsKeyPressed(ImGuiKey_Enter) || ImGui::IsKeyPressed(ImGuiKey_KeypadEnter)) entered_ = editing_;
  editing_.clear();
  const std::string typed(trim(draft_));
  return ImGui::IsKeyPressed(ImGuiKey_Escape) || typed == text ? std::nullopt : std::optional(typed);
}

std::optional<std::string> Fields::field(const Canvas& canvas, Rect rect, const std::string& name,
                                         const std::string& text, const Look& look) {
  if (isEditing(name)) return edit(canvas, rect, text, look.manyLines);
  if (canvas.clickable(rect, name)) begin(name);
  Canvas::fill(rect, ImGui::IsItemHovered() ? canvas.theme.control : canvas.theme.well, 5);
  look.guessed ? Canvas::dashedOutline(rect, canvas.theme.warning) : Canvas::outline(rect, canvas.theme.line, 5);
  Rect room = rect.inset(7, look.manyLines ? 4 : 0);
  if (text.empty()) canvas.text(room, look.hint, {Face::Plain, 16, canvas.theme.faint}, 12);
  if (!look.manyLines) canvas.text(room, text, {Face::Code, 18, canvas.theme.text}, 12);
  for (const std::string& line : look.manyLines ? linesOf(text) : std::vector<std::string>{}) {
    if (room.height >= kLineHeight - 1) {
      canvas.text(room.takeTop(kLineHeight), line, {Face::Code, 17, canvas.theme.text}, 13);
    }
  }
  return std::nullopt;
}

}  // namespace warpwalk::ui
