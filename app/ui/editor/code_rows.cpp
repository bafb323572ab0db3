#include "ui/editor/code_rows.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "ui/editor/text_buffer.hpp"

namespace warpwalk::ui {
namespace {

constexpr uint32_t kTabWidth = 4;

uint32_t columnAfter(uint32_t column, char byte) {
  if (byte == '\t') return alignUp(column + 1, kTabWidth);
  return continuesCharacter(byte) ? column : column + 1;
}

}  // namespace

CodeRows::CodeRows(std::string_view text, uint32_t columns) : text_(text) {
  Row row;
  uint32_t column = 0;
  uint32_t wrapIndent = 0;  // The indent of this line's further rows. It is 0 until the line's first word.
  size_t afterBlank = 0;    // The place after the latest blank between words.

  for (size_t place = 0; place <= text.size(); ++place) {
    if (place == text.size() || text[place] == '\n') {
      rows_.push_back({row.line, row.first, place, row.indent});
      row = {row.line + 1, place + 1};
      column = 0;
      wrapIndent = 0;
      continue;
    }

    // Further rows begin one tab to the right of the first word, but never past the middle.
    const bool blank = text[place] == ' ' || text[place] == '\t';
    if (!blank && wrapIndent == 0) wrapIndent = std::min(column + kTabWidth, std::max(columns / 2, 1U));

    // A full row breaks after its last blank, or inside the word if it has none.
    if (!blank && columnAfter(column, text[place]) > columns && place > row.first) {
      const size_t end = afterBlank > row.first ? afterBlank : place;
      rows_.push_back({row.line, row.first, end, row.indent});
      row = {row.line, end, 0, wrapIndent};
      column = columnOf(row, place);
    }

    if (blank && wrapIndent != 0) afterBlank = place + 1;
    column = columnAfter(column, text[place]);
  }
}

size_t CodeRows::rowOf(size_t place) const {
  return std::ranges::upper_bound(rows_, place, {}, &Row::first) - rows_.begin() - 1;
}

uint32_t CodeRows::columnOf(const Row& row, size_t place) const {
  uint32_t column = row.indent;
  for (size_t i = row.first; i < place; ++i) column = columnAfter(column, text_[i]);
  return column;
}

size_t CodeRows::placeAt(size_t index, float wanted) const {
  const Row& row = rows_[index];
  uint32_t column = row.indent;
  size_t place = row.first;
  for (size_t i = row.first; i < row.end; ++i) {
    const uint32_t next = columnAfter(column, text_[i]);
    if (next == column) continue;
    place = i;
    if (static_cast<float>(column + next) / 2 > wanted) return place;
    column = next;
  }

  // The end of a wrapped row is the start of the next, so the cursor stays before the row's last character.
  const bool continued = index + 1 < rows_.size() && rows_[index + 1].first == row.end;
  return continued ? place : row.end;
}

uint32_t sameLineIn(std::string_view to, std::string_view from, uint32_t line) {
  if (to == from) return line;
  const std::vector<std::string> before = linesOf(from);
  const std::vector<std::string> after = linesOf(to);

  const auto sameAtStart = std::ranges::mismatch(before, after).in1 - before.begin();
  if (line <= sameAtStart) return line;

  // A line after the change moves by as many lines as were added or removed.
  const auto sameAtEnd =
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin();
  const bool afterChange = line <= before.size() && line + sameAtEnd > std::ssize(before);
  return afterChange ? line + size32(after) - size32(before) : 0;
}

}  // namespace warpwalk::ui
