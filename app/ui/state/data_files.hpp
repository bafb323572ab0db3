#pragma once

#include "ui/state/session.hpp"

// What happens when the user opens a picture or a file of values, and not a source.
namespace warpwalk::ui {

/// Whether a file holds values for a buffer, as its extension tells.
bool isDataFile(const std::filesystem::path& path);

/// Returns the names of the buffers that a file of values could go into. They are the kernel's input images if it has
/// some and the file is a picture, and otherwise all its inputs. Throws an Error that says why if there are none.
std::vector<std::string> buffersForFile(const Session& session, const std::filesystem::path& path);

/// Runs the target with the file as the contents of a buffer.
void fillFromFile(Session& session, const std::string& buffer, const std::filesystem::path& path);

}  // namespace warpwalk::ui
