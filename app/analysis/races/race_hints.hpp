#pragma once

#include "analysis/races/conflicts.hpp"

namespace warpwalk::analysis {

/// What to change. With `updates`, several threads each read the cell and write it back.
std::string cureFor(const Launch& launch, const Array& array, const Conflict& conflict, bool updates);

/// Says that the kernel ignores an index along which the launch has several threads or blocks; empty if it does not.
std::string unusedIndexText(const Launch& launch);

}  // namespace warpwalk::analysis
