#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace/limits.hpp"

namespace warpwalk::lesson {

/// Numbers as a person typed or saved them, not yet read as any type.
struct ValueTable {
  struct Entry {
    std::string text;
    uint32_t row = 1;
    uint32_t column = 1;
  };

  std::string origin;  ///< For messages: a file's name, or the option.
  std::vector<Entry> entries;
  size_t rows = 1;
  /// Where a file could be read in two ways: which was taken, and how to get the other.
  std::vector<std::string> assumptions;
};

/// "@data.csv:header:decimal-comma", taken apart.
struct TableFile {
  std::string path;
  bool header = false;   ///< Its first row holds no values, even if it looks so,
  bool index = false;    ///< and likewise its first column.
  char decimalMark = 0;  ///< 0 leaves it to the numbers.

  static TableFile named(std::string_view setting);
};

/// Reads "3,1,nan", or the file that "@data.csv" names, by the rules in docs/your-code.md. Throws an Error for ragged
/// rows.
ValueTable readValues(std::string_view text, std::string_view origin, uint64_t mostBytes = Limits{}.tableBytes);

}  // namespace warpwalk::lesson
