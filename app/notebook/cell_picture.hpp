#pragma once

#include "notebook/stored_run.hpp"

namespace warpwalk::notebook {

/// Returns a PNG file of the viewer on a cell's run. It is what a saved notebook shows. If an option asks for
/// something that cannot be shown, it prints why.
std::string pictureOf(const StoredRun& run);

}  // namespace warpwalk::notebook
