#include "ui/editor/editor_keys.hpp"

#include <imgui.h>
#include <imgui_internal.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "source/snippet.hpp"

namespace warpwalk::ui {
namespace {

constexpr int kRowsInAPage = 15;

bool pressed(ImGuiKey key) { return ImGui::IsKeyPressed(key); }

void moveCursor(TextBuffer& buffer, const CodeRows& rows, float& column) {
  const bool selecting = ImGui::GetIO().KeyShift;
  const bool far = ImGui::GetIO().KeyCtrl;
  const size_t cursor = buffer.cursor();
  const size_t row = rows.rowOf(cursor);
  const int down = pressed(ImGuiKey_DownArrow)  ? 1
                   : pressed(ImGuiKey_UpArrow)  ? -1
                   : pressed(ImGuiKey_PageDown) ? kRowsInAPage
                   : pressed(ImGuiKey_PageUp)   ? -kRowsInAPage
                                                : 0;
  if (down != 0) {
    if (column < 0) column = static_cast<float>(rows.columnOf(rows.all()[row], cursor));
    const int64_t wanted = std::clamp<int64_t>(static_cast<int64_t>(row) + down, 0, std::ssize(rows.all()) - 1);
    return buffer.moveTo(rows.placeAt(wanted, column), selecting);
  }
  const bool collapses = !selecting && !buffer.selected().empty();
  const size_t start = buffer.selectionStart();
  if (pressed(ImGuiKey_LeftArrow)) buffer.moveTo(collapses ? start : buffer.before(cursor, far), selecting);
  if (pressed(ImGuiKey_RightArrow)) {
    buffer.moveTo(collapses ? start + buffer.selected().size() : buffer.after(cursor, far), selecting);
  }
  if (pressed(ImGuiKey_Home)) {
    buffer.moveTo(far                                  ? 0
                  : cursor == buffer.indentEnd(cursor) ? buffer.lineStart(cursor)
                                                       : buffer.indentEnd(cursor),
                  selecting);
  }
  if (pressed(ImGuiKey_End)) buffer.moveTo(far ? SIZE_MAX : buffer.lineEnd(cursor), selecting);
  if (buffer.cursor() != cursor) column = -1;
}

void takeCommands(TextBuffer& buffer, bool tidiesPaste) {
  if (pressed(ImGuiKey_A)) {
    buffer.moveTo(0);
    buffer.moveTo(SIZE_MAX, true);
  }
  if ((pressed(ImGuiKey_C) || pressed(ImGuiKey_X)) && !buffer.selected().empty()) {
    ImGui::SetClipboardText(std::string(buffer.selected()).c_str());
    if (pressed(ImGuiKey_X)) buffer.insert("");
  }
  if (const char* pasted = pressed(ImGuiKey_V) ? ImGui::GetClipboardText() : nullptr) {
    const bool whole = trim(buffer.selected()) == trim(buffer.text());
    buffer.insert(replaced(pasted, "\r\n", "\n"));
    if (whole && tidiesPaste) buffer.replaceAll(source::tidySnippet(buffer.text()));
  }
  if (pressed(ImGuiKey_Z)) ImGui::GetIO().KeyShift ? buffer.redo() : buffer.undo();
  if (pressed(ImGuiKey_Y)) buffer.redo();
}

}  // namespace

void takeEditorKeys(TextBuffer& buffer, const CodeRows& rows, float& column, bool tidiesPaste) {
  const ImGuiIO& io = ImGui::GetIO();
  const size_t revision = buffer.revision();
  moveCursor(buffer, rows, column);
  if (io.KeyCtrl && !io.KeyAlt) takeCommands(buffer, tidiesPaste);
  if (pressed(ImGuiKey_Backspace)) buffer.eraseTo(buffer.before(buffer.cursor(), io.KeyCtrl));
  if (pressed(ImGuiKey_Delete)) buffer.eraseTo(buffer.after(buffer.cursor(), io.KeyCtrl));
  if ((pressed(ImGuiKey_Enter) || pressed(ImGuiKey_KeypadEnter)) && !io.KeyCtrl) buffer.breakLine();
  if (pressed(ImGuiKey_Tab) && !io.KeyAlt) buffer.changeIndent(!io.KeyShift);
  for (const ImWchar character : io.InputQueueCharacters) {
    std::array<char, 5> bytes{};
    ImTextCharToUtf8(bytes.data(), character);
    if (character >= ' ') buffer.insert(bytes.data(), true);
  }
  if (buffer.revision() != revision) column = -1;
}

}  // namespace warpwalk::ui
