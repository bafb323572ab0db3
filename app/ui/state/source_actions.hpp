#pragma once

#include "ui/state/session.hpp"

// What the user can do with the editor's source besides typing. Saving throws an Error if a file cannot be written.

namespace warpwalk::ui {

/// Saves the editor's text in its own file.
void saveSource(Session& session);
/// Saves the editor's text in a file that the user has chosen. A lesson goes on with that copy in place of its own
/// source.
void saveSourceAs(Session& session, const std::filesystem::path& path);

/// Puts the definitions of the failure's missing names at the top of the source, and runs it.
void defineMissingNames(Session& session);

/// Writes the launch that is shown, guesses included, as a launch file. Throws an Error if it cannot.
void saveLaunch(Session& session, const std::filesystem::path& path);
/// Returns the files that `saveLaunch` writes: the launch file, and then the source beside it if that has no file of
/// its own.
std::vector<std::filesystem::path> filesOfLaunch(const Session& session, const std::filesystem::path& path);

}  // namespace warpwalk::ui
