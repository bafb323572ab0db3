#pragma once

#include <string>
#include <vector>

#include "protocol/window_job.hpp"

// What the window remembers between runs. A file that is damaged or cannot be written never stops it.
namespace warpwalk::ui {

/// Moves the unsaved edits that a place of format 1 holds into a draft. Call it before the place is read or written.
void migrateSavedPlace();
/// Where it was left, or else the first lesson.
protocol::WindowJob savedPlace();
void savePlace(const protocol::WindowJob& place);
/// With whole paths, since the next start may be in another folder.
protocol::WindowJob resumable(protocol::WindowJob place);

/// Those that still exist, the latest first.
std::vector<std::string> recentFiles();
void noteRecentFile(const std::string& path);
/// A file becomes a recent one, and a lesson counts as begun.
void noteOpened(const std::string& target);

}  // namespace warpwalk::ui
