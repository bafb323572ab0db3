#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpwalk::lesson {

/// Numbers as a person typed or saved them, not yet read as any type.
struct ValueTable {
  struct Entry {
    std::string text;
    size_t row = 1;
    size_t column = 1;
  };

  std::string origin;  ///< For messages: a file's name, or the option.
  std::vector<Entry> entries;
  size_t rows = 1;
};

/// Reads "3,1,nan", or the CSV file that "@data.csv" names. Cells are separated by commas, or by semicolons or tabs,
/// and then a comma is the decimal mark. Throws an Error for ragged rows.
ValueTable readValues(std::string_view text, std::string_view origin);

}  // namespace warpwalk::lesson
