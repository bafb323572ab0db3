#include "ui/editor/code_rows.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace warpwalk::ui {
namespace {

constexpr uint32_t kTabWidth = 4;

uint32_t columnAfter(uint32_t column, char byte) {
  return byte == '\t' ? alignUp(column + 1, kTabWidth) : (byte & 0xc0) == 0x80 ? column : column + 1;
}

}  // namespace

CodeRows::CodeRows(std::string_view text, uint32_t columns) : text_(text) {
  Row row;
  uint32_t column = 0;
  uint32_t indent = 0;
  size_t breakAt = 0;
  for (size_t place = 0; place <= text.size(); ++place) {
    if (place == text.size() || text[place] == '\n') {
      rows_.push_back({row.line, row.first, place, row.indent});
      row = {row.line + 1, place + 1};
      column = indent = 0;
      continue;
    }
    const bool blank = text[place] == ' ' || text[place] == '\t';
    if (!blank && indent == 0) indent = std::min(column + kTabWidth, std::max(columns / 2, 1U));
    if (!blank && columnAfter(column, text[place]) > columns && place > row.first) {
      const size_t end = breakAt > row.first ? breakAt : place;
      rows_.push_back({row.line, row.first, end, row.indent});
      row = {row.line, end, 0, indent};
      column = columnOf(row, place);
    }
    if (blank && indent != 0) breakAt = place + 1;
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
  // The end of a row that is continued is the start of the next.
  const bool continued = index + 1 < rows_.size() && rows_[index + 1].first == row.end;
  uint32_t column = row.indent;
  size_t place = row.first;
  for (size_t i = row.first; i < row.end; ++i) {
    const uint32_t next = columnAfter(column, text_[i]);
    if (next == column) continue;
    place = i;
    if (static_cast<float>(column + next) / 2 > wanted) return place;
    column = next;
  }
  return continued ? place : row.end;
}

uint32_t sameLineIn(std::string_view to, std::string_view from, uint32_t line) {
  if (to == from) return line;
  const std::vector<std::string> before = linesOf(from);
  const std::vector<std::string> after = linesOf(to);
  if (line <= std::ranges::mismatch(before, after).in1 - before.begin()) return line;
  const auto sameEnd =
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin();
  return line <= before.size() && line + sameEnd > std::ssize(before) ? line + size32(after) - size32(before) : 0;
}

}  // namespace warpwalk::ui
