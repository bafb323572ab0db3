#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "arrayfile/array_file.hpp"
#include "trace/device/limits.hpp"

namespace warpwalk::lesson {

/// The setting that stands for the sample picture.
inline constexpr std::string_view kSamplePhoto = "photo";

/// A file of values, and how the user asks for it to be read.
struct TableFile {
  std::string path;
  bool header = false;              ///< Its first row holds no values, even if it looks so.
  bool index = false;               ///< Its first column holds no values, even if it looks so.
  std::optional<char> decimalMark;  ///< '.' or ','. If it is absent, the numbers decide.

  // For a picture.
  std::optional<uint32_t> channels;  ///< 1, 3 or 4. If it is absent, the kernel decides.
  bool planar = false;               ///< Each channel is to be a plane of its own.
  bool unit = false;                 ///< White is to be 1.

  bool sameType = false;  ///< A NumPy array must have the buffer's type, and is not converted.

  // For expected values, as NumPy's isclose takes them.
  std::optional<double> relativeTolerance;
  std::optional<double> absoluteTolerance;

  /// Takes apart a setting such as "@data.csv:header:decimal-comma".
  static TableFile named(std::string_view setting);
};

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

  /// The numbers of a picture or a NumPy file, which has no entries.
  std::shared_ptr<const arrayfile::NumberArray> array;
  TableFile options;  ///< How the user asked for `array` to be read.
  /// What reads the numbers again, such as "@photo.png:grey". It stands for them where they are not written out: in a
  /// launch file that names a file, and for any `array`.
  std::string setting;

  [[nodiscard]] uint64_t size() const { return array ? array->size() : entries.size(); }
  [[nodiscard]] std::string textAt(uint64_t index) const {
    return array ? array->at(index).text() : entries[index].text;
  }
};

/// Reads "3,1,nan", kSamplePhoto, or the file that "@data.csv" names, by the rules in docs/your-code.md and
/// docs/images.md. `origin` names a typed list in messages. Throws an Error if the values do not make a table, as when
/// its rows differ in length.
ValueTable readValues(std::string_view text, std::string_view origin, uint64_t mostBytes = Limits{}.tableBytes);

}  // namespace warpwalk::lesson
