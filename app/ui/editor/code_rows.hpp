#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpwalk::ui {

/// Wraps source text into rows for a monospaced font. A long line goes on in further rows, which are indented. Rows
/// break only between tokens, so a token that is longer than a row makes its row too wide. Places are byte offsets in
/// the text.
class CodeRows {
 public:
  struct Row {
    uint32_t line = 1;    ///< The line that the row is part of, counted from 1.
    size_t first = 0;     ///< The place of the row's first byte.
    size_t end = 0;       ///< The place after its last byte.
    uint32_t indent = 0;  ///< The column at which it begins, which is 0 unless it continues a line.
  };

  /// `text` must outlive this.
  CodeRows(std::string_view text, uint32_t columns);

  [[nodiscard]] const std::vector<Row>& all() const { return rows_; }
  /// Returns the index of the row that has this place.
  [[nodiscard]] size_t rowOf(size_t place) const;
  [[nodiscard]] uint32_t columnOf(const Row& row, size_t place) const;
  /// Returns the column after the row's last character that is not a blank.
  [[nodiscard]] uint32_t widthOf(const Row& row) const;
  /// The largest width of any row.
  [[nodiscard]] uint32_t widest() const { return widest_; }
  /// Returns the place between two characters of a row that is nearest to a column.
  [[nodiscard]] size_t placeAt(size_t row, float column) const;

 private:
  /// Returns where a row should end, which is at most where `rest`, the remainder of its line, ends.
  [[nodiscard]] size_t endOfRow(const Row& rest, uint32_t columns) const;
  void addLine(Row line, uint32_t columns);

  std::string_view text_;
  std::vector<Row> rows_;
  uint32_t widest_ = 0;
};

/// Returns the number in `to` of a line of `from`. The texts are taken to differ in one run of lines, and a line inside
/// that run gives 0.
uint32_t sameLineIn(std::string_view to, std::string_view from, uint32_t line);

}  // namespace warpwalk::ui
