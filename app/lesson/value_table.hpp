#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "trace/device/limits.hpp"

namespace warpwalk::lesson {

/// Numbers as a person typed or saved them, not yet read as any type.
struct ValueTable {
  /// One number, and where it stands in its file, counted from 1.
  struct Entry {
    std::string text;
    uint32_t row = 1;
    uint32_t column = 1;
  };

  std::string origin;  ///< The file or the option that the numbers came from, for messages.
  std::vector<Entry> entries;
  size_t rows = 1;
  /// One sentence for each point at which a file could be read in two ways: which was taken, and how to get the other.
  std::vector<std::string> assumptions;
};

/// A file of values, and how the user asks for it to be read.
struct TableFile {
  std::string path;
  bool header = false;              ///< Its first row holds no values, even if it looks so.
  bool index = false;               ///< Its first column holds no values, even if it looks so.
  std::optional<char> decimalMark;  ///< '.' or ','. If it is absent, the numbers decide.

  /// Takes apart a setting such as "@data.csv:header:decimal-comma".
  static TableFile named(std::string_view setting);
};

/// Reads "3,1,nan", or the file that "@data.csv" names, by the rules in docs/your-code.md. `origin` names a typed list
/// in messages. Throws an Error if the values do not make a table, as when its rows differ in length.
ValueTable readValues(std::string_view text, std::string_view origin, uint64_t mostBytes = Limits{}.tableBytes);

}  // namespace warpwalk::lesson
