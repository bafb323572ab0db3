#pragma once

#include "ui/state/session.hpp"

namespace warpwalk::ui {

/// Writes the launch that is shown, guesses included, as a launch file. Throws an Error if it cannot.
void saveLaunch(Session& session, const std::filesystem::path& path);
/// The files that it writes: the launch file, and beside it a source that has no file of its own.
std::vector<std::filesystem::path> filesOfLaunch(const Session& session, const std::filesystem::path& path);

}  // namespace warpwalk::ui
