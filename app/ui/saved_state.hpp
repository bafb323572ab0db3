#pragma once

#include <string>
#include <vector>

#include "engine/window_job.hpp"

// What the window remembers between runs. A file that is damaged or cannot be written never stops it.
namespace warpwalk::ui {

/// Where it was left, or else the first lesson.
engine::WindowJob savedPlace();
void savePlace(engine::WindowJob place);

/// Those that still exist, the latest first.
std::vector<std::string> recentFiles();
void noteRecentFile(const std::string& path);
/// A file becomes a recent one, and a lesson counts as begun.
void noteOpened(const std::string& target);

}  // namespace warpwalk::ui
