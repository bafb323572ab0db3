#pragma once

#include "analysis/launch_analysis.hpp"

// A preview of a launch that will take a while: its first block, run on the interpreter before the launch itself.
namespace warpwalk::analysis {

/// Whether a launch has many blocks, and enough work in them to keep a user waiting. It leaves `memory` as it was.
bool isWorthPreview(const LaunchRecord& record, const MemoryMap& map, MemoryImage& memory, const RunOptions& options);

/// Works as `runChecked` does, but ends as if it were cancelled after the first block, or within it if that is long.
std::vector<Finding> runFirstBlock(LaunchRecord& record, const MemoryMap& map, MemoryImage& memory, RunOptions options);

}  // namespace warpwalk::analysis
