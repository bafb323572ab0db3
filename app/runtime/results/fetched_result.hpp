#pragma once

#include <map>

#include "analysis/expected/differences.hpp"
#include "runtime/child.hpp"
#include "trace/result/checked_result.hpp"

namespace warpwalk::runtime {

/// The rows of a buffer that a copy takes. A plain copy takes one.
struct CopiedRows {
  uint64_t offset = 0;
  uint64_t rowBytes = 0;
  uint64_t rows = 1;
  uint64_t pitch = 0;

  [[nodiscard]] uint64_t bytes() const { return rowBytes * rows; }
  /// Returns these rows of a buffer, end to end.
  [[nodiscard]] Contents packed(const Contents& buffer) const;
  /// The reverse: returns a buffer of this size that has values only in these rows.
  [[nodiscard]] Contents spread(const Contents& packedRows, uint64_t bufferBytes) const;
};

/// An array of host code that resembles a result, as it was when it did so most.
struct Lookalike {
  uint64_t address = 0;
  std::string name;
  bool cameFirst = false;  ///< It had these values before the host could read the result, so it is not made from that.
  bool nearInput = false;  ///< It resembles one of the kernels' inputs at least as much as it does the result.

  uint64_t agreeing = 0;    ///< The cells that agree and are not zero. That two arrays are both zero says nothing.
  uint64_t longestRun = 0;  ///< The most changes of value within one stretch of cells that agree.
  uint64_t wrong = 0;
  uint64_t rounded = 0;
  Contents values;  ///< Empty if no cell is wrong.

  [[nodiscard]] bool mostlyAgrees() const { return agreeing > wrong; }
  /// Whether there is a reason, besides its values, to take it for a reference and not for a copy of the result.
  [[nodiscard]] bool seemsIndependent() const;
};

/// What kernels wrote to a buffer, as the host got it.
struct FetchedResult {
  uint32_t buffer = 0;
  Array array;  ///< The whole buffer.
  std::vector<ResultWrite> writes;
  std::string hostName;  ///< The host code's name for the buffer's pointer.
  analysis::Precision precision = analysis::Precision::Exact;

  CopiedRows rows;
  /// Those rows, end to end. They are dropped once the result is settled.
  Contents values;
  bool settled = false;    ///< A reference agrees with it, or there is no room to keep it.
  bool readLater = false;  ///< A later launch went on to work with it.
  bool rewritten = false;  ///< A later launch wrote to it, with no copy or memset between.

  std::vector<Lookalike> lookalikes;
  std::map<uint64_t, Bytes> probes;  ///< Of each host array, as it was at the latest look.
  std::map<Frames, uint32_t> looks;  ///< How often each place in the program has led to a look.
  uint32_t secondReads = 0;          ///< How often a large lookalike was read again though its probe had not changed.

  /// `values` as a flat array.
  [[nodiscard]] Array packedArray() const;
};

}  // namespace warpwalk::runtime
