#pragma once

#include "engine/every_kernel.hpp"

// The text beneath a notebook's viewer. It is shorter than the report of `check`, since the viewer has the rest.
namespace warpwalk::cli {

std::string cellText(const Recording& recording);
std::string cellText(const engine::FileCheck& check);
/// Returns an exercise's task, and a cell in which to answer it.
std::string taskText(const std::string& id, const lesson::LaunchFile& file);

}  // namespace warpwalk::cli
