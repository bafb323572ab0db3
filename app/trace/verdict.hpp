#pragma once

#include "trace/recording.hpp"

// What the terminal and the window both say about a recording. It claims only what was checked.
namespace warpwalk {

/// "Recorded on the GPU (NVIDIA H200)", or on the CPU and why.
std::string deviceText(const Recording& recording);
std::string plainTimeText(const LaunchRecord& record);
/// "No mistakes found" or "2 mistakes found"
std::string headlineOf(const Recording& recording);
/// Sentences on what was found to hold, and on what was not checked.
std::vector<std::string> assurancesOf(const Recording& recording);
/// "int[2]" or "float[4][4]"
std::string typeText(const Array& array);

}  // namespace warpwalk
