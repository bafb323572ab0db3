#include "ui/widgets/fields.hpp"

#include <utility>

#include "base/text.hpp"

namespace warpwalk::ui {
namespace {

/// The height of a line in a field that has several.
constexpr float kLineHeight = 19;

TextField fieldIn(Rect rect, bool manyLines) {
  if (manyLines) return {.rect = rect, .font = {Face::Code, kSecondaryText}, .padding = {6, 4}, .manyLines = true};
  const float size = std::min(rect.height - 10, kSubtitleText);
  return {.rect = rect, .font = {Face::Code, size}, .padding = {6, (rect.height - size) / 2}};
}

/// Draws a field that does not have the keyboard.
void paintField(const Canvas& canvas, Rect rect, const std::string& text, const Fields::Look& look, bool hovered) {
  const Theme& theme = canvas.theme;
  if (!canvas.isExport()) canvas.fill(rect, hovered ? theme.control : theme.well, kFieldRadius);
  if (look.guessed) {
    canvas.dashedOutline(rect, theme.warning);
  } else if (!canvas.isExport()) {
    canvas.outline(rect, theme.line, kFieldRadius);
  }

  Rect room = rect.inset(7, look.manyLines ? 4 : 0);
  if (text.empty() && !canvas.isExport()) {
    canvas.text(room, look.hint, {Face::Plain, kNoteText, theme.faint}, kShrunkText);
  }
  if (!look.manyLines) {
    canvas.text(room, text, {Face::Code, kDetailText, theme.text}, kShrunkText);
    return;
  }
  for (const std::string& line : linesOf(text)) {
    if (room.height < kLineHeight - 1) break;
    canvas.text(room.takeTop(kLineHeight), line, {Face::Code, kSecondaryText, theme.text}, kIndexText);
  }
}

}  // namespace

void Fields::begin(const std::string& name) {
  editing_ = name;
  starting_ = true;
  drawn_ = true;
}

bool Fields::isEditing(const std::string& name) {
  if (nextWanted_) begin(name);
  nextWanted_ = false;
  return editing_ == name;
}

void Fields::endFrame() {
  // A field that has gone from the window must not keep the keyboard.
  if (!drawn_) editing_.clear();
  drawn_ = false;
  nextWanted_ = false;
  entered_.clear();
}

std::optional<std::string> Fields::edit(const Canvas& canvas, Rect rect, const std::string& text, bool manyLines) {
  TextField box = fieldIn(rect, manyLines);
  box.starts = std::exchange(starting_, false);
  if (box.starts) draft_ = text;
  drawn_ = true;
  const bool active = canvas.surface().textField(editing_, box, draft_);
  canvas.outline(rect, canvas.theme.accent, kFieldRadius, 2);

  // The Tab that led into this field must not lead out of it too.
  const Input& input = canvas.input();
  nextWanted_ = !box.starts && input.pressedAfresh(Key::Tab);
  if (active && !nextWanted_) return std::nullopt;

  // The editing is over.
  if (input.pressed(Key::Enter)) entered_ = editing_;
  editing_.clear();
  std::string typed(trim(draft_));
  if (input.pressed(Key::Escape) || typed == text) return std::nullopt;
  return typed;
}

std::optional<std::string> Fields::field(const Canvas& canvas, Rect rect, const std::string& name,
                                         const std::string& text, const Look& look) {
  if (isEditing(name)) return edit(canvas, rect, text, look.manyLines);
  const Interaction use = canvas.control(rect, name);
  if (use.clicked) begin(name);
  paintField(canvas, rect, text, look, use.hovered);
  return std::nullopt;
}

}  // namespace warpwalk::ui
