#pragma once

#include "web/bundle.hpp"

// Puts a Bundle together with the viewer. Each function throws an Error if the viewer has not been built.
namespace warpwalk::web {

/// Returns the files that a server must give out, with index.html among them. `version` must change whenever any other
/// file that the page fetches does.
Files pageFilesOf(const Bundle& bundle, const std::string& version = "");

/// Returns one HTML file that has everything inside it.
std::string singlePageOf(const Bundle& bundle);
/// Returns such a file without a bundle, so that it serves for all cells. It asks the notebook for its own.
std::string notebooksPage();

}  // namespace warpwalk::web
