#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "trace/array.hpp"

namespace warpwalk {

/// One launch that wrote to a result, and the bytes between which it did.
struct ResultWrite {
  uint32_t launch = 0;  ///< An index into Recording::launches.
  uint32_t repeat = 0;  ///< Which repeat of that launch, in a whole program.
  uint64_t first = 0;
  uint64_t end = 0;
};

/// A buffer that was compared with the values that it should have.
struct CheckedResult {
  /// Where the expected values are from. Recordings store these numbers.
  enum class Source : uint8_t { SerialVersion, HostArray, File };

  Source source = Source::SerialVersion;
  /// The name of the serial version, the host's array or the file. It is empty for an array with no known name.
  std::string reference;
  uint32_t buffer = 0;
  Array array;                      ///< The buffer, with the rows that the kernel's accesses show.
  std::vector<ResultWrite> writes;  ///< The latest launches that wrote to it, the last one last. It is never empty.
  uint64_t comparedCells = 0;

  // The rest is empty unless some cell is wrong.
  std::vector<uint64_t> wrongCells;  ///< The cells that differ by more than rounding explains, ascending.
  Contents actual;
  Contents expected;    ///< A cell that has no value here, or none in `actual`, was not compared.
  std::string pattern;  ///< A sentence on where the wrong elements lie. Empty if they follow no known pattern.
  /// How many neighbouring elements one block writes, in a row or in a flat array. It is 0 if that is not known.
  uint64_t tileColumns = 0;

  [[nodiscard]] uint32_t launch() const { return writes.back().launch; }
  [[nodiscard]] bool hasRows() const { return array.shape.size() > 1; }
  /// The elements in a row. A flat array is one row.
  [[nodiscard]] uint64_t columns() const { return hasRows() ? array.shape.back() : array.length(); }
  [[nodiscard]] bool isWrong(uint64_t cell) const { return std::ranges::binary_search(wrongCells, cell); }
  /// Whether the cell was compared, and agrees. Only for a result with wrong cells.
  [[nodiscard]] bool isRight(uint64_t cell) const {
    return cell < array.cellCount() && actual.cell(array, cell) && expected.cell(array, cell) && !isWrong(cell);
  }
  /// The latest launch that may have written the cell.
  [[nodiscard]] const ResultWrite& writeOf(uint64_t cell) const;

  /// Names the expected values in a sentence, as in "wanted" or "the file sharp.csv".
  [[nodiscard]] std::string referenceText() const;
  /// Says how much is wrong, as in "3 of the 40 elements of out differ from scale_serial."
  [[nodiscard]] std::string summary() const;
};

/// Returns the name in the JSON output, such as "host-array".
std::string_view nameOf(CheckedResult::Source source);

}  // namespace warpwalk
