#include "ui/editor/editor_keys.hpp"

#include <algorithm>

#include "base/codecs.hpp"
#include "base/text.hpp"
#include "source/snippet.hpp"

namespace warpwalk::ui {
namespace {

constexpr int kRowsInAPage = 15;

/// How many rows down the keys move the cursor. Up is negative.
int rowsToMove(const Input& input) {
  if (input.pressed(Key::Down)) return 1;
  if (input.pressed(Key::Up)) return -1;
  if (input.pressed(Key::PageDown)) return kRowsInAPage;
  if (input.pressed(Key::PageUp)) return -kRowsInAPage;
  return 0;
}

/// Home goes to the end of the line's indentation, and from there to the line's start.
size_t homeFrom(const TextBuffer& buffer, size_t cursor) {
  return cursor == buffer.indentEnd(cursor) ? buffer.lineStart(cursor) : buffer.indentEnd(cursor);
}

void moveCursor(const Input& input, TextBuffer& buffer, const CodeRows& rows, float& column) {
  const bool selecting = input.holds(Modifier::Shift);
  const bool control = input.holds(Modifier::Control);
  const size_t cursor = buffer.cursor();

  if (const int down = rowsToMove(input); down != 0) {
    const size_t row = rows.rowOf(cursor);
    if (column < 0) column = static_cast<float>(rows.columnOf(rows.all()[row], cursor));
    const int64_t wanted = std::clamp<int64_t>(static_cast<int64_t>(row) + down, 0, std::ssize(rows.all()) - 1);
    return buffer.moveTo(rows.placeAt(wanted, column), selecting);
  }

  // Without Shift, Left and Right go to the ends of a selection.
  const bool collapses = !selecting && !buffer.selected().empty();
  const size_t start = buffer.selectionStart();
  const size_t end = start + buffer.selected().size();
  if (input.pressed(Key::Left)) buffer.moveTo(collapses ? start : buffer.before(cursor, control), selecting);
  if (input.pressed(Key::Right)) buffer.moveTo(collapses ? end : buffer.after(cursor, control), selecting);
  if (input.pressed(Key::Home)) buffer.moveTo(control ? 0 : homeFrom(buffer, cursor), selecting);
  if (input.pressed(Key::End)) buffer.moveTo(control ? SIZE_MAX : buffer.lineEnd(cursor), selecting);
  if (buffer.cursor() != cursor) column = -1;
}

void pasteInto(TextBuffer& buffer, const std::string& pasted, bool tidiesPaste) {
  if (pasted.empty()) return;
  const bool replacesAll = trim(buffer.selected()) == trim(buffer.text());
  buffer.insert(replaced(pasted, "\r\n", "\n"));
  if (replacesAll && tidiesPaste) buffer.replaceAll(source::tidySnippet(buffer.text()));
}

/// Takes the keys that go with Ctrl.
void takeCommands(Surface& surface, TextBuffer& buffer, bool tidiesPaste) {
  const Input& input = surface.input();
  if (input.pressed(Key::A)) {
    buffer.moveTo(0);
    buffer.moveTo(SIZE_MAX, true);
  }

  if ((input.pressed(Key::C) || input.pressed(Key::X)) && !buffer.selected().empty()) {
    surface.setClipboard(std::string(buffer.selected()));
    if (input.pressed(Key::X)) buffer.insert("");
  }
  if (input.pressed(Key::V)) pasteInto(buffer, surface.clipboard(), tidiesPaste);

  const bool shift = input.holds(Modifier::Shift);
  if (input.pressed(Key::Z) && !shift) buffer.undo();
  if ((input.pressed(Key::Z) && shift) || input.pressed(Key::Y)) buffer.redo();
}

}  // namespace

void takeEditorKeys(Surface& surface, TextBuffer& buffer, const CodeRows& rows, float& column, bool tidiesPaste) {
  const Input& input = surface.input();
  const size_t revision = buffer.revision();
  moveCursor(input, buffer, rows, column);
  if (input.holdsCommand()) takeCommands(surface, buffer, tidiesPaste);

  const bool control = input.holds(Modifier::Control);
  if (input.pressed(Key::Backspace)) buffer.eraseTo(buffer.before(buffer.cursor(), control));
  if (input.pressed(Key::Delete)) buffer.eraseTo(buffer.after(buffer.cursor(), control));
  if (input.pressed(Key::Enter) && !control) buffer.breakLine();
  if (input.pressed(Key::Tab) && !input.holds(Modifier::Alt)) buffer.changeIndent(!input.holds(Modifier::Shift));
  for (const char32_t character : input.typed) {
    if (character >= ' ') buffer.insert(utf8Of(character), true);
  }

  if (buffer.revision() != revision) column = -1;
}

}  // namespace warpwalk::ui
