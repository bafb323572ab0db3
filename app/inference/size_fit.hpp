#pragma once

#include <set>
#include <string>
#include <vector>

#include "lesson/formula.hpp"

namespace warpwalk::inference {

/// How far a kernel reached into an array under one choice of parameters and launch.
struct SizeSample {
  lesson::Names names;  ///< The parameters, blockDim and gridDim.
  int64_t length = 0;   ///< One past the highest element that the kernel touched.
};

/// Finds the factors, such as {"rows", "cols"} or {"gridDim.x"}, whose product explains every sample. The result is
/// empty if nothing simple does. A formula, unlike a measured length, stays right when the launch is wrong, so mistakes
/// still show. `sizes` are the parameters to try, and those in `rowLengths` become a matrix's last dimensions. `rank`
/// is the launch's.
std::vector<std::string> fitSize(const std::vector<SizeSample>& samples, const std::vector<std::string>& sizes,
                                 const std::set<std::string>& rowLengths, uint32_t rank);

}  // namespace warpwalk::inference
