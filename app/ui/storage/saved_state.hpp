#pragma once

#include <string>
#include <vector>

#include "protocol/window_job.hpp"

// What the window remembers between runs. A file that is damaged or cannot be written never stops it.
namespace warpwalk::ui {

/// Moves the unsaved edits that a place of format 1 holds into a draft. Call it before the place is read or written.
void migrateSavedPlace();
/// Returns where the window was left, or else the first lesson.
protocol::WindowJob savedPlace();
void savePlace(const protocol::WindowJob& place);
/// Returns the place with absolute paths, since the next start may be in another folder.
protocol::WindowJob resumable(protocol::WindowJob place);

/// Returns the recently used files that still exist, the latest first.
std::vector<std::string> recentFiles();
void noteRecentFile(const std::string& path);
/// Notes that a target was opened. A file joins the recent files, and a lesson counts as begun.
void noteOpened(const std::string& target);

}  // namespace warpwalk::ui
