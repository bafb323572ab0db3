#include "lesson/value_table.hpp"

#include <algorithm>

#include "trace/error.hpp"
#include "trace/files.hpp"
#include "trace/text.hpp"

namespace warpwalk::lesson {
namespace {

std::vector<std::string> cellsOf(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  if (separator == ' ') std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

/// Such as 1,234: one thousand two hundred and thirty-four in some countries, and a little over one in others.
bool looksGrouped(std::string_view cell, char mark) {
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const size_t at = cell.find(mark);
  return at >= 1 && at <= 3 && cell[0] != '0' && cell.size() == at + 4;
}

}  // namespace

ValueTable readValues(std::string_view text, std::string_view origin) {
  ValueTable table{.origin = std::string(text.starts_with('@') ? text.substr(1) : origin), .rows = 0};
  const std::string contents = withPlainLetters(text.starts_with('@') ? readTextFile(table.origin) : std::string(text));
  const auto has = [&](char c) { return contents.find(c) != contents.npos; };
  const char separator = has(';') ? ';' : has('\t') ? '\t' : has(',') ? ',' : ' ';

  size_t width = 0;
  size_t row = 0;
  for (const std::string& line : linesOf(contents)) {
    ++row;
    std::vector<std::string> cells = cellsOf(line, separator);
    // Excel may begin with a line such as "sep=;".
    if (cells.empty() || (row == 1 && line.starts_with("sep="))) continue;
    if (table.rows++ == 0) width = cells.size();
    if (cells.size() != width) {
      fail(
          "{}, row {}, column {}: the row has {}, and the first row has {}. There must be only numbers, in rows of "
          "equal length",
          table.origin, row, std::min(cells.size(), width) + 1, counted(cells.size(), "value"), width);
    }
    for (size_t column = 0; column < width; ++column) {
      std::string& cell = cells[column];
      if (looksGrouped(cell, separator == ';' ? '.' : ',') && (separator != ';' || has(','))) {
        fail(
            "{}, row {}, column {}: '{}' could have a decimal mark or a thousands mark. Save the numbers without "
            "grouping, and with a decimal point",
            table.origin, row, column + 1, cell);
      }
      if (cell.empty()) fail("{}, row {}, column {}: the cell is empty", table.origin, row, column + 1);
      std::ranges::replace(cell, ',', '.');
      table.entries.push_back({std::move(cell), row, column + 1});
    }
  }
  if (table.entries.empty()) fail("{} has no values", table.origin);
  return table;
}

}  // namespace warpwalk::lesson
