#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpwalk::ui {

/// Source text in rows of equally wide letters. A long line goes on in further rows, indented.
class CodeRows {
 public:
  struct Row {
    uint32_t line = 1;
    size_t first = 0;  ///< Bytes of the text.
    size_t end = 0;
    uint32_t indent = 0;  ///< Columns; not 0 for a row that continues a line.
  };

  /// `text` must outlive this.
  CodeRows(std::string_view text, uint32_t columns);

  [[nodiscard]] const std::vector<Row>& all() const { return rows_; }
  [[nodiscard]] size_t rowOf(size_t place) const;
  [[nodiscard]] uint32_t columnOf(const Row& row, size_t place) const;
  /// The nearest.
  [[nodiscard]] size_t placeAt(size_t row, float column) const;

 private:
  std::string_view text_;
  std::vector<Row> rows_;
};

/// Where a line of one text is in another that differs from it in one stretch; 0 inside that stretch.
uint32_t sameLineIn(std::string_view to, std::string_view from, uint32_t line);

}  // namespace warpwalk::ui
