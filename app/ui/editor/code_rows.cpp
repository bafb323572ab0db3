#include "ui/editor/code_rows.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "ui/editor/text_buffer.hpp"

namespace warpwalk::ui {
namespace {

constexpr uint32_t kTabWidth = 4;

uint32_t columnAfter(uint32_t column, char byte) {
  if (byte == '\t') return alignUp(column + 1, kTabWidth);
  return continuesCharacter(byte) ? column : column + 1;
}

bool isBlankInCode(char byte) { return byte == ' ' || byte == '\t'; }
bool isOneOf(char byte, std::string_view bytes) { return bytes.find(byte) != std::string_view::npos; }

/// Whether a row may begin at this place, which has a character on each side and no blank on either. It may after an
/// opening bracket, a comma or a whole operator. A name with its members, such as threadIdx.x, stays in one piece.
bool isBetweenTokens(std::string_view text, size_t place) {
  constexpr std::string_view kOperators = "+-*/%=<>&|^?:";
  // Chinese and Japanese have no blanks, and their characters begin with these bytes in UTF-8.
  constexpr unsigned char kFirstIdeograph = 0xe3;
  constexpr unsigned char kLastIdeograph = 0xe9;

  const char before = text[place - 1];
  const auto after = static_cast<unsigned char>(text[place]);
  if (after >= kFirstIdeograph && after <= kLastIdeograph) return true;
  if (isOneOf(text[place], ")]},;'")) return false;
  if (isOneOf(before, "([{,;")) return true;
  if (!isOneOf(before, kOperators) || isOneOf(text[place], kOperators) || place < 3) return false;

  // The sign of an exponent, as in 1e-5, and a format such as %d, are inside a token.
  const bool inExponent =
      isOneOf(before, "+-") && isOneOf(text[place - 2], "eEpP") && isOneOf(text[place - 3], "0123456789.");
  return !inExponent && before != '%';
}

}  // namespace

CodeRows::CodeRows(std::string_view text, uint32_t columns) : text_(text) {
  uint32_t line = 1;
  for (size_t first = 0; first <= text.size(); ++line) {
    const size_t end = std::min(text.find('\n', first), text.size());
    addLine({line, first, end}, columns);
    first = end + 1;
  }
}

void CodeRows::addLine(Row line, uint32_t columns) {
  // Further rows begin one tab to the right of the first word, but never past the middle.
  size_t firstWord = line.first;
  while (firstWord < line.end && isBlankInCode(text_[firstWord])) ++firstWord;
  const uint32_t indent = std::min(columnOf(line, firstWord) + kTabWidth, std::max(columns / 2, 1U));

  Row rest = line;
  do {
    Row row = rest;
    row.end = endOfRow(rest, columns);

    // A long token gives up its indent before it goes beyond the edge.
    if (const uint32_t width = widthOf(row); width > columns && row.indent > 1) {
      row.indent -= std::min(width - columns, row.indent - 1);
    }
    widest_ = std::max(widest_, widthOf(row));
    rows_.push_back(row);
    rest = {line.line, row.end, line.end, indent};
  } while (rest.first < line.end);
}

size_t CodeRows::endOfRow(const Row& rest, uint32_t columns) const {
  size_t lastBreak = 0;
  size_t lastGoodBreak = 0;  // A break after a blank reads best, unless it leaves half of the row empty.
  bool hasWord = false;
  uint32_t column = rest.indent;

  for (size_t place = rest.first; place < rest.end; ++place) {
    const uint32_t start = std::exchange(column, columnAfter(column, text_[place]));
    if (isBlankInCode(text_[place])) continue;

    const bool afterBlank = hasWord && isBlankInCode(text_[place - 1]);
    // A first word that is aligned far to the right moves to the next row if it must.
    const bool isDeepFirstWord = !hasWord && place > rest.first && start > columns / 4;
    if (afterBlank || isDeepFirstWord || (hasWord && isBetweenTokens(text_, place))) lastBreak = place;
    if (afterBlank && start > columns / 2) lastGoodBreak = place;
    hasWord = true;
    if (column > columns && lastBreak != 0) return lastGoodBreak != 0 ? lastGoodBreak : lastBreak;
  }
  return rest.end;
}

uint32_t CodeRows::widthOf(const Row& row) const {
  size_t end = row.end;
  while (end > row.first && isBlankInCode(text_[end - 1])) --end;
  return columnOf(row, end);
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

  const int64_t sameAtStart = std::ranges::mismatch(before, after).in1 - before.begin();
  if (line <= sameAtStart) return line;

  // A line after the change moves by as many lines as were added or removed.
  const int64_t sameAtEnd =
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin();
  const bool afterChange = line <= before.size() && line + sameAtEnd > std::ssize(before);
  return afterChange ? line + size32(after) - size32(before) : 0;
}

}  // namespace warpwalk::ui
