#pragma once

#include "trace/recording.hpp"

// What the terminal and the window both say about a recording. It claims only what was checked.
namespace warpwalk {

/// Says where the run took place: "Recorded on the GPU (NVIDIA H200)", or on the CPU and why.
std::string deviceText(const Recording& recording);
/// Returns a sentence with the optimised kernel's time on the GPU.
std::string plainTimeText(const LaunchRecord& record);

/// The overall result of a run. Only a clean run is shown in green.
enum class Standing : uint8_t {
  Clean,
  Incomplete,  ///< Nothing was found, but some of the code or of the checks did not run.
  Doubtful,    ///< It has warnings.
  Mistaken,    ///< It has errors.
};

Standing standingOf(const Recording& recording);
/// Whether the kernels were checked in full, and have no error and no warning. Unlike a clean run, this one may have
/// had its host code set aside.
bool kernelsPass(const Recording& recording);
/// Returns "No mistakes found", "2 mistakes found", "1 warning", or the reason why the check is incomplete.
std::string headlineOf(const Recording& recording);
/// Returns sentences on what was found to hold, and on what was not checked.
std::vector<std::string> assurancesOf(const Recording& recording);
/// Formats an array's type as "int[2]" or "float[4][4]".
std::string typeText(const Array& array);
/// Formats the first values of a buffer, with "?" for a cell that was never written.
std::string cellsText(const Array& buffer, const Contents& contents);
/// Returns a sentence on which host code was set aside, and why.
std::string setAsideText(const SetAside& aside);
/// Returns sentences that say what a small run stands in for, and which of that launch's mistakes it lacks.
std::string standInText(const StandIn& standIn);
/// Returns a sentence on the constants whose values differ from the source's, or an empty text if none does.
std::string changedConstantsText(const Recording& recording);

}  // namespace warpwalk
