#pragma once

#include "trace/recording.hpp"

// What the terminal and the window both say about a recording. It claims only what was checked.
namespace warpwalk {

/// "Recorded on the GPU (NVIDIA H200)", or on the CPU and why.
std::string deviceText(const Recording& recording);
std::string plainTimeText(const LaunchRecord& record);
/// Only a clean run is shown in green.
enum class Standing : uint8_t {
  Clean,
  Incomplete,  ///< Nothing was found, but some of the code or of the checks did not run.
  Doubtful,    ///< It has warnings.
  Mistaken,
};

Standing standingOf(const Recording& recording);
/// "No mistakes found", "2 mistakes found", "1 warning", or what kept the check from being whole.
std::string headlineOf(const Recording& recording);
/// Sentences on what was found to hold, and on what was not checked.
std::vector<std::string> assurancesOf(const Recording& recording);
/// "int[2]" or "float[4][4]"
std::string typeText(const Array& array);

}  // namespace warpwalk
