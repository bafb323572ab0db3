#pragma once

#include "analysis/checks/coverage.hpp"
#include "runtime/context.hpp"

namespace warpwalk::runtime {

/// Looks for elements that nothing wrote in what one call copies from the device to the host.
class CopiedResults {
 public:
  explicit CopiedResults(Allocation& source);

  /// Rows must come in order.
  void addRow(uint64_t offset, uint64_t bytes);
  void report(Context& context) const;

 private:
  Allocation& source_;
  Array array_;
  bool typed_;
  uint64_t bytes_ = 0;
  analysis::Gaps gaps_;
};

}  // namespace warpwalk::runtime
